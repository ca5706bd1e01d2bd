"""The self-check measures a board's clock, and holds the board to the core that was asked for."""

import functools
from dataclasses import replace

import pytest

from calling import ibexlab
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Command
from ibexlab.chip.protocol import Answers
from ibexlab.cli import boards
from ibexlab.measure import selfcheck as checking
from ibexlab.targets import Target
from ibexlab.targets.clock import measure_clock_hz
from ibexlab.targets.link import Link
from ibexlab.targets.simulator import SimulatorLink

CLAIMED_HZ = 100_000


class BoardWithCrystal(Link):
    """Claims to be hardware. Its time goes by the cycles that the chip has really run."""

    def __init__(self, true_hz):
        self._chip = SimulatorLink(Core(), None, Progress())
        self.identity = replace(self._chip.identity, clock_hz=CLAIMED_HZ, simulated=False)
        self._true_hz = true_hz
        self._delays = [0.02, 0.5]  # every other answer is held up
        self.seconds = 0

    def exchange(self, requests, progress):
        responses = self._chip.exchange(requests, progress)
        self._delays.reverse()
        self.seconds += self._delays[0]
        if len(requests[0]) == 24 and requests[0][0] == Command.RUN:  # and nothing else
            self.seconds += Answers(responses[0][4:]).record().elapsed / self._true_hz
        return responses

    def close(self):
        self._chip.close()


@pytest.fixture
def selfcheck_of(monkeypatch):
    def run(true_hz, *options):
        link = BoardWithCrystal(true_hz)
        measure = functools.partial(measure_clock_hz, now=lambda: link.seconds)
        monkeypatch.setattr(checking, "measure_clock_hz", measure)
        monkeypatch.setattr(boards, "connect", lambda *_, **__: Target("pynq:board", link))
        return ibexlab("selfcheck", "--json", *options)

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("true_hz", "failing", "detail"),
    [(CLAIMED_HZ, [], "0.1 MHz"), (CLAIMED_HZ * 2 / 3, ["clock"], "0.0667 MHz")],
)
def test_a_clock_other_than_the_one_claimed_fails(selfcheck_of, true_hz, failing, detail):
    status, report, _ = selfcheck_of(true_hz)
    checks = {check["name"]: check for check in report["checks"]}
    assert [name for name in checks if not checks[name]["ok"]] == failing
    assert detail in checks["clock"]["detail"]
    assert status == len(failing)


def test_a_board_that_lacks_the_core_does_not_pass(selfcheck_of):
    status, _, err = selfcheck_of(CLAIMED_HZ, "--core", "ibex+zkne")
    assert status == 3
    assert "lacks zkne" in err
