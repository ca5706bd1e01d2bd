"""Campaigns on the bench, through everything that goes wrong there."""

import contextlib
import re
from dataclasses import replace

import numpy as np
import pytest

from campaigns import column
from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress
from ibexlab.measure.session import Session
from ibexlab.targets import Target
from ibexlab.traces.analysis.ttest import t_test
from ibexlab.traces.bench import Bench, ChangedSetupError
from ibexlab.traces.capture import CaptureOptions, capture, resume
from ibexlab.traces.schedule import Schedule
from ibexlab.traces.shots import Mark
from ibexlab.traces.store import Campaign
from serial_boards import Cable, emulated_board

MANIFEST = """format = 1
reference = "reference.py:reference"
[inputs.data]
size = 2
primary = true
example = "4040"
[outputs.result]
size = 1
"""
REFERENCE = "def reference(inputs, parameters):\n    return inputs['data'][1:]\n"
FAULTY = """int main(void) {
    int first = proact_in.data[0];
    if (first < 16) __builtin_trap();
    Trigger(1);
    for (volatile int n = 0; n < 4; n++);
    if (first < 32) __builtin_trap();
    Trigger(0);
    proact_out.result[0] = proact_in.data[1] + (first < 48);
}"""
TWO_WINDOWS = """.option norvc; .globl main; main: li a1, PROACT_IN
TRIGGER_ON
nop
TRIGGER_OFF
TRIGGER_ON
.rept 10; addi t1, zero, 0; .endr
li t2, -1
.rept 10; addi t1, zero, 0; .endr
TRIGGER_OFF
li a0, 0; ret
"""
NO_SECRET = """int main(void) {
    Trigger(1); for (volatile int n = 0; n < 4; n++); Trigger(0);
}"""


def log_of(campaign):
    return (campaign.folder / "events.log").read_text()


def in_row(wires, row, action):
    """Options that have `action` happen just before that row's first run, with the scope armed."""

    def count_from_here(setup):
        due = wires.runs + row + 3  # after the run for source lines and the one that is not kept
        wires.before_run = lambda: wires.runs == due and action()

    return CaptureOptions(8, on_setup=count_from_here)


@pytest.mark.slow
def test_with_every_50th_trigger_missed_1000_asked_are_1000_good(plug_in, wires, aes, tmp_path):
    fake = plug_in("rigol")
    fake.misses = lambda edge: edge % 50 == 0
    campaign = capture(aes, tmp_path / "c", fake.plan(), CaptureOptions(1000)).campaign
    assert (campaign.rows, campaign.faults) == (1000, 0)
    retried = np.flatnonzero(column(campaign, "retries")).tolist()
    assert len(retried) in (20, 21)
    logged = re.findall(r"row (\d+), attempt 1: The scope saw no trigger", log_of(campaign))
    assert list(map(int, logged)) == retried
    wires.assert_paired(campaign)


def test_a_scope_that_never_triggers_ends_the_set_up(plug_in, aes, tmp_path):
    fake = plug_in()
    fake.misses = lambda edge: True
    with pytest.raises(TargetError, match=r"(?s)failed 8 times.*no trigger.*wire"):
        capture(aes, tmp_path / "c", fake.plan(), CaptureOptions(5))
    assert not (tmp_path / "c").exists()
    assert aes.options.pin_window == 0


@pytest.mark.slow
def test_a_dropped_scope_connection_is_retried(plug_in, wires, aes, tmp_path):
    fake = plug_in("keysight")
    options = in_row(wires, 3, lambda: setattr(fake, "hang_up_at", ":WAV:DATA?"))
    campaign = capture(aes, tmp_path / "c", fake.plan(), options).campaign
    assert column(campaign, "retries").tolist() == [0, 0, 0, 1, 0, 0, 0, 0]
    assert re.search(r"row 3, attempt 1: .*fails at :WAV:DATA", log_of(campaign))
    wires.assert_paired(campaign)


@pytest.mark.slow
@pytest.mark.parametrize("change", ["coupling", "vertical scale"])
def test_a_changed_scope_is_refused_until_it_is_set_back(plug_in, wires, aes, tmp_path, change):
    fake, folder = plug_in("tektronix"), tmp_path / "c"

    def meddle():
        if change == "coupling":
            fake.hang_up_at, fake.values["CH1:COUPLING"] = "CURVE?", "DC"
        else:  # a knob is turned, and the connection stays
            fake.volts_per_step = 0.008

    def carry_on():
        return resume(folder, CaptureOptions(), aes.target, Progress()).campaign

    with pytest.raises(ChangedSetupError, match=f"{change} is"):
        capture(aes, folder, fake.plan(), in_row(wires, 3, meddle))
    with pytest.raises(ChangedSetupError, match=f"{change} is"):
        carry_on()
    assert Campaign(folder).rows == 3
    fake.values["CH1:COUPLING"], fake.volts_per_step = "AC", 0.004
    assert carry_on().rows == 8
    wires.assert_paired(Campaign(folder))


@pytest.mark.slow
@pytest.mark.parametrize("same_design", [True, False])
def test_a_dropped_serial_link(plug_in, wires, tmp_path, monkeypatch, same_design):
    """The port comes back with a board that has lost its program."""
    fake, port, folder = plug_in("lecroy"), tmp_path / "port", tmp_path / "c"
    with contextlib.ExitStack() as stack:

        def plug_a_board_in():
            cable = Cable(stack.enter_context(emulated_board()).port)
            stack.callback(cable.unplug)
            port.unlink(missing_ok=True)
            port.symlink_to(cable.port)
            return cable

        def swap():
            plug_a_board_in()
            first_cable.unplug()
            if not same_design:
                other = replace(session.target.identity, design_hash="another")
                monkeypatch.setattr(Target, "identity", property(lambda target: other))

        first_cable = plug_a_board_in()
        session = wires.attach(stack.enter_context(Session("aes", target=f"serial:{port}")))
        if same_design:
            campaign = capture(session, folder, fake.plan(), in_row(wires, 3, swap)).campaign
            assert (campaign.rows, campaign.faults) == (8, 0)
        else:
            with pytest.raises(ChangedSetupError, match="design is another"):
                capture(session, folder, fake.plan(), in_row(wires, 3, swap))
            campaign = Campaign(folder)
            assert campaign.rows == 3
    assert "row 3, attempt 1" in log_of(campaign)
    wires.assert_paired(campaign)


@pytest.mark.slow
def test_faults_are_stored_and_never_run_again(plug_in, wires, session_of, tmp_path):
    files = {"main.c": FAULTY, "experiment.toml": MANIFEST, "reference.py": REFERENCE}
    session, fake = wires.attach(session_of(files)), plug_in()
    (inputs := tmp_path / "inputs.txt").write_text("4001\n0002\n1003\n2004\n4005\n")
    fake.misses = lambda edge: wires.runs == missed_run
    missed_run = None

    def miss_the_wrong_output(setup):
        nonlocal missed_run
        missed_run = wires.runs + 6

    options = CaptureOptions(on_setup=miss_the_wrong_output)
    campaign = capture(session, tmp_path / "c", fake.plan(inputs_file=inputs), options).campaign
    marks = [Mark.GOOD, Mark.TRAP, Mark.TRAP, Mark.WRONG_OUTPUT, Mark.GOOD]
    assert column(campaign, "marks").tolist() == marks
    assert column(campaign, "inputs/data")[:, 1].tolist() == [1, 2, 3, 4, 5]
    assert (column(campaign, "lengths") > 0).tolist() == [True, False, True, False, True]
    assert (fake.missed, wires.runs) == (1, missed_run + 1)


@pytest.mark.slow
def test_slow_drift_is_no_leak(plug_in, wires, session_of, tmp_path):
    session, fake = wires.attach(session_of(NO_SECRET)), plug_in("keysight")
    fake.length, fake.distort = 100, lambda volts: volts + fake.edges * 0.0004
    plan = fake.plan(kind="fixed-vs-random", input=bytes(16))
    campaign = capture(session, tmp_path / "c", plan, CaptureOptions(300)).campaign
    traces = column(campaign, "traces")
    assert (traces[150:].mean(axis=0) - traces[:150].mean(axis=0)).min() > 0.05
    curve = t_test(campaign).curve
    assert curve.max_t < curve.threshold


@pytest.mark.parametrize(("first", "end", "decimate"), [(0, None, 1), (6, 18, 1), (5, 17, 2)])
def test_samples_lead_to_their_line(plug_in, wires, session_of, tmp_path, first, end, decimate):
    session, fake = wires.attach(session_of({"main.S": TWO_WINDOWS})), plug_in()
    fake.per_cycle = 4
    plan = fake.plan(window="2", first_cycle=first, end_cycle=end, decimate=decimate, input=b"1")
    campaign = capture(session, tmp_path / "c", plan, CaptureOptions(2)).campaign
    power = wires.power(campaign.inputs_of(np.arange(1))[0], window=1)
    expected = power[first:end].repeat(4 // decimate)
    assert column(campaign, "traces")[0] == pytest.approx(expected, abs=0.012)

    # The one instruction that differs is the first to draw much power after the window opens.
    cycle = 3 + int(np.argmax(power[3:] > 0.04))
    samples = range(campaign.samples)
    in_line_7 = [sample for sample in samples if campaign.instruction_at(sample).line == 7]
    assert in_line_7 == [sample for sample in samples if campaign.cycle_of(sample) == cycle]
    assert len(in_line_7) == 4 // decimate


def test_the_trigger_pin_follows_the_chosen_window(plug_in, make_experiment, tmp_path):
    """Seen in the RTL's own waveform."""
    folder, fake, waves = make_experiment({"main.S": TWO_WINDOWS}), plug_in(), tmp_path / "w.vcd"
    fake.poll = iter(["waiting", "waiting", "stopped"]).__next__  # triggers by itself
    with (
        Session(folder, waves=waves) as session,
        contextlib.closing(Bench(session, fake.plan(), 1, 30, print)) as bench,
    ):
        (shot,) = bench.shots(Schedule(session, fake.plan(kind="fixed-vs-fixed")), range(1))
        cycles = session.run(b"1").windows[1].cycles
    header, _, changes = waves.read_text().partition("$enddefinitions")
    pin, clock = (re.search(rf"(\S+) {name} \$end", header)[1] for name in ("trigger_o", "clk_i"))
    lines = changes.split("\n")
    assert lines.count(f"1{pin}") == 1
    pulse = lines[lines.index(f"1{pin}") :]
    pulse = pulse[: pulse.index(f"0{pin}")]
    assert pulse.count(f"0{clock}") == shot.arrays["cycles"][0] + 1 == cycles + 1
