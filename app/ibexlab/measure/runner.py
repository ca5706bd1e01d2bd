"""From inputs to commands for the controller, and from its answers to results."""

from __future__ import annotations

import contextlib
import itertools
import struct
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ibexlab.base.errors import CancelledError
from ibexlab.base.progress import Progress
from ibexlab.chip import memory_map, protocol
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Ending, Option, Runtime
from ibexlab.chip.protocol import Operation, RunRecord
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Field, Inputs
from ibexlab.measure import convention, faults, leftovers
from ibexlab.measure.block import Block
from ibexlab.measure.commands import TO_CONTROLLER, Commands, Lengths
from ibexlab.measure.faults import RuntimeWords
from ibexlab.measure.frames import Frames, RunAnswers
from ibexlab.measure.guards import Guards
from ibexlab.measure.options import DEFAULT_MAX_CYCLES
from ibexlab.measure.provenance import Provenance, run_seed
from ibexlab.measure.result import Finding, RunResult, Status, Window
from ibexlab.targets import Target
from ibexlab.toolchain.program import Program
from ibexlab.version import VERSION

_SECONDS_PER_GROUP = 0.1
_LARGEST_GROUP = 1024
_LOG_CUT_MARK = "\n[log cut: {} more bytes did not fit; log_bytes in experiment.toml gives more]\n"
_RUNTIME_WORDS = struct.Struct(f"<{Runtime.BYTES // 4}I")


@dataclass(frozen=True)
class RunOptions:
    seed: int = 0
    max_cycles: int = DEFAULT_MAX_CYCLES
    rng: str = "seeded"
    """What proact_random() gives: words that follow from the seed, or zero."""
    pin_window: int = 0
    """The window that the trigger pin follows, counted from 1; 0 means all."""

    def seed_of(self, given: str | int | None) -> int:
        """That of a single run: the `run_seed` that is given, or else a first run's."""
        if given is None:
            return run_seed(self.seed, 0)
        return int(given, 16) if isinstance(given, str) else given


class Runner:
    """Runs one program on one target."""

    def __init__(
        self,
        configuration: Configuration,
        program: Program,
        core: Core,
        target: Target,
        options: RunOptions,
    ) -> None:
        self._program = program
        self._interface = program.interface
        self._target = target
        self._options = options
        description = program.description
        # What a prebuilt program was given, or a response file holds, shows only among all flags.
        unlisted = configuration.experiment.prebuilt or any("@" in f for f in configuration.flags)
        self.provenance = Provenance(
            experiment=configuration.experiment.name,
            parameters=description.parameters,
            source_hash=description.source_hash,
            image_hash=program.image_hash,
            compiler=description.compiler,
            c_library=description.c_library,
            flags=description.flags,
            core=core.name,
            design_hash=target.identity.design_hash,
            target=target.address,
            simulated=target.simulated,
            simulator=target.simulator,
            engine=target.engine,
            clock_hz=target.identity.clock_hz,
            seed=options.seed,
            rng=options.rng,
            version=VERSION,
            own_flags=None if unlisted else configuration.flags,
        )
        self._option_word = options.pin_window | Option.ZERO_RANDOM.value * (options.rng == "zero")
        if program.stack_bottom == memory_map.Target.HIGH_DATA:
            self._option_word |= Option.HIGH_STACK.value
        self._guards = Guards(self._interface)
        self._breaches: tuple[Finding, ...] = ()
        self._minded: tuple[Field, ...] = ()
        self._commands = self._plan_commands()
        self._build_warnings = tuple(
            Finding(str(warning), file=warning.file, line=warning.line)
            for warning in program.warnings
        )

    def minding_leftovers(self) -> Runner:
        """Have each run warn of stray data in its outputs, which takes reading them twice."""
        self._minded = self._interface.outputs
        self._commands = self._plan_commands()
        return self

    def run(self, inputs: Iterable[Inputs], progress: Progress) -> Iterator[RunResult]:
        """Results in order. After a cancellation the last has the status "stopped"."""
        numbered = enumerate(inputs)
        size = 1
        while group := list(itertools.islice(numbered, size)):
            progress.step("Running")
            started = time.monotonic()
            block = self.run_block([row[0] for row in group], [row[1] for row in group], progress)
            # Large groups save round trips; short ones keep results and progress flowing.
            took = max(time.monotonic() - started, 1e-6)
            size = max(1, min(int(size * _SECONDS_PER_GROUP / took), 8 * size, _LARGEST_GROUP))
            yield from block.results()
            if block.stopped:
                yield block.stopped
            if len(block) + bool(block.stopped) < len(group):
                raise CancelledError

    def run_block(
        self, indices: Sequence[int], inputs: Sequence[Inputs], progress: Progress
    ) -> Block:
        """Run all `inputs` in one go, with the seeds of `indices`. `progress` can cut it short."""
        progress.check()
        seed_of = {index: run_seed(self._options.seed, index) for index in set(indices)}
        return self._run_seeded([seed_of[index] for index in indices], inputs, progress)

    def run_one(self, inputs: Inputs, seed: str | int | None, progress: Progress) -> RunResult:
        """A single run, with the option `run_seed`."""
        progress.check()
        progress.step("Running")
        return self.run_seeded(inputs, self._options.seed_of(seed), progress)

    def run_seeded(self, inputs: Inputs, seed: int, progress: Progress) -> RunResult:
        """Repeat the run whose `run_seed` was `seed`."""
        block = self._run_seeded([seed], [inputs], progress)
        if result := next(iter(block.results()), block.stopped):
            return result
        raise CancelledError

    def commands_of(self, inputs: Inputs, seed: int) -> Iterator[Operation]:
        """Those of one run, for a replay."""
        lengths = tuple(len(inputs[field.name]) for field in self._interface.inputs)
        return self._commands.of_runs([inputs], [lengths], [seed], self._target.packet_bytes)

    def _run_seeded(self, seeds: list[int], inputs: Sequence[Inputs], progress: Progress) -> Block:
        sizes = ([len(row[field.name]) for row in inputs] for field in self._interface.inputs)
        lengths = list(zip(*sizes, strict=True)) or [()] * len(inputs)
        commands = self._commands.of_runs(inputs, lengths, seeds, self._target.packet_bytes)
        answers = self._target.run(self._program, commands, progress)
        self._breaches = convention.warnings(self._program.elf, self._target.take_breaches())
        block = Block(tuple(field.name for field in self._interface.outputs))
        with contextlib.suppress(EOFError):
            self._fill(block, answers.content, zip(inputs, lengths, seeds, strict=True))
        block.inputs, block.seeds = list(inputs[: len(block)]), seeds[: len(block)]
        block.complete = len(block) == len(inputs)
        return block

    def _fill(
        self, block: Block, content: bytes, rows: Iterable[tuple[Inputs, Lengths, int]]
    ) -> None:
        """Add each run to `block`, and interpret only those whose frame is new."""
        known: dict[Lengths, Frames] = defaultdict(Frames)
        position = 0
        for inputs, lengths, seed in rows:
            if found := known[lengths].find(content, position):
                kind, outputs, position = found
            else:
                answers = RunAnswers(content, position)
                result = self._result(answers, seed, inputs)
                if result.status == "stopped":
                    block.stopped = result
                    return
                kind, outputs = len(block.examples), tuple(result.fields.values())
                block.examples.append(result)
                # What a program leaves in its outputs when it rejects an input may earn a warning.
                if layout := answers.layout(outputs_matter=result.exit_code != 0):
                    known[lengths].add(layout, content, position, kind)
                position = answers.position
            block.kinds.append(kind)
            block.outputs.append(outputs)

    def _plan_reads(self) -> Iterator[Operation]:
        runtime = memory_map.Target.RUNTIME + TO_CONTROLLER
        yield from protocol.read(runtime, Runtime.BYTES)
        log = self._interface.log
        yield from protocol.read_counted(
            log.address + TO_CONTROLLER, log.size, runtime + Runtime.LOG_LENGTH
        )
        for field in self._interface.outputs:
            address = field.address + TO_CONTROLLER
            if field.length_address is None:
                yield from protocol.read(address, field.max_size)
            else:
                count_address = field.length_address + TO_CONTROLLER
                yield from protocol.read_counted(address, field.max_size, count_address)
        for address, size in self._guards.ranges:
            yield from protocol.read(address + TO_CONTROLLER, size)

    def _plan_commands(self) -> Commands:
        run = protocol.run(0, self._options.max_cycles, self._option_word)
        reads = [*self._plan_reads(), *leftovers.reads(self._minded, TO_CONTROLLER)]
        return Commands(self._interface, self._guards.canaries, run, reads)

    def _result(self, answers: RunAnswers, seed: int, inputs: Inputs) -> RunResult:
        record = answers.record()
        words, log, overrun = RuntimeWords(), "", None
        fields: dict[str, bytes] = {}
        stray: list[Finding] = []
        exit_code = _signed(record.value) if record.ending == Ending.EXIT else None
        if record.ending != Ending.HALTED:
            words = RuntimeWords(*_RUNTIME_WORDS.unpack(answers.take(_RUNTIME_WORDS.size)))
            log = _log_text(*answers.counted(self._interface.log.size))
            if self._interface.log.address != memory_map.Target.LOG:
                words = words._replace(log_length=0)  # the chip's own buffer has to stay empty
            fields, overrun = self._output_fields(answers)
            ended_well = record.ending == Ending.EXIT and not record.value
            if not ended_well:  # a program that rejects its input may leave a length at -1
                overrun = None
            placed = dict(self._commands.placed(inputs))
            if broken := self._guards.overrun(answers, placed, words, ended_well):
                # What lies beyond is the run-time's, and would be read as a log or a full heap.
                overrun, words, log = broken, words._replace(heap_refused=0), ""
            stray += leftovers.warnings(self._minded, answers, fields, exit_code)

        status, error = self._outcome(record, words, log, overrun)
        not_measured = _why_not_measured(record)
        top = self._program.stack_top
        return RunResult(
            status=status,
            exit_code=exit_code,
            inputs=inputs,
            fields=fields,
            log=log,
            cycles=None if not_measured else record.window_sum,
            not_measured=not_measured,
            windows=tuple(
                Window(self._interface.window_name(index), cycles)
                for index, cycles in enumerate(record.windows)
            ),
            window_count=record.window_count,
            elapsed_cycles=record.elapsed,
            stack_bytes=None if top is None else max(0, top - record.lowest_sp),
            misaligned=record.misaligned,
            run_seed=seed,
            provenance=self.provenance,
            error=error,
            disturbed=record.disturbed,
            warnings=(
                *([overrun] if overrun and overrun is not error else ()),
                *stray,
                *self._build_warnings,
                *self._breaches,
                *faults.warnings(self._program, record, words),
            ),
            overran=overrun is not None,
        )

    def _output_fields(self, answers: RunAnswers) -> tuple[dict[str, bytes], Finding | None]:
        fields, overrun = {}, None
        for field in self._interface.outputs:
            length, fields[field.name] = answers.output(field)
            if length > field.max_size:
                overrun = Finding(
                    f"The length of the field {field.name} is {length} bytes, but it holds "
                    f"{field.max_size}.",
                    "Set a smaller length, or declare a larger output in experiment.toml.",
                )
        return fields, overrun

    def _outcome(
        self, record: RunRecord, words: RuntimeWords, log: str, overrun: Finding | None
    ) -> tuple[Status, Finding | None]:
        if record.ending == Ending.TRAP:
            return "trap", faults.trap(self._program, record, words)
        if record.ending == Ending.LIMIT:
            return "timeout", faults.timeout(self._program, record)
        if record.ending == Ending.HALTED:
            return "stopped", faults.stop(self._program, record)
        if overrun:
            return "failed", overrun
        if record.value:
            return "failed", faults.failure(self._program, _signed(record.value), words, log)
        return "ok", None


def _signed(word: int) -> int:
    return word - (word >> 31 << 32)


def _log_text(length: int, content: bytes) -> str:
    text = content.decode(errors="replace")
    return text + _LOG_CUT_MARK.format(length - len(content)) if length > len(content) else text


def _why_not_measured(record: RunRecord) -> str | None:
    if record.ending != Ending.EXIT:
        return "the program did not reach its end"
    if record.window_open:
        return f"window {record.window_count + 1} was left open: Trigger(0) is missing"
    if not record.window_count:
        return "the program opened no window: put Trigger(1) and Trigger(0) around what to time"
    return None
