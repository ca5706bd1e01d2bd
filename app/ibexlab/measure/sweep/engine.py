"""Running the cells of a sweep, side by side where the target allows it."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import TypeAdapter

from ibexlab.base import cache, files, limits
from ibexlab.base.arguments import require, suggest
from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.options import SwitchOption, check_fields
from ibexlab.base.progress import Progress
from ibexlab.base.run_point import RunPoint
from ibexlab.chip.core import Core
from ibexlab.chip.identity import WrongDesignError
from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.interface import read_value
from ibexlab.experiment.reference import files_besides_sources
from ibexlab.experiment.upstream.manifest import kat_file
from ibexlab.measure import history
from ibexlab.measure.energy import Counters, EnergyCosts, EnergyModel
from ibexlab.measure.options import (
    CycleLimit,
    Fields,
    Input,
    Jobs,
    RandomSource,
    SecureSend,
    Seed,
    TargetName,
)
from ibexlab.measure.parallel import job_count
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.result import Finding
from ibexlab.measure.session import Session
from ibexlab.measure.sweep.cell import VectorCheck, checks_for, measure_cell
from ibexlab.measure.sweep.keeping import keep_sweeps
from ibexlab.measure.sweep.measurement import Measurement
from ibexlab.measure.sweep.plan import Cell, Matrix, Plan, expand
from ibexlab.measure.sweep.result import SweepResult, summarise
from ibexlab.measure.sweep.sweeps import Sweeps
from ibexlab.targets import DEFAULT_TARGET, REFERENCE_TARGET, Target, connect, is_exclusive


@dataclass(frozen=True)
class SweepOptions:
    """What is the same for all cells of a sweep.

    Args:
        target: As for a Session.
        input: The timed value of the primary field, in place of its example.
        fields: The timed values of other fields, by name.
        seed: As for a Session.
        max_cycles: As for a Session.
        rng: As for a Session.
        secure_send: As for a Session.
        jobs: Cells at a time on the simulator; by default one a processor.
        resume: Whether to take the cells that a stopped sweep saved, where nothing has changed.
        energy: Costs in fJ for the estimate of energy, by name: read, write, cycle or flip.
    """

    target: TargetName = DEFAULT_TARGET
    input: Input = None
    fields: Fields = field(default_factory=dict)
    seed: Seed = 0
    max_cycles: CycleLimit = None
    rng: RandomSource = "seeded"
    secure_send: SecureSend = False
    jobs: Jobs = None
    resume: Annotated[
        bool, SwitchOption("Use the cells that a stopped sweep saved.", opposite="--restart")
    ] = True
    energy: EnergyCosts = None

    def __post_init__(self) -> None:
        check_fields(self)
        require("target", self.target, str | Target, "its name, such as 'sim', or a Target")
        EnergyModel.of(self.energy)


def sweep_together(
    experiments: Sequence[Experiment],
    plans_of: Callable[[Experiment], Sequence[Plan]],
    options: SweepOptions,
    progress: Progress,
    on_update: Callable[[Sweeps], None] | None = None,
    files_read: set[Path] | None = None,
) -> Sweeps:
    """One result for each plan of each experiment. A mistake in any is found before the first runs.

    When the work is cancelled, the cells that are done are returned. After an error, they are kept
    in the library all the same. `on_update` gets the results so far each time a cell finishes, and
    `files_read` what they were built from.
    """
    planned = [(experiment, plans_of(experiment)) for experiment in experiments]
    sweeps = [_Sweep(each, plan, options) for each, plans in planned for plan in plans]
    read, started = set() if files_read is None else files_read, time.time()

    def finished(error: Exception | None = None) -> Sweeps:
        results = Sweeps(sweep.result(edited_since=started) for sweep in sweeps)
        read.update(*(sweep.files_read for sweep in sweeps))
        keep_sweeps(progress, results, planned, options, read, error)
        return results

    try:
        _measure_all(sweeps, options, progress, on_update)
    except Exception as error:
        finished(error)
        raise
    return finished()


class _Sweep:
    """One plan, while its cells are measured."""

    def __init__(self, experiment: Experiment, plan: Plan, options: SweepOptions) -> None:
        self.experiment, self.matrix = experiment, expand(experiment, plan)
        _check_plan(experiment, self.matrix, options)
        self.measured: dict[tuple[str, ...], Measurement] = {}
        self.files_read: set[Path] = set()
        shared = {name: getattr(options, name) for name in ("seed", "max_cycles", "rng")}
        seed = run_seed(options.seed, 0)
        self._first_run = RunPoint({}, seed, experiment=experiment.path, options=shared)

    def result(self, edited_since: float | None = None) -> SweepResult:
        """Each cell builds the sources as they are when it starts, so edits earn a warning."""
        found = summarise(self.experiment.manifest, self.matrix, self.measured, self._first_run)
        if edited_since is None:
            return found
        edits = (
            f"{file.name} was changed during the sweep, so its cells may be of different versions. "
            "Run it again."
            for file in sorted(self.files_read)
            # Not later than now: a file server's clock may be ahead.
            if not file.exists() or edited_since < file.stat().st_ctime <= time.time()
        )
        return replace(found, warnings=(*edits, *found.warnings))


def _measure_all(
    sweeps: Sequence[_Sweep],
    options: SweepOptions,
    progress: Progress,
    on_update: Callable[[Sweeps], None] | None,
) -> None:
    cells = [(sweep, cell) for sweep in sweeps for cell in sweep.matrix.cells]
    progress.step("Sweeping", done := 0, len(cells))
    with contextlib.closing(_Workers(options, progress)) as workers:
        for future in as_completed([workers.pool.submit(workers.measure, *each) for each in cells]):
            with contextlib.suppress(CancelledError):
                future.result()
                progress.step("Sweeping", done := done + 1, len(cells))
                if on_update:
                    on_update(Sweeps(sweep.result() for sweep in sweeps))
        if done == len(cells):
            workers.forget_saved()


def _check_plan(experiment: Experiment, matrix: Matrix, options: SweepOptions) -> None:
    """Refuse at once what would be wrong in every cell."""
    interfaces, mistakes = [], []
    choices = {(tuple(cell.parameters.items()), cell.flags, cell.core) for cell in matrix.cells}
    for parameters, flags, core in sorted(choices):
        try:
            interfaces.append(experiment.configure(dict(parameters), flags, core).interface)
        except InputError as error:
            mistakes.append(error)
    if not interfaces:
        raise mistakes[0]
    given = options.input is not None or any(
        i.primary in (options.fields or {}) for i in interfaces
    )
    if matrix.plan.lengths and given:
        raise InputError("The sweep sets the input's length, so it cannot take a given input.")
    window, names = matrix.plan.window, [name for each in interfaces for name in each.windows]
    if window is not None and names and window not in names and not window.isdecimal():
        raise InputError(f"There is no window called {window!r}.", suggest(window, names))


class _Workers:
    """Threads, each with its own simulator; a board has a single thread."""

    def __init__(self, options: SweepOptions, progress: Progress) -> None:
        self._options = options
        self._progress = progress.quiet()
        # Read once: a mistake is then one error, and an edit cannot fall between two cells.
        self._input = None if options.input is None else read_value(options.input, "The input")
        self._fields = {
            name: read_value(data, f"The field {name}")
            for name, data in (options.fields or {}).items()
        }
        self.pool = ThreadPoolExecutor(job_count(options.jobs, options.target))
        self._targets: dict[tuple[int, str, Core | None], Target] = {}
        self._saved: list[str] = []
        self._first_complaint = threading.Lock()

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
        for target in self._targets.values():
            target.close()

    def forget_saved(self) -> None:
        with self._without_history_if_need_be():
            history.forget_cells(self._saved)

    def measure(self, sweep: _Sweep, cell: Cell) -> None:
        """Adds the cell to its sweep at once, so that an error in another cannot lose it."""
        sweep.measured[cell.key] = self._measurement(sweep, cell)

    def _measurement(self, sweep: _Sweep, cell: Cell) -> Measurement:
        self._progress.check()
        target = self._target_for(sweep.experiment.core(cell.core), self._options.target)
        try:
            session = self._session(sweep.experiment, cell, target)
            sweep.files_read.update(session.program.dependencies)
            try:
                target.require(session.core, self._progress)
            except WrongDesignError as error:  # the board may well suit the other cells
                return Measurement("error", Finding.of(error).to_json())
            found = self._measure_or_recall(session, sweep, cell)
        except InputError as error:  # the cell's own fault, which does not stop the others
            return Measurement("error", Finding.of(error).to_json())
        return self._with_area(self._with_energy(found), session.core, set(sweep.matrix.plan.shown))

    def _with_energy(self, found: Measurement) -> Measurement:
        """Added afterwards, so that a saved cell serves whatever the costs are."""
        if found.counters is None:
            return found
        model = EnergyModel.of(self._options.energy)
        energy = model.estimate(Counters.from_json(found.counters))
        return replace(found, energy_nj=energy._asdict(), energy_model=model.to_json())

    def _with_area(self, found: Measurement, core: Core, columns: set[str]) -> Measurement:
        """A synthesis takes a minute, so only those are run that a column needs."""
        from ibexlab.gateware.area import area_of, gate_equivalents  # slow to import

        if columns & {"luts", "flip-flops"}:
            area = area_of(core, self._progress)
            found = replace(found, luts=area.luts, flip_flops=area.flip_flops)
        if columns & {"area", "added-area"}:
            gates = gate_equivalents(core, self._progress)
            found = replace(found, gate_equivalents=gates)
            if "added-area" in columns:
                plain = gate_equivalents(Core(), self._progress)
                found = replace(found, added_gate_equivalents=gates - plain)
        return found

    def _session(self, experiment: Experiment, cell: Cell, target: Target) -> Session:
        options = self._options
        return Session(
            experiment,
            parameters=cell.parameters,
            flags=cell.flags,
            compiler=cell.compiler,
            core=cell.core,
            target=target,
            seed=options.seed,
            max_cycles=options.max_cycles,
            rng=options.rng,
            secure_send=options.secure_send,
            keep_history=False,  # or a cell's flags would pass for the previous build
            progress=self._progress,
        )

    def _target_for(self, core: Core, given: str | Target) -> Target:
        if is_exclusive(given) and isinstance(given, Target):
            return given
        address = given if isinstance(given, str) else given.address
        key = (threading.get_ident(), address, None if is_exclusive(given) else core)
        if key not in self._targets:
            self._targets[key] = connect(address, core=core, progress=self._progress)
        return self._targets[key]

    def _measure_or_recall(self, session: Session, sweep: _Sweep, cell: Cell) -> Measurement:
        interface, configuration = session.program.interface, session.configuration
        plan = sweep.matrix.plan
        given = interface.checked(self._fields, self._input)
        inputs = InputMaker(configuration, interface, session.options.seed).typical(
            cell.length, given
        )
        window = plan.window or configuration.settings.main_window
        file = plan.vectors or kat_file(sweep.experiment.manifest, configuration.parameters)
        vectors = VectorCheck(Path(file), given) if file else None
        # The reference's own answers are in the key, so it does not matter which files it reads.
        checks = checks_for(session, inputs)
        sweep.files_read.update(files_besides_sources(configuration))
        key = cache.digest(
            [
                repr((cell.key, window, session.options, session.runner().provenance)),
                repr((inputs, list(given), checks, session.program.warnings)),
                configuration.settings.model_dump_json(),
                str(file),
                files.read_bytes(vectors.file, limits.VECTOR_FILE.most) if vectors else b"",
            ]
        )
        if vectors and vectors.file.is_file():
            sweep.files_read.add(vectors.file.absolute())
        self._saved.append(key)
        # A saved cell that is damaged is measured again, as is one of the first release.
        with self._without_history_if_need_be(), contextlib.suppress(ValueError, TypeError):
            if self._options.resume and "counters" in (saved := history.saved_cell(key) or {}):
                return TypeAdapter(Measurement).validate_python(saved)
        rtl = None
        if session.target.needs_confirming:
            rtl = self._target_for(session.core, REFERENCE_TARGET)
        measurement = measure_cell(session, inputs, checks, window, rtl, vectors)
        measurement = replace(measurement, given=list(given))
        with self._without_history_if_need_be():
            history.save_cell(key, asdict(measurement))
        return measurement

    @contextlib.contextmanager
    def _without_history_if_need_be(self) -> Iterator[None]:
        try:
            yield
        except history.HistoryError as error:
            if self._first_complaint.acquire(blocking=False):
                self._progress.note(f"{error.cause} This sweep cannot be resumed.")
