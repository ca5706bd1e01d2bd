"""A board's clock gate, even one that is a wire, changes nothing that the chip records."""

import pytest

from ibexlab import Progress
from ibexlab.chip import protocol
from targets.clock_gates import BOARD_GATES, simulator_with_gate

pytestmark = pytest.mark.slow

TRAP_IN_WINDOW = 'int main(void) { Trigger(1); __asm__ volatile("ecall"); }'

EVERY_INSTRUMENT = """int main(void) {
    Trigger(1);
    __asm__ volatile("addi sp, sp, -256; lw zero, 2(sp); addi sp, sp, 256");
    Trigger(0);
    Trigger(1);
    PROACT_OUT[0] = proact_random();
    Trigger(0);
}"""


@pytest.fixture(scope="module", params=BOARD_GATES)
def gated(request):
    with simulator_with_gate(request.param) as target:
        yield target


def record(target, program, limit):
    return target.run(program, [protocol.RESTORE, protocol.run(5, limit, 0)], Progress()).record()


def test_the_timer_stops_at_a_trap_and_reports_no_wake(gated, simulator, session_of):
    program = session_of(TRAP_IN_WINDOW).program
    found = record(gated, program, 10_000)
    assert (found.window_open, found.disturbed) == (True, False)
    assert found == record(simulator, program, 10_000)


def test_the_record_is_the_same_in_whichever_cycle_a_run_ends(gated, simulator, session_of):
    program = session_of(EVERY_INSTRUMENT).program
    # The first, whole run leaves the same in both register files.
    limits = [10_000, *range(record(simulator, program, 10_000).elapsed + 1)]
    expected = [record(simulator, program, limit) for limit in limits]
    assert {found.window_count for found in expected} == {0, 1, 2}
    assert {found.misaligned for found in expected} == {0, 1}
    assert [record(gated, program, limit) for limit in limits] == expected
