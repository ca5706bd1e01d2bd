"""The ChipWhisperer driver on the real package, with only the USB device modelled."""

import logging

import numpy as np
import pytest

from ibexlab.base.errors import InputError
from ibexlab.traces.capture import CaptureOptions, capture
from ibexlab.traces.plan import CapturePlan
from ibexlab.traces.previewing import preview
from ibexlab.traces.scopes import MissedTriggerError, ScopeError, Span, open_scope
from scopes.environment import import_chipwhisperer
from scopes.newae import fpga as registers
from scopes.newae.usb import Bus

MODELS = {"Lite": 1, "Pro": 1, "Husky": 4, "Husky Plus": 4}  # and their samples a cycle
QUICK = {"trigger_wait": "0.01"}
VOLTS = np.array([0.25, -0.125, 0.375])

each_model = pytest.mark.parametrize("model", MODELS)
each_family = pytest.mark.parametrize("model", ["Lite", "Husky"])


@pytest.fixture
def usb(monkeypatch):
    import_chipwhisperer()
    return Bus(monkeypatch.setattr)


def configured(clock_hz=50_000_000, cycles=(0, 100), address="1234", **options):
    scope = open_scope(f"chipwhisperer:{address}", QUICK | options)
    scope.configure(Span(clock_hz, *cycles))
    return scope


def shot(scope, fpga, volts=VOLTS):
    scope.arm()
    fpga.edge(volts)
    return scope.read()


@pytest.mark.parametrize(
    ("model", "clock_hz", "option", "per_cycle"),
    [
        *((model, 50_000_000, "auto", count) for model, count in MODELS.items()),
        *((model, 25_000_000, "auto", 4) for model in MODELS),
        ("Husky", 25_000_000, "7", 7),
        ("Husky Plus", 50_000_000, "5", 5),
        ("Husky", 33_333_333, "auto", 4),
        ("Husky", 47_619_048, "auto", 3),  # the PLL cannot make four times this
    ],
)
def test_the_last_sample_of_a_full_buffer_is_still_in_step(usb, model, clock_hz, option, per_cycle):
    fpga = usb.plug_in(model)
    fpga.clock_hz = clock_hz
    scope = configured(clock_hz, (7, 10**6), samples_per_cycle=option)
    volts = np.random.default_rng(0).integers(-400, 400, 100_000) / 1024
    waveform = shot(scope, fpga, volts)
    buffer = {"Lite": 24_400, "Pro": 96_000, "Husky": 131_070, "Husky Plus": 327_828}[model]
    assert np.array_equal(waveform.samples, volts[7:].repeat(per_cycle)[:buffer])
    assert waveform.start_seconds * clock_hz == pytest.approx(7)
    assert waveform.interval_seconds * fpga.adc_hz == pytest.approx(1, rel=1e-12)


@each_model
def test_the_package_has_nothing_to_complain_of(usb, caplog, monkeypatch, model):
    monkeypatch.setattr(logging.getLogger("ChipWhisperer Scope"), "propagate", True)
    fpga = usb.plug_in(model)
    shot(configured(), fpga)
    # Apart from its notice that a PLL starts anew, for those who clock a target from it.
    assert [text for text in caplog.messages if "Target clock may drop" not in text] == []


@each_family
def test_a_campaign_stores_no_forced_trigger(usb, wires, aes, tmp_path, model):
    fpga = usb.plug_in(model)
    wires.on_edge, fpga.misses = fpga.edge, lambda edge: edge % 4 == 0
    plan = CapturePlan(scope="chipwhisperer", scope_options=QUICK, first_cycle=30, end_cycle=230)
    campaign = capture(aes, tmp_path / "c", plan, CaptureOptions(8)).campaign
    assert campaign.values("retries", np.arange(8)).sum() >= 2
    wires.assert_paired(campaign, MODELS[model], tolerance=0.001)


@each_family
def test_a_campaign_outlasts_a_gap_in_the_clock(usb, wires, aes, tmp_path, model):
    fpga = usb.plug_in(model)

    def edge(volts):
        gap = fpga.edges == 14  # among the rows, after the pilots
        fpga.edge(volts[::-1] if gap else volts)
        if gap:
            fpga.clock_hz = 0
            fpga.pass_time(1)
            fpga.clock_hz = 50_000_000

    wires.on_edge = edge
    plan = CapturePlan(scope="chipwhisperer", scope_options=QUICK, end_cycle=200)
    campaign = capture(aes, tmp_path / "c", plan, CaptureOptions(8)).campaign
    assert "lost the chip's clock" in (campaign.folder / "events.log").read_text()
    wires.assert_paired(campaign, MODELS[model], tolerance=0.001)


@each_model
def test_what_another_program_left_is_undone_and_no_pin_is_driven(usb, model):
    fpga = usb.plug_in(model)
    fpga[registers.CLOCK_PINS] |= 0x40  # a clock on HS2
    fpga[registers.PIN_ROUTING] |= 0x03 << 32  # both glitch switches
    fpga[registers.TRIGGER_PINS], fpga[registers.DECIMATE] = 0x04, 9
    if model != "Lite":
        fpga[registers.TRIGGER_MODULE] = 2
    if "Husky" in model:
        fpga[registers.SEQUENCER], fpga[registers.SEGMENTS], fpga[registers.ALARMS] = 0x81, 3, 4
    waveform = shot(configured(), fpga)
    assert waveform.samples[:: MODELS[model]][:3].tolist() == VOLTS.tolist()
    assert (fpga[registers.PIN_ROUTING], fpga[registers.CLOCK_PINS] & 0x60) == (0, 0)


@each_model
def test_clipping_is_seen(usb, model):
    fpga = usb.plug_in(model)
    waveform = shot(configured(), fpga, np.array([0.49, 0.6, -0.49, -0.6]))
    assert waveform.clipped[:: MODELS[model]][:4].tolist() == [False, True, False, True]


@each_family
def test_settings_are_equal_after_connecting_again(usb, model):
    usb.plug_in("Pro", "another")
    usb.plug_in(model)
    first = configured(gain="30")
    settings = first.settings()
    first.close()
    assert configured(gain="30").settings() == settings
    assert (settings["model"], settings["serial number"]) == (f"ChipWhisperer {model}", "1234")
    assert float(settings["gain"].removesuffix(" dB")) == pytest.approx(30, abs=0.35)


@pytest.mark.parametrize(
    ("model", "register", "message"),
    [
        ("Lite", "GAIN", r"gain in dB should be 25, but is 5\.5"),
        ("Lite", "CLOCKS", "clock source should be extclk_x1, but is clkgen_x4"),
        ("Lite", "PIN_ROUTING", "pin TIO1 should be high_z, but is serial_tx"),
        ("Pro", "OFFSET", "offset should be 5, but is 0"),
        ("Pro", "SAMPLES", "record length should be 125, but is 98119"),
        ("Husky", "OFFSET", "offset should be 20, but is 0"),
        ("Husky", "GAIN_RANGE", "gain range should be high, but is low"),
    ],
)
def test_a_setting_that_does_not_take_is_named(usb, model, register, message):
    usb.plug_in(model).ignored.add(getattr(registers, register))
    with pytest.raises(ScopeError, match=message):
        configured(cycles=(5, 105))


def test_a_husky_that_stays_on_its_crystal_is_refused(usb):
    usb.plug_in("Husky").pll.ignored.add(1)
    with pytest.raises(ScopeError, match="clock source should be extclk, but is system"):
        configured()


def test_a_multiple_that_the_pll_cannot_make_is_refused(usb):
    usb.plug_in("Husky").clock_hz = 47_619_048
    with pytest.raises(ScopeError, match="samples a cycle should be 4, but is 1"):
        configured(47_619_048, samples_per_cycle="4")


@each_family
@pytest.mark.parametrize("found_hz", [0, 25_000_000])
def test_a_missing_or_wrong_clock_is_reported(usb, model, found_hz):
    usb.plug_in(model).clock_hz = found_hz
    with pytest.raises(ScopeError, match=rf"(?s)counts {found_hz // 10**6}\.00 MHz.*HS1"):
        configured()


@each_family
@pytest.mark.parametrize("new_hz", [0, 52_000_000])
def test_a_clock_that_stops_or_changes_in_a_shot_is_reported(usb, model, new_hz):
    fpga = usb.plug_in(model)
    scope = configured()
    scope.arm()
    fpga.edge(VOLTS)
    fpga.clock_hz = new_hz
    fpga.pass_time(1)
    for step in scope.read, lambda: shot(scope, fpga):
        with pytest.raises(ScopeError, match="lost the chip's clock"):
            step()


@pytest.mark.parametrize(
    ("register", "flag", "message"),
    [
        (registers.FIFO_ERRORS, registers.Husky.FAST_OVERFLOW, "fast FIFO overflow"),
        (registers.ALARMS, 4, "VCCint alarm"),
    ],
)
def test_a_record_that_a_husky_flags_is_refused(usb, register, flag, message):
    fpga = usb.plug_in("Husky")
    scope = configured()
    scope.arm()
    fpga.edge(VOLTS)
    fpga[register] |= flag
    with pytest.raises(ScopeError, match=f"fault in this record: {message}\\."):
        scope.read()


def test_a_weak_signal_and_a_window_that_opens_again_are_no_faults(usb):
    fpga = usb.plug_in("Husky")
    scope = configured()
    scope.arm()
    fpga.edge(VOLTS / 16)
    fpga.edge(VOLTS)
    assert fpga[registers.FIFO_ERRORS] == fpga.LOW_GAIN | fpga.TOO_SOON
    assert scope.read().samples[0] == VOLTS[0] / 16


@each_family
def test_no_stale_record_is_read(usb, model):
    fpga = usb.plug_in(model)
    scope = configured()
    scope.arm()
    fpga.edge(-VOLTS)  # and it is never read
    assert shot(scope, fpga).samples[0] == VOLTS[0]
    with pytest.raises(MissedTriggerError):
        scope.read()


@each_family
def test_an_edge_before_the_run_is_not_taken_for_its_trigger(usb, model):
    fpga = usb.plug_in(model)
    fpga.on_arming = lambda: fpga.edge(VOLTS)
    with pytest.raises(ScopeError, match="does not wait"):
        configured().arm()


def test_what_a_model_cannot_do_is_refused(usb):
    for model in "Nano", "Lite", "Pro":
        usb.plug_in(model, serial_number=model)
    with pytest.raises(InputError, match="Use a Lite"):
        configured(address="Nano")
    with pytest.raises(InputError, match="cannot take 4 samples a cycle at 50 MHz"):
        configured(address="Lite", samples_per_cycle="4")
    with pytest.raises(InputError, match="no gain of 60"):
        configured(address="Pro", gain="60")


def test_no_scope_two_scopes_and_a_pulled_cable_are_scope_errors(usb):
    with pytest.raises(ScopeError, match=r"(?s)Could not find.*udev"):
        configured()
    usb.plug_in("Lite")
    usb.plug_in("Pro", "another")
    with pytest.raises(ScopeError, match=r"(?s)Multiple.*chipwhisperer:SERIAL"):
        configured(address="")
    scope = configured()
    usb.devices[0].plugged_in = False
    with pytest.raises(ScopeError, match="NO_DEVICE"):
        scope.arm()
    scope.close()


@each_family
def test_a_preview_keeps_the_gain_within_the_models_range(usb, wires, aes, model):
    fpga = usb.plug_in(model)
    wires.on_edge = lambda volts: fpga.edge(volts / 100)  # the fake has no amplifier
    plan = CapturePlan(scope="chipwhisperer", scope_options=QUICK, end_cycle=100)
    seen = preview(aes, plan, shots=4, auto_gain=True)
    assert seen.gain == {"Lite": 56, "Husky": 65}[model]
    assert len(seen.traces) == 4 and not seen.clipped
