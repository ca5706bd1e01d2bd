"""Running the cells of a sweep, side by side where the target allows it."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import TypeAdapter, ValidationError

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
from ibexlab.experiment.reference import python_files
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
from ibexlab.measure.sweep.result import summarise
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


def run_sweeps(
    experiment: Experiment,
    plans: Sequence[Plan],
    options: SweepOptions,
    progress: Progress,
    on_update: Callable[[Sweeps], None] | None = None,
    files_read: set[Path] | None = None,
) -> Sweeps:
    """One result a plan. When the work is cancelled, the cells that are done are returned.

    `on_update` gets the results so far each time a cell finishes, and `files_read` what they
    were built from.
    """
    matrices = [expand(experiment, plan) for plan in plans]
    for matrix in matrices:
        _check_plan(experiment, matrix, options)
    measured: list[dict[tuple[str, ...], Measurement]] = [{} for _ in matrices]
    shared = {name: getattr(options, name) for name in ("seed", "max_cycles", "rng")}
    first_run = RunPoint({}, run_seed(options.seed, 0), experiment=experiment.path, options=shared)

    def results() -> Sweeps:
        pairs = zip(matrices, measured, strict=True)
        return Sweeps(summarise(experiment.manifest, *pair, first_run) for pair in pairs)

    total = sum(len(matrix.cells) for matrix in matrices)
    progress.step("Sweeping", 0, total)
    with contextlib.closing(_Workers(experiment, options, progress)) as workers:
        futures = {
            workers.pool.submit(workers.measure, cell, matrix.plan): (index, cell)
            for index, matrix in enumerate(matrices)
            for cell in matrix.cells
        }
        for future in as_completed(futures):
            index, cell = futures[future]
            with contextlib.suppress(CancelledError):
                measured[index][cell.key] = future.result()
                progress.step("Sweeping", sum(map(len, measured)), total)
                if on_update:
                    on_update(results())
        if sum(map(len, measured)) == total:
            workers.forget_saved()
    if files_read is not None:
        files_read.update(workers.files_read)
    edits = tuple(workers.edit_warnings())
    return Sweeps(replace(result, warnings=edits + result.warnings) for result in results())


def sweep_together(
    experiments: Sequence[Experiment],
    plans_of: Callable[[Experiment], Sequence[Plan]],
    options: SweepOptions,
    progress: Progress,
    on_update: Callable[[Sweeps], None] | None = None,
    files_read: set[Path] | None = None,
) -> Sweeps:
    """`run_sweeps` for each experiment in turn. A mistake in any plan is found before the first."""
    planned = [(experiment, plans_of(experiment)) for experiment in experiments]
    read = set() if files_read is None else files_read
    if len(planned) == 1:
        results = run_sweeps(*planned[0], options, progress, on_update, read)
    else:
        results = _run_in_turn(planned, options, progress, on_update, read)
    keep_sweeps(progress, results, planned, options, read)
    return results


def _run_in_turn(
    planned: Sequence[tuple[Experiment, Sequence[Plan]]],
    options: SweepOptions,
    progress: Progress,
    on_update: Callable[[Sweeps], None] | None,
    read: set[Path],
) -> Sweeps:
    parts = []
    for experiment, plans in planned:
        matrices = [expand(experiment, plan) for plan in plans]
        for matrix in matrices:
            _check_plan(experiment, matrix, options)
        parts.append(Sweeps(summarise(experiment.manifest, matrix, {}) for matrix in matrices))

    def take(index: int, part: Sweeps) -> None:
        parts[index] = part
        if on_update:
            on_update(Sweeps(itertools.chain(*parts)))

    for index, (experiment, plans) in enumerate(planned):
        if progress.cancelled:
            break
        parts[index] = run_sweeps(experiment, plans, options, progress, partial(take, index), read)
    return Sweeps(itertools.chain(*parts))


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

    def __init__(self, experiment: Experiment, options: SweepOptions, progress: Progress) -> None:
        self._experiment = experiment
        self._options = options
        self._progress = progress.quiet()
        # Read once: a mistake is then one error, and an edit cannot fall between two cells.
        self._input = None if options.input is None else read_value(options.input, "The input")
        self._fields = {
            name: read_value(data, f"The field {name}")
            for name, data in (options.fields or {}).items()
        }
        self.pool = ThreadPoolExecutor(job_count(options.jobs, options.target))
        self._targets: dict[tuple[int, str, str], Target] = {}
        self._saved: list[str] = []
        self._first_complaint = threading.Lock()
        self._started = time.time()
        self.files_read: set[Path] = set()

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
        for target in self._targets.values():
            target.close()

    def forget_saved(self) -> None:
        with self._without_history_if_need_be():
            history.forget_cells(self._saved)

    def measure(self, cell: Cell, plan: Plan) -> Measurement:
        self._progress.check()
        target = self._target_for(cell.core, self._options.target)
        try:
            session = self._session(cell, target)
            self.files_read.update(session.program.dependencies)
            try:
                target.require(session.core, self._progress)
            except WrongDesignError as error:  # the board may well suit the other cells
                return Measurement("error", Finding.of(error).to_json())
            measurement = self._measure_or_recall(session, cell, plan)
        except InputError as error:  # the cell's own fault, which does not stop the others
            return Measurement("error", Finding.of(error).to_json())
        return self._with_area(self._with_energy(measurement), session.core, set(plan.shown))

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

    def edit_warnings(self) -> Iterator[str]:
        """Each cell builds the sources as they are when it starts."""
        for file in sorted(self.files_read):
            # Not later than now: a file server's clock may be ahead.
            if not file.exists() or self._started < file.stat().st_ctime <= time.time():
                yield (
                    f"{file.name} was changed during the sweep, so its cells may be of different "
                    "versions. Run it again."
                )

    def _session(self, cell: Cell, target: Target) -> Session:
        options = self._options
        return Session(
            self._experiment,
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

    def _target_for(self, core: str, given: str | Target) -> Target:
        if is_exclusive(given) and isinstance(given, Target):
            return given
        address = given if isinstance(given, str) else given.address
        key = (threading.get_ident(), address, "" if is_exclusive(given) else core)
        if key not in self._targets:
            wanted = self._experiment.core(core)
            self._targets[key] = connect(address, core=wanted, progress=self._progress)
        return self._targets[key]

    def _measure_or_recall(self, session: Session, cell: Cell, plan: Plan) -> Measurement:
        interface, configuration = session.program.interface, session.configuration
        given = interface.checked(self._fields, self._input)
        inputs = InputMaker(configuration, interface, session.options.seed).typical(
            cell.length, given
        )
        window = plan.window or configuration.settings.main_window
        file = plan.vectors or kat_file(self._experiment.manifest, configuration.parameters)
        vectors = VectorCheck(Path(file), given) if file else None
        # The reference's own answers are in the key, so it does not matter which files it reads.
        checks = checks_for(session, inputs)
        self.files_read.update(python_files(configuration))
        key = cache.digest(
            [
                repr((cell.key, window, session.options, session.runner().provenance)),
                repr((inputs, list(given), checks, session.program.warnings)),
                configuration.settings.model_dump_json(),
                str(file),
                files.read_bytes(vectors.file, limits.VECTOR_FILE.most) if vectors else b"",
            ]
        )
        self._saved.append(key)
        with self._without_history_if_need_be(), contextlib.suppress(ValidationError):
            # The first release saved no counters.
            if self._options.resume and "counters" in (saved := history.saved_cell(key) or {}):
                return TypeAdapter(Measurement).validate_python(saved)  # or else measure it again
        rtl = None
        if session.target.needs_confirming:
            rtl = self._target_for(session.core.name, REFERENCE_TARGET)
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
