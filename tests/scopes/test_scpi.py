"""Each dialect's driver, through the real PyVISA."""

import contextlib
import sys

import numpy as np
import pytest

from ibexlab.base.errors import InputError, ToolError
from ibexlab.traces.capture import CaptureOptions, capture
from ibexlab.traces.scopes import MissedTriggerError, ScopeError, Span, open_scope
from scopes.instruments import DIALECTS

each_dialect = pytest.mark.parametrize("dialect", DIALECTS)
RAMP = np.linspace(-0.25, 0.65, 300)  # nearly all codes, and so line feeds within a block


@contextlib.contextmanager
def driver_of(fake, **options):
    with contextlib.closing(open_scope(fake.address, {"trigger_wait": "0.02", **options})) as scope:
        scope.configure(Span(50_000_000, 0, 300))
        yield scope


def shot(scope, fake, volts=RAMP):
    scope.arm()
    fake.edge(volts)
    return scope.read()


@each_dialect
@pytest.mark.parametrize("bits", ["8", "16"])
def test_a_record_has_true_volts_times_and_clipping(plug_in, dialect, bits):
    fake = plug_in(dialect)
    fake.per_cycle = 2
    with driver_of(fake, bits=bits) as scope:
        assert scope.settings()["model"] == fake.IDENTITY
        waveform = shot(scope, fake)
        too_large = shot(scope, fake, np.array([0.0, 0.9, 0.0, -0.5]))
    assert waveform.interval_seconds == pytest.approx(10e-9, rel=1e-9, abs=0)
    assert waveform.start_seconds == pytest.approx(-120e-9, rel=1e-9, abs=0)
    assert len(waveform.samples) == fake.length
    assert waveform.samples[12:612] == pytest.approx(RAMP.repeat(2), abs=0.012)
    assert not waveform.clipped.any()
    assert np.flatnonzero(too_large.clipped).tolist() == [14, 15, 18, 19]
    assert fake.refused == []


@each_dialect
def test_no_stale_record_is_read(plug_in, dialect):
    fake = plug_in(dialect)
    with driver_of(fake) as scope:
        with pytest.raises(MissedTriggerError):  # what an earlier user left
            scope.read()
        shot(scope, fake)
        with pytest.raises(MissedTriggerError):  # twice
            scope.read()
        scope.arm()
        with pytest.raises(MissedTriggerError):  # no edge
            scope.read()
        scope.arm()
        fake.state = "acquiring"  # the Stop key: the shot ends, and the old record stays
        with pytest.raises(MissedTriggerError, match="still holds"):
            scope.read()
        assert shot(scope, fake, -RAMP / 4).samples[12] == pytest.approx(0.0625, abs=0.012)


@each_dialect
def test_an_edge_before_the_run_is_not_taken_for_its_trigger(plug_in, dialect):
    fake = plug_in(dialect)
    entered = fake.entered

    def glitch(state):
        entered(state)
        if state == "waiting":
            fake.state = "stopped"
            entered("stopped")

    fake.entered = glitch
    with driver_of(fake, timeout="1") as scope, pytest.raises(ScopeError, match="does not wait"):
        scope.arm()


@pytest.mark.slow
@each_dialect
def test_a_campaign_pairs_traces_and_inputs(plug_in, wires, aes, tmp_path, dialect):
    fake = plug_in(dialect)
    fake.per_cycle, fake.length, fake.misses = 2, 2400, lambda edge: edge % 7 == 0
    campaign = capture(aes, tmp_path / "c", fake.plan(), CaptureOptions(12)).campaign
    assert (campaign.rows, campaign.faults) == (12, 0)
    assert campaign.details["setup"]["warnings"] == []
    wires.assert_paired(campaign, per_cycle=2)
    assert fake.refused == []


@each_dialect
def test_the_trigger_source_and_level_are_options(plug_in, dialect):
    fake = plug_in(dialect)
    with driver_of(fake, trigger="EXT", level="0.5") as scope:
        settings = scope.settings()
    assert settings["trigger source"] in ("EXT", "AUXILIARY", "EDGE,SR,EX")
    assert settings["trigger level"] == "0.5"


@each_dialect
def test_a_command_that_the_scope_refuses_is_named(plug_in, dialect):
    with pytest.raises(ScopeError, match=r"refuses the command .*7"):
        driver_of(plug_in(dialect), channel="7").__enter__()


@pytest.mark.parametrize("model", ["MSO24", "MSO44B", "MSO58LP", "MSO64", "LPD64", "DPO7254C"])
def test_a_newer_tektronix_gets_its_external_level_as_auxlevel(plug_in, model):
    fake = plug_in("tektronix")
    fake.IDENTITY = f"TEKTRONIX,{model},FAKE,1"
    with driver_of(fake, trigger="ext", level="0.7") as scope:
        assert scope.settings()["trigger level"] == fake.values["TRIG:AUXLEVEL"] == "0.7"
    assert fake.refused == []


@pytest.mark.parametrize("model", ["MDO34", "MDO3054", "MSO2024B", "MSO4104B"])
def test_an_older_tektronix_gets_it_as_a_level_and_may_lack_modes(plug_in, model):
    fake = plug_in("tektronix")
    fake.become_older_model(model)
    with driver_of(fake, trigger="ext", level="0.7") as scope:
        assert scope.settings()["trigger level"] == fake.values["TRIG:A:LEV:AUX"] == "0.7"


def test_a_dho_counts_its_points_anew_for_each_shot(plug_in):
    fake = plug_in("rigol")
    fake.length, fake.depth_is_automatic = 300_000, True
    with driver_of(fake) as scope:
        assert [len(shot(scope, fake).samples) for _ in range(2)] == [300_000, 300_000]


def test_words_of_an_8_bit_rigol_clip_where_its_bytes_do(plug_in):
    fake = plug_in("rigol")
    fake.IDENTITY = "RIGOL TECHNOLOGIES,DS1104Z,FAKE,1"
    with driver_of(fake, bits="16") as scope:
        waveform = shot(scope, fake, np.array([0.3, 0.9, 0.0, -0.5]))
    assert waveform.samples[12] == pytest.approx(0.3, abs=0.012)
    assert np.flatnonzero(waveform.clipped).tolist() == [13, 15]


def test_a_lecroy_is_the_same_scope_at_its_second_connection(plug_in):
    fake = plug_in("lecroy")
    with driver_of(fake) as scope:
        first = scope.settings()
    with driver_of(fake) as scope:
        assert scope.settings() == first


def test_a_long_rigol_record_comes_in_pages(plug_in):
    fake = plug_in("rigol")
    fake.length, volts = 600_000, np.linspace(0, 0.6, 599_988)
    with driver_of(fake) as scope:
        assert np.abs(shot(scope, fake, volts).samples[12:] - volts).max() < 0.015


def test_another_makers_scope_is_refused(plug_in):
    with pytest.raises(ScopeError, match=r"is no Rigol.*TEKTRONIX"):
        open_scope(f"rigol:{plug_in('tektronix').resource}", {})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chanel": "2"}, "(?s)no option called 'chanel'.*channel"),
        ({"channel": "1;*RST"}, "channel cannot be"),
        ({"channel": "2"}, "both the signal and the trigger"),
        ({"level": "nan"}, "level cannot be"),
        ({"timeout": "soon"}, "timeout cannot be"),
    ],
)
def test_wrong_options_are_refused_before_connecting(plug_in, options, message):
    fake = plug_in()
    with pytest.raises(InputError, match=message):
        open_scope(fake.address, options)
    assert fake.connections == 0


@each_dialect
def test_there_is_no_default_address(dialect):
    with pytest.raises(InputError, match="has no address"):
        open_scope(dialect, {})


def test_a_missing_pyvisa_names_its_extra(plug_in, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvisa", None)
    with pytest.raises(ToolError, match=r"-m pip install 'pyvisa>="):
        open_scope(plug_in().address, {})
