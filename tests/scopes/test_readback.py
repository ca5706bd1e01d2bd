"""Settings that a SCPI scope skips or loses without a word."""

import contextlib

import numpy as np
import pytest

from ibexlab.traces.scopes import ScopeError, Span, scpi
from ibexlab.traces.scopes.keysight import Keysight
from ibexlab.traces.scopes.readback import Setting
from scopes.instruments import DIALECTS
from scopes.test_scpi import driver_of, each_dialect, shot


@pytest.mark.parametrize(
    ("wanted", "actual", "agree"),
    [
        ("CHAN1", "CHANNEL1", True),
        ("LSBFIRST", "LSBF", True),
        ("ON", "1", True),
        (1.65, "+1.6500E+00 V", True),
        ("EDGE,SR,C2", "EDGE,SR,C2,HT,OFF", True),
        ("CHAN1", "CHAN2", False),
        ("CH1", "CH1_D0", False),
        ("EX", "EX10", False),
        ("SRIBINARY", "RIBINARY", False),
        ("ON", "OFF", False),
        ("NORM", "", False),
        (1, "10", False),
        (1.65, "nan", False),
        ("EDGE,SR,C2", "EDGE,SR", False),
    ],
)
def test_an_answer_is_compared_by_its_meaning(wanted, actual, agree):
    with contextlib.nullcontext() if agree else pytest.raises(ScopeError):
        Setting("knob", "KNOB", wanted).require(actual)


@each_dialect
def test_no_setting_can_be_skipped_in_silence(plug_in, dialect):
    fake = plug_in(dialect)
    before = dict(fake.values)
    with driver_of(fake) as scope:
        changed = {header for header in before if fake.values[header] != before[header]}
        # The fakes' answers have no headers to switch off, and :WAV:POIN MAX has no query.
        changed -= {"HEADER", "COMM_HEADER", ":WAV:POIN"}
        assert len(changed) >= 8
        for header in sorted(changed):
            fake.values, fake.ignored = dict(before), {header}
            with pytest.raises(ScopeError, match=r"The scope's .+ should be .+, but is .+"):
                scope.configure(Span(50_000_000, 0, 300))
                shot(scope, fake)


def test_a_level_beyond_the_range_is_named_with_both_values(plug_in):
    fake = plug_in("rigol")
    fake.SPELLED = fake.SPELLED | {"1.65": "5.000000e-01"}  # five divisions of 0.1 V
    message = r"(?s)trigger level should be 1\.65, but is 5\.000000e-01.*1 V a division"
    with pytest.raises(ScopeError, match=message), driver_of(fake):
        pass


@pytest.mark.parametrize(
    ("dialect", "header", "value"),
    [
        ("rigol", ":TIM:MODE", "MAIN"),
        ("rigol", ":TRIG:COUP", "DC"),
        ("keysight", ":ACQ:MODE", "RTIM"),
        ("keysight", ":TRIG:REJ", "OFF"),
        ("tektronix", "HORIZONTAL:FASTFRAME:STATE", "OFF"),
        ("tektronix", "ACQUIRE:SEQUENCE:NUMSEQUENCE", "1"),
        ("tektronix", "DATA:RESAMPLE", "1"),
        ("lecroy", "C2:TRIG_COUPLING", "DC"),
    ],
)
def test_a_mode_that_another_user_left_is_undone(plug_in, dialect, header, value):
    fake = plug_in(dialect)
    assert fake.values[header] != value
    with driver_of(fake):
        assert fake.values[header] == value


@pytest.mark.parametrize("dialect", [name for name in DIALECTS if name != "tektronix"])
def test_a_record_that_is_an_average_is_refused(plug_in, dialect):
    fake = plug_in(dialect)
    with driver_of(fake) as scope:
        fake.shots_averaged = 16
        with pytest.raises(ScopeError, match="averaged shots should be 1, but is 16"):
            shot(scope, fake)


def test_a_page_from_the_wrong_place_is_refused(plug_in):
    fake = plug_in("rigol")
    fake.length, fake.ignored = 500_000, {":WAV:STAR"}
    with driver_of(fake) as scope, pytest.raises(ScopeError, match="should be 250001, but is 1"):
        shot(scope, fake)


@pytest.mark.parametrize(
    ("header", "value", "message"),
    [
        (":CHAN1:COUP", "DC", "coupling has changed from AC to DC"),
        (":TRIG:SLOPE", "NEG", "trigger slope should be POS, but is NEG"),
    ],
)
def test_a_knob_turned_in_a_campaign_is_noticed(plug_in, monkeypatch, header, value, message):
    monkeypatch.setattr(scpi, "_RECHECK_SECONDS", 0)
    fake = plug_in("keysight")
    with driver_of(fake) as scope:
        shot(scope, fake)
        fake.values[header] = value
        with pytest.raises(ScopeError, match=message):
            scope.arm()


def test_a_dialect_that_changes_the_list_of_commands_keeps_working(plug_in):
    class OnFallingEdge(Keysight):
        def _setup_commands(self):
            return [*super()._setup_commands(), ":TRIG:SLOPE NEG"]

    fake = plug_in("keysight")
    fake.NEEDED = fake.NEEDED | {":TRIG:SLOPE": "NEG"}
    with contextlib.closing(OnFallingEdge(fake.resource, {})) as scope:
        scope.configure(Span(50_000_000, 0, 300))
        assert shot(scope, fake, np.array([0.4])).samples[12] == pytest.approx(0.4, abs=0.012)
