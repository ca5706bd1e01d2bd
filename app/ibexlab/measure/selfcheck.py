"""Whether a target works, and gives what the RTL gives."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ibexlab.base import paths
from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress
from ibexlab.chip import protocol
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Controller
from ibexlab.measure.parity import difference
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.targets import REFERENCE_TARGET, Target, connect
from ibexlab.targets.clock import measure_clock_hz
from ibexlab.toolchain.program import Description, Program
from ibexlab.toolchain.vmem import Segment

_PROGRAMS = paths.RUNTIME.parent / "selfcheck"
_ECHO_LENGTHS = (0, 1, 65, 250, 1024)
_TIMER_ANSWERS = (0, 100, 2, 3, 3, 4, 37, 3, 2)  # in the order of the manifest's windows
_MAX_CYCLES = 1_000_000
_CLOCK_TOLERANCE = 0.1


@dataclass(frozen=True)
class Outcome:
    name: str
    ok: bool
    detail: str


class _WrongError(Exception):
    pass


@dataclass(frozen=True)
class _Runs:
    experiment: Path
    parameters: dict[str, str]
    inputs: Sequence[bytes]

    def on(self, target: Target, progress: Progress) -> list[RunResult]:
        session = Session(
            self.experiment,
            parameters=self.parameters,
            core=Core.of(target.identity),
            target=target,
            max_cycles=_MAX_CYCLES,
            progress=progress.quiet(),
        )
        return list(session.run_batch(self.inputs))


def selfcheck(
    target: Target, progress: Progress, on_outcome: Callable[[Outcome], None] | None = None
) -> list[Outcome]:
    """Run every check; one that fails does not stop the rest. Replaces the chip's program."""
    with connect(REFERENCE_TARGET, core=Core.of(target.identity), progress=progress) as simulator:
        checks = _Checks(target, simulator, progress)
        steps = {
            "identity": checks.identity,
            "link": checks.link,
            "memory": checks.memory,
            "timer": checks.timer,
            "trap": checks.trap,
            "aes": checks.aes,
            "parity": checks.parity,
        }
        if not target.simulated:
            steps["clock"] = checks.clock
        outcomes: list[Outcome] = []
        for name, step in steps.items():
            progress.check()
            progress.step(f"Checking: {name}", len(outcomes), len(steps))
            try:
                outcomes.append(Outcome(name, True, step()))
            except (_WrongError, TargetError) as error:
                outcomes.append(Outcome(name, False, str(error)))
            if on_outcome:
                on_outcome(outcomes[-1])
    return outcomes


class _Checks:
    """Each method says what it has found, or raises _WrongError."""

    def __init__(self, target: Target, simulator: Target, progress: Progress) -> None:
        self._target = target
        self._simulator = simulator
        self._progress = progress
        self._random = Random(0)
        self._done: list[tuple[_Runs, list[RunResult]]] = []

    def identity(self) -> str:
        found = self._target.identity
        same = found.design_hash == self._simulator.identity.design_hash
        return (
            f"{Core.of(found).name}, {found.clock_hz / 1e6:g} MHz, "
            f"{'simulated, ' * found.simulated}"
            f"design {found.design_hash} ({'this' if same else 'another'} release's RTL)"
        )

    def link(self) -> str:
        every_value = bytes(range(256)) * 4
        inputs = [every_value[:length] for length in _ECHO_LENGTHS]
        for sent, result in zip(inputs, self._run("echo", inputs), strict=True):
            if result.status != "ok" or result.output != sent:
                raise _WrongError(f"{len(sent)} bytes did not come back as they were sent.")
        return f"{', '.join(map(str, _ECHO_LENGTHS))} bytes came back unchanged"

    def memory(self) -> str:
        found, quiet = self._target.identity, self._progress.quiet()
        code, data = map(self._random.randbytes, (found.code_bytes, found.data_bytes))
        inverse = bytes(range(255, -1, -1))
        for _ in range(2):  # each bit is once a zero and once a one
            filler = Program((Segment(0, code),), (Segment(0, data),), {}, Description(), 0, 0)
            self._target.upload(filler, progress=quiet)
            restore = [protocol.RESTORE, protocol.checksum(Controller.DATA, len(data))]
            if self._target.send(restore, quiet).word() != zlib.crc32(data):
                raise _WrongError("Data memory does not hold what was restored into it.")
            code, data = code.translate(inverse), data.translate(inverse)
        return f"{len(code) // 1024} KB of code and {len(data) // 1024} KB of data hold every bit"

    def timer(self) -> str:
        (result,) = self._run("timer", [b""])
        if len(result.windows) != len(_TIMER_ANSWERS):
            raise _WrongError(
                f"{result.window_count} windows were timed, of {len(_TIMER_ANSWERS)}."
            )
        for window, known in zip(result.windows, _TIMER_ANSWERS, strict=True):
            if window.cycles != known:
                raise _WrongError(f"{window.name} took {window.cycles} cycles, not {known}.")
        return f"{len(_TIMER_ANSWERS)} known answers are exact"

    def trap(self) -> str:
        (result,) = self._run("trap", [b""])
        if result.status != "trap" or not result.error or "0xffffffff" not in result.error.cause:
            raise _WrongError(f"An illegal instruction ended as: {result.error or result.status}.")
        return "an illegal instruction is caught"

    def aes(self) -> str:
        blocks = [self._random.randbytes(16) for _ in range(8)]
        results = self._keep(_Runs(paths.EXPERIMENTS / "aes", {}, blocks))
        if wrong := sum(not result.match for result in results):
            raise _WrongError(f"{wrong} of {len(blocks)} blocks do not match the reference.")
        return f"{len(blocks)} blocks match the reference"

    def parity(self) -> str:
        count = 0
        for runs, results in self._done:
            for pair in zip(results, runs.on(self._simulator, self._progress), strict=True):
                count += 1
                if found := difference(*pair):
                    raise _WrongError(f"{runs.parameters.get('CHECK', 'aes')}: {found}")
        if not count:
            raise _WrongError("No program ran, so there is nothing to compare.")
        return f"{count} runs have the RTL's output and cycles"

    def clock(self) -> str:
        claimed = self._target.identity.clock_hz
        measured = measure_clock_hz(self._target, self._progress.quiet())
        found = f"about {measured / 1e6:.3g} MHz by this computer's clock"
        if abs(measured / claimed - 1) > _CLOCK_TOLERANCE:
            raise _WrongError(
                f"It runs at {found}, not {claimed / 1e6:g}. Cycle counts hold, but no time does."
            )
        return found

    def _run(self, program: str, inputs: Sequence[bytes]) -> list[RunResult]:
        return self._keep(_Runs(_PROGRAMS, {"CHECK": program}, inputs))

    def _keep(self, runs: _Runs) -> list[RunResult]:
        results = runs.on(self._target, self._progress)
        self._done.append((runs, results))
        return results
