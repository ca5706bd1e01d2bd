"""An experiment on a target: the one way in which GUI, command line and API run anything."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ibexlab.base.arguments import file_or_none, or_default, require
from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.options import FileOption, IntegerOption, ObjectOption, checked
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.experiment.experiment import Configuration, Experiment, open_experiment
from ibexlab.experiment.generate import completed
from ibexlab.experiment.hexdata import Data, read_data
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.reference import Reference, load_python_reference
from ibexlab.experiment.upstream.manifest import self_check_caveat
from ibexlab.measure import chunks, history
from ibexlab.measure.compare import REFERENCE, compare
from ibexlab.measure.options import (
    DEFAULT_MAX_CYCLES,
    AnyPath,
    CompilerName,
    CoreName,
    CycleLimit,
    Fields,
    Flags,
    Input,
    ParameterChoices,
    RandomSource,
    RunSeed,
    SecureSend,
    Seed,
    TargetName,
)
from ibexlab.measure.result import Finding, RunResult
from ibexlab.measure.runner import Runner, RunOptions
from ibexlab.targets import DEFAULT_TARGET, Target, connect, observer_of
from ibexlab.toolchain import host
from ibexlab.toolchain.build import build
from ibexlab.toolchain.program import Program

if TYPE_CHECKING:
    from ibexlab.measure.replay import Replayer
    from ibexlab.toolchain.code_map import CodeMap


def _with_compiler(configuration: Configuration, compiler: AnyPath) -> Configuration:
    require("compiler", compiler, str | os.PathLike, "'gcc', 'clang' or a path")
    if configuration.experiment.prebuilt:
        raise InputError(
            f"{configuration.experiment.name} is already built, so it needs no compiler.",
            "Leave it out, or open its sources.",
        )
    name = compiler if isinstance(compiler, str) else str(Path(compiler).absolute())
    settings = configuration.settings.model_copy(update={"compiler": name})
    return replace(configuration, settings=settings)


class Session:
    """An experiment on a target. It builds, connects and uploads when a run first needs that.

    A session keeps the program that it built: after an edit, call `build` again or open a new one.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        parameters: A value for each parameter that is not to have its default.
        flags: Compiler flags, which follow the manifest's.
        compiler: "gcc", "clang" or the path of either. By default the manifest's, or "gcc".
        core: "ibex", with options such as "+zkn". Extensions that the experiment needs are added.
        target: An address as for `connect`, which is closed with the session; or a connected
            Target, which stays open.
        seed: From which the chip's random source, and all random inputs, follow.
        max_cycles: After which a run ends as a timeout. By default the manifest's, or 100 million.
        rng: "seeded", or "zero" to have proact_random() give zeros.
        secure_send: Whether to read the program back after uploading it.
        waves: A .vcd or .fst file in which to record the first run.
        keep_history: Whether `run` adds its result to the history.
        program: One that is built already. The experiment then gives only its reference and its
            generator.
        progress: Gets the steps and notes of long work, and can cancel it.
    """

    @checked
    def __init__(
        self,
        experiment: AnyPath | Experiment,
        *,
        parameters: ParameterChoices = None,
        flags: Flags = (),
        compiler: CompilerName = None,
        core: CoreName = "ibex",
        target: TargetName = DEFAULT_TARGET,
        seed: Seed = 0,
        max_cycles: CycleLimit = None,
        rng: RandomSource = "seeded",
        secure_send: SecureSend = False,
        waves: Annotated[AnyPath | None, FileOption("Record the run as .vcd or .fst.")] = None,
        keep_history: bool = True,
        program: Program | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.given_flags = tuple(flags)
        self.configuration = open_experiment(experiment).configure(parameters, flags, core)
        if compiler is not None:
            self.configuration = _with_compiler(self.configuration, compiler)
        self.progress = or_default("progress", progress, Progress)
        max_cycles = max_cycles or self.configuration.settings.max_cycles or DEFAULT_MAX_CYCLES
        self.options = RunOptions(seed, max_cycles, rng)
        self.secure_send = secure_send
        self._waves = file_or_none("waves", waves)
        self._keep_history = keep_history
        require("target", target, str | Target, "its name, such as 'sim', or a Target")
        self._address = target if isinstance(target, str) else None
        self._target = None if isinstance(target, str) else target
        self._program = program
        self._reference: Reference | None = None
        self._code_map: CodeMap | None = None

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._address is not None and self._target is not None:
            self._target.close()
            self._target = None

    def build(self) -> Program:
        """Compile the sources as they are now; what has not changed comes from the cache."""
        self._program = build(self.configuration, self.progress)
        self._reference = self._code_map = None
        return self._program

    @property
    def program(self) -> Program:
        return self._program or self.build()

    @property
    def core(self) -> Core:
        """The chosen core, with all that the program needs."""
        if not self.configuration.experiment.prebuilt:
            return self.configuration.core
        return self.configuration.core.plus(self.program.description.core.split("+")[1:])

    @property
    def target(self) -> Target:
        if self._target is None:
            assert self._address is not None
            self._target = connect(
                self._address, core=self.core, waves=self._waves, progress=self.progress
            )
        return self._target

    @property
    def reference(self) -> Reference | None:
        """The experiment's reference, if it has one. Loading it runs the experiment's Python."""
        named = self.configuration.settings.reference
        if self._reference is None and named is not None:
            if named.partition(":")[0] == host.KEYWORD:
                self._reference = host.build_reference(self.configuration, self.progress)
            else:
                self._reference = load_python_reference(self.configuration)
        return self._reference

    @property
    def code_map(self) -> CodeMap:
        if self._code_map is None:
            from ibexlab.toolchain.code_map import CodeMap  # which a plain run does without

            self._code_map = CodeMap.of(self.program, self.configuration, self.core, self.progress)
        return self._code_map

    def on_simulator(self, waves: Path | None = None) -> Session:
        """The same program and options on a simulator of its own, for another thread, say.

        Args:
            waves: A .vcd or .fst file in which to record its first run.
        """
        twin = self.on(observer_of(self._address or self.target))
        twin._waves = waves
        return twin

    def on(self, target: str | Target) -> Session:
        """The same program and options on another `target`."""
        _ = self.program, self.reference  # so that both sessions have the same
        twin = copy.copy(self)
        twin._address, twin._target = (target, None) if isinstance(target, str) else (None, target)
        twin._waves = None
        return twin

    def replayer(self) -> Replayer:
        """A model of its own, on which any run of this program can be made again and examined."""
        from ibexlab.measure.replay import Replayer

        return Replayer(self.configuration, self.program, self.core, self.options, self.progress)

    def reconnect(self) -> None:
        """Open the connection anew, after it was lost."""
        self.target.reopen(self.progress)

    def upload(self) -> None:
        """Load the program into the chip, even if it is there already."""
        program = self.program
        self.target.require(self.core, self.progress)
        self.target.upload(program, secure=self.secure_send, progress=self.progress)

    def runner(self) -> Runner:
        """Do the steps that are due, and return what runs inputs without checking them."""
        if not self.holds_program():
            self.upload()
        return Runner(self.configuration, self.program, self.core, self.target, self.options)

    def holds_program(self) -> bool:
        program = self.program  # a mistake in the source should not wait for a connection
        return self.target.suits(self.core) and self.target.holds(program, self.secure_send)

    @checked
    def run(
        self,
        input: Input = None,
        *,
        fields: Fields = None,
        expect: Annotated[
            Data | None,
            ObjectOption("Compare the output with this.", label="Expected", metavar="DATA"),
        ] = None,
        chunk: Annotated[
            int | None,
            IntegerOption(
                "Cut the input into independent runs of this size.",
                metavar="BYTES",
                empty="one run",
            ),
        ] = None,
        run_seed: RunSeed = None,
    ) -> RunResult:
        """Run once, and compare the output with `expect` or else with the reference.

        A run that is cancelled gives the status "stopped", and says where it was.

        Args:
            input: The value of the primary field: bytes, hex text or a Path.
            fields: The values of other fields, by name. A field without one takes its example.
            expect: The output to demand.
            chunk: Cut `input` into independent runs of this many bytes, and join their outputs.
            run_seed: That of the run to repeat, such as a failure of `verify`.
        """
        expected = None if expect is None else read_data(expect, "The expected output")
        if chunk is None:
            inputs = self.inputs(input, fields)
            result = self.check(self.runner().run_one(inputs, run_seed, self.progress))
            telling = None
        elif run_seed is not None:
            raise InputError("Each chunk has a run seed of its own.", "Leave out --run-seed.")
        else:
            pieces = chunks.cut(self.program.interface, input, fields, chunk)
            result, telling = chunks.join(self._results(pieces.inputs), pieces.count, self.progress)
        if result.status == "stopped":
            return result
        chosen = self.configuration
        caveat = self_check_caveat(chosen.experiment.manifest, chosen.settings.reference)
        if expected is not None:
            result = compare(result, expected, "the expected output")
        elif result.match and caveat:
            result = replace(result, warnings=(*result.warnings, Finding(*caveat)))
        if self._keep_history:
            result = history.remember(result, self.configuration, self.program, self.progress)
        if telling is None:
            return self.explain(result)
        return telling.explaining(result, self.explain(telling.result))

    def explain(self, result: RunResult) -> RunResult:
        """`result` with its notes, the first wrong one, and the call stack of a trap or timeout.

        `run` does this itself. It makes the run again on the model, if there is anything to read.

        Args:
            result: Of one run of this session's program, such as one of `run_batch`.
        """
        if result.status == "stopped" or not (self.program.has_marks or result.broke_off):
            return result
        if result.runs > 1 or result.provenance.image_hash != self.program.image_hash:
            raise InputError("This is not a single run of the session's program.", "Run it again.")
        from ibexlab.measure.explain import explain  # which a plain run does without

        return replace(result, explanation=explain(self, result))

    def inputs(self, input: Input = None, fields: Fields = None) -> Inputs:
        """`input` and `fields`, and for each other field its example, or the generator's value."""
        interface = self.program.interface
        given = interface.checked(fields, input)
        return completed(self.configuration, interface, self.options.seed, given)

    def run_batch(self, inputs: Iterable[Data | Mapping[str, Data]]) -> Iterator[RunResult]:
        """Run many inputs. Results come in order, checked against the reference, in flat memory.

        Args:
            inputs: For each run, the value of the primary field, or a dict of fields.
        """
        if isinstance(inputs, bytes | str | Mapping) or not isinstance(inputs, Iterable):
            raise InputError("A batch is a list of inputs.", "For a single one, use run().")
        complete = self.program.interface.complete
        rows = (
            complete(fields=row) if isinstance(row, Mapping) else complete(row) for row in inputs
        )
        for result in self._results(rows):
            if result.status == "stopped":
                raise CancelledError
            yield result

    def check(self, result: RunResult) -> RunResult:
        """`result` with the reference's verdict, where there is a reference."""
        if self.reference is None or result.status == "stopped":
            return result
        return compare(result, self.reference(result.inputs, result.run_seed), REFERENCE)

    def _results(self, inputs: Iterable[Inputs]) -> Iterator[RunResult]:
        return map(self.check, self.runner().run(inputs, self.progress.quiet()))
