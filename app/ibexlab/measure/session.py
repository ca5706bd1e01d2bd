"""An experiment on a target: the one way in which GUI, command line and API run anything."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ibexlab.arguments import by_name, file_or_none, or_default, require, several
from ibexlab.chip.core import Core
from ibexlab.errors import CancelledError, InputError
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.hexdata import Data, read_data
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.parameters import Choices
from ibexlab.experiment.reference import Reference, load_python_reference
from ibexlab.measure import chunks, history
from ibexlab.measure.compare import REFERENCE, compare
from ibexlab.measure.result import RunResult
from ibexlab.measure.runner import DEFAULT_MAX_CYCLES, Runner, RunOptions
from ibexlab.progress import Progress
from ibexlab.targets import SIMULATOR, Target, connect
from ibexlab.toolchain import host
from ibexlab.toolchain.build import build
from ibexlab.toolchain.code_map import CodeMap
from ibexlab.toolchain.program import Program


class Session:
    """Builds, connects and uploads when a run first needs it.

    A session keeps the program that it built: after an edit, call `build` again or open a new
    one. A `target` given by name is closed with the session; a Target object stays open.
    With `program`, nothing is built, and the experiment gives only its reference and generator.
    """

    def __init__(
        self,
        experiment: str | os.PathLike[str] | Experiment,
        *,
        parameters: Choices | None = None,
        flags: str | Sequence[str] = (),
        core: str | Core = "ibex",
        target: str | Target = SIMULATOR,
        seed: int = 0,
        max_cycles: int | None = None,
        rng: str = "seeded",
        secure_send: bool = False,
        waves: str | os.PathLike[str] | None = None,
        keep_history: bool = True,
        program: Program | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.given_flags: tuple[str, ...] = several("flags", flags, str)
        self.configuration = open_experiment(experiment).configure(
            by_name("parameters", parameters), self.given_flags, core
        )
        self.progress = or_default("progress", progress, Progress)
        if max_cycles is None:
            max_cycles = self.configuration.settings.max_cycles or DEFAULT_MAX_CYCLES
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
        self._program = build(self.configuration, self.configuration.core, self.progress)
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
            self._code_map = CodeMap.of(self.program, self.configuration, self.core, self.progress)
        return self._code_map

    def on_simulator(self, waves: Path | None = None) -> Session:
        """The same program and options on a simulator of its own, for another thread, say."""
        _ = self.program, self.reference  # so that both sessions have the same
        twin = copy.copy(self)
        twin._address, twin._target, twin._waves = SIMULATOR, None, waves
        return twin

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

    def run(
        self,
        input: Data | None = None,
        *,
        fields: Mapping[str, Data] | None = None,
        expect: Data | None = None,
        chunk: int | None = None,
    ) -> RunResult:
        """Run once, and compare with `expect` or else with the experiment's reference.

        `input` sets the primary field; a field that is not given takes its example. With `chunk`,
        the input is cut into independent runs of that many bytes. A run that is cancelled while
        the program is running gives the status "stopped" and says where it was.
        """
        expected = None if expect is None else read_data(expect, "The expected output")
        if chunk is None:
            inputs = self.program.interface.complete(input, fields)
            result = self.check(next(self.runner().run([inputs], self.progress)))
        else:
            pieces = chunks.cut(self.program.interface, input, fields, chunk)
            result = chunks.join(self._results(pieces.inputs), pieces.count, self.progress)
        if result.status == "stopped":
            return result
        if expected is not None:
            result = compare(result, expected, "the expected output")
        if self._keep_history:
            result = history.remember(result, self.configuration, self.program, self.progress)
        return result

    def run_batch(self, inputs: Iterable[Data | Mapping[str, Data]]) -> Iterator[RunResult]:
        """Run many inputs, each the primary field's value or a mapping of fields.

        Results come in order, each checked against the reference. Memory stays flat.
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
