"""Going to and fro in a run: every way to a place gives the same state, which is the RTL's too."""

import random
import struct

import pytest

import ibexlab
from ibexlab.chip.memory_map import Ending, Observation, Target
from ibexlab.measure.replay import NoReplayError, cycle_in_window, go_to_writer, windows_of
from ibexlab.measure.session import Session
from ibexlab.targets.replay import Occasion, Sought

QUIET = ibexlab.Progress()
MIXED = """#include <string.h>
volatile uint32_t sum;
__attribute__((noinline)) uint32_t step(uint32_t x) { return x / (PROACT_IN[0] | 1) + x * x; }
int main(void) {
    for (int window = 0; window < 2; window++) {
        Trigger(1);
        for (uint32_t i = 0; i < ROUNDS; i++) {
            sum += step(proact_random());
            *(volatile uint32_t *)(PROACT_OUT + 1 + i % 7) = sum;
        }
        Trigger(0);
    }
    proact_set_output_length(12);
    return 0;
}"""


@pytest.fixture
def recorded(session_of):
    def record(files, data=b"\x07", **options):
        session = session_of(files, **options)
        result = session.run(data)
        return session, result, session.replayer().record(result.inputs, result.run_seed)

    return record


def state_of(recording):
    return recording.moment, recording.return_addresses, recording.read(Target.DATA, 1 << 16)


def states_by_stepping(recording):
    states = [state_of(recording)]
    while states[-1][0].cycle != recording.explore(None, QUIET).last:
        recording.step(QUIET)
        states.append(state_of(recording))
    return states


def test_stepping_to_the_end_gives_the_runs_output_and_cycles(recorded):
    _, result, recording = recorded(MIXED, flags="-DROUNDS=9")
    end = states_by_stepping(recording)[-1][0]
    assert (end.cycle, end.counted) == (result.elapsed_cycles, result.cycles)
    assert recording.read(Target.OUT, 12) == result.output
    assert recording.extent[2:] == (Ending.EXIT, 0)
    spans = windows_of(recording, QUIET)
    assert [span.end - span.first for span in spans] == [one.cycles for one in result.windows]


def test_every_step_back_undoes_one_forward(recorded):
    *_, recording = recorded(MIXED, flags="-DROUNDS=5")
    for state in reversed(states_by_stepping(recording)[:-1]):
        recording.seek(recording.moment.cycle - 1, QUIET)
        assert state_of(recording) == state


def test_each_cycle_of_a_window_has_the_instruction_that_the_rtl_has(recorded, rtl_target):
    session, result, recording = recorded(MIXED, flags="-DROUNDS=3")
    on_rtl = session.on(rtl_target)
    on_rtl.upload()
    with rtl_target.observing(Observation.ADDRESSES, 1, 0, 1 << 30) as observed:
        on_rtl.run(b"\x07")
        addresses = [pc for (pc,) in struct.iter_unpack("<I", observed()[8:])]
    assert len(addresses) == result.windows[1].cycles
    for offset, pc in enumerate(addresses):
        recording.seek(cycle_in_window(recording, 1, offset, QUIET), QUIET)
        assert recording.moment.pc == pc
    with pytest.raises(ibexlab.InputError, match="has no cycle"):
        cycle_in_window(recording, 1, len(addresses), QUIET)


def test_jumps_in_a_run_with_more_snapshots_than_are_kept(recorded):
    session, result, recording = recorded(MIXED, flags="-DROUNDS=600000", max_cycles=10**9)
    assert result.status == "ok"
    assert result.elapsed_cycles > 256 << 18
    cycles = sorted(random.Random(1).sample(range(result.elapsed_cycles), 12))
    forwards = []
    for cycle in cycles:
        recording.seek(cycle, QUIET)
        assert 0 <= cycle - recording.moment.cycle < 37
        forwards.append(state_of(recording))
    assert recording.explore(None, QUIET).last == result.elapsed_cycles
    for cycle, state in reversed(list(zip(cycles, forwards, strict=True))):
        recording.seek(cycle, QUIET)
        assert state_of(recording) == state
    assert session.replayer().result(result.inputs, result.run_seed).output == result.output


def test_hits_are_the_same_forwards_and_backwards(recorded):
    *_, recording = recorded(MIXED, flags="-DROUNDS=70")
    sought = [Sought(Occasion.WRITE, Target.OUT + 10)]  # only of the last of the seven addresses
    expected = [hit.cycle for hit in recording.hits(sought, 1000, QUIET)]
    assert len(expected) == 20
    backwards = []
    while hit := recording.previous_hit(sought, QUIET):
        backwards.append(hit.cycle)
    assert (backwards[::-1], recording.moment.cycle) == (expected, recording.extent.first)
    for cycle in expected:
        assert recording.next_hit(sought, QUIET).cycle == cycle
        recording.step(QUIET)
    assert recording.next_hit(sought, QUIET) is None


def test_who_wrote_a_register_and_a_byte(recorded):
    source = """.globl main
        main: li a3, PROACT_OUT
        li t2, 5
        sh t2, 7(a3)   # its immediate is where others have the number of t2
        sb t2, 7(a3)
        li a0, 0; ret"""
    session, _, recording = recorded({"main.S": source})
    for what, line in ("t2", 3), ("$x7", 3), (Target.OUT + 8, 4), (Target.OUT + 7, 5):
        recording.seek(2**40, QUIET)
        hit = go_to_writer(recording, what, QUIET)
        assert recording.moment.pc == hit.pc
        assert session.code_map.instructions([hit.pc])[hit.pc].line == line
    place = recording.moment
    assert go_to_writer(recording, Target.OUT + 9, QUIET) is None
    assert recording.moment == place


@pytest.mark.parametrize(
    ("body", "ending", "line"),
    [
        ("lw a0, 0(zero)", Ending.TRAP, 3),
        ("unimp", Ending.TRAP, 3),
        ("1: j 1b", Ending.LIMIT, 3),
        ("wfi", Ending.LIMIT, 3),
    ],
)
def test_a_run_that_goes_wrong_ends_at_the_instruction_that_does(recorded, body, ending, line):
    files = {"main.S": f".globl main\nmain: nop\n{body}\nret"}
    session, _, recording = recorded(files, max_cycles=5_000_000)
    recording.seek(2**40, QUIET)
    pc = recording.moment.pc
    assert recording.extent.ending == ending
    assert session.code_map.instructions([pc])[pc].line == line
    assert len(recording.return_addresses) == 1


def test_a_jump_out_of_the_code_can_be_undone(recorded):
    *_, recording = recorded({"main.S": ".globl main\nmain: li t0, 0x4000\njr t0"})
    recording.seek(2**40, QUIET)
    assert recording.moment.pc == 0x4000
    recording.seek(recording.moment.cycle - 1, QUIET)
    assert recording.read(recording.moment.pc, 2) == b"\x82\x82"  # c.jr t0


def test_extension_instructions_are_replayed():
    session = Session("aes", parameters={"IMPL": "zkn"})
    result = session.run()
    recording = session.replayer().record(result.inputs, result.run_seed)
    recording.seek(2**40, QUIET)
    assert recording.read(session.program.interface.outputs[0].address, 16) == result.output


def test_a_core_that_only_the_rtl_runs_is_refused_and_offered_a_waveform():
    with pytest.raises(NoReplayError, match=r"(?s)vec128 holds state.*--waves"):
        Session("aes", parameters={"IMPL": "vector"}).replayer()
