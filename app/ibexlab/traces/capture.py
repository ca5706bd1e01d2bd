"""Running a campaign: one engine for the simulated probe and for real scopes."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ibexlab.base.errors import CancelledError, InputError, ToolError
from ibexlab.base.options import check_fields
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Experiment
from ibexlab.measure.options import Jobs
from ibexlab.measure.session import Session
from ibexlab.targets import Target
from ibexlab.traces.bench import chip_facts
from ibexlab.traces.captured import Captured as Captured
from ibexlab.traces.continuity import require_continuity
from ibexlab.traces.function_call import addresses_by_cycle
from ibexlab.traces.integrity import file_hashes
from ibexlab.traces.keeping import keep_campaign, list_campaign
from ibexlab.traces.layout import appearing_whole, create_store, require_new
from ibexlab.traces.live import Live
from ibexlab.traces.plan import (
    DEFAULT_MAX_FAULTS,
    DEMO,
    CapturePlan,
    MaxFaults,
    Rows,
    Scheduler,
)
from ibexlab.traces.probe import NOTICE, ProbeModel
from ibexlab.traces.schedule import STREAMS, Schedule
from ibexlab.traces.scopes import demo
from ibexlab.traces.setup import Setup, acquirer_for, known_answer, try_out
from ibexlab.traces.shots import Acquirer
from ibexlab.traces.snapshot import (
    files_of_reference,
    rehearse,
    session_of,
    take_snapshot,
)
from ibexlab.traces.store import Campaign
from ibexlab.traces.writer import Writer

_EDITED = (
    "The sources were edited after the program was built. The traces are of that program, but the "
    "campaign's copy of the sources may show other lines."
)


@dataclass(frozen=True)
class CaptureOptions:
    """How a campaign is run. None of it changes what a row holds, so a resume may differ in all.

    Args:
        traces: The rows that it should have in the end. By default 1,000, or as many as it planned.
        jobs: Simulators at a time; by default one a processor.
        scheduler: The address of a Dask cluster, for the simulated probe.
        max_faults: This many runs in a row that go wrong stop the campaign.
        on_setup: Gets what the pilot traces showed, before the first row.
        on_update: Gets the one growing Live a few times a second, on the capturing thread.
    """

    traces: Rows = None
    jobs: Jobs = None
    scheduler: Scheduler = None
    max_faults: MaxFaults = DEFAULT_MAX_FAULTS
    on_setup: Callable[[Setup], None] | None = None
    on_update: Callable[[Live], None] | None = None

    def __post_init__(self) -> None:
        check_fields(self)


def check_setup(
    session: Session, plan: CapturePlan, options: CaptureOptions, folder: Path | None = None
) -> Setup:
    """Run the known answer and pilot traces, and store nothing."""
    with _set_up(session, plan, options, folder) as (setup, _, _):
        return setup


def capture(session: Session, folder: Path, plan: CapturePlan, options: CaptureOptions) -> Captured:
    """Start a campaign in a new or empty folder. A cancelled one keeps its rows."""
    folder = Path(os.path.realpath(folder))
    with _writing_to(folder):
        require_new(folder, "Choose another folder, or resume the campaign in this one.")
        _create(session, folder, plan, options)
    return resume(
        folder,
        options,
        session.target,
        session.progress,
        secure_send=session.secure_send,
        begun_with=session.configuration.experiment,
    )


def resume(
    folder: Path,
    options: CaptureOptions,
    target: str | Target,
    progress: Progress,
    *,
    secure_send: bool = False,
    begun_with: Experiment | None = None,
) -> Captured:
    """Add the rows that an unbroken campaign would have had, from its copy of the experiment."""
    with _writing_to(folder), contextlib.ExitStack() as stack:
        writer = stack.enter_context(contextlib.closing(Writer(folder)))
        campaign, stored = writer.campaign, writer.campaign.recipe
        campaign.verify(progress.quiet(), traces=False)  # Live reads those
        plan = stored.plan.located_in(campaign.folder)
        session = stack.enter_context(
            session_of(campaign.folder, stored, progress, target, secure_send=secure_send)
        )
        list_campaign(progress, campaign, begun_with)  # now, in case the process is killed

        def log(text: str) -> None:
            writer.log(text)
            progress.note(text)

        span = stored.window, stored.window_cycles
        model = ProbeModel(plan, *span, stored.streams, stored.probe_ignores_extensions)
        acquirer = acquirer_for(session, model, log, options.jobs, options.scheduler)
        stack.callback(acquirer.close)
        schedule = Schedule(session, plan, stored.streams)
        live = Live(campaign, options.on_update)
        try:
            live.catch_up(progress)
            require_continuity(campaign, session, acquirer, schedule)
            writer.reserve(options.traces or stored.planned)
            writer.go_on_with(session.target.engine, session.target.simulator)
            ending = _fill(writer, acquirer, schedule, live, options.max_faults, progress, log)
        except CancelledError:
            ending = "stopped"
        finally:  # after an error too, so that what is shown is what is kept
            live.flush()
    keep_campaign(progress, captured := Captured.of(Campaign(folder), live, ending))
    return captured


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(
            f"Cannot write the campaign in {folder}: {error.strerror or error}.",
            "Any rows so far are safe. Make room or choose another place, and resume.",
        ) from error


def _require_no_pipe(plan: CapturePlan) -> None:
    if plan.inputs_file and plan.inputs_file.is_fifo():
        cause = f"{plan.inputs_file} is a pipe, and a campaign keeps a copy of its inputs."
        raise InputError(cause, "Save them in a file.")


@contextlib.contextmanager
def _set_up(
    session: Session, plan: CapturePlan, options: CaptureOptions, folder: Path | None
) -> Iterator[tuple[Setup, Acquirer, Schedule]]:
    schedule = Schedule(session, plan)
    _require_no_pipe(plan)
    answer = known_answer(session, plan, schedule)
    plan = answer.with_range(plan)
    model = ProbeModel(plan, answer.window, answer.cycles)
    acquirer = acquirer_for(session, model, session.progress.note, options.jobs, options.scheduler)
    with contextlib.closing(acquirer):
        traces = options.traces or schedule.natural_count
        setup = try_out(acquirer, plan, schedule, answer, traces, folder, session)
        if options.on_setup:
            options.on_setup(setup)
        yield setup, acquirer, schedule


def _create(session: Session, folder: Path, plan: CapturePlan, options: CaptureOptions) -> None:
    """The folder appears in one step, with all but the rows. Until then, nothing does."""
    _require_no_pipe(plan)  # before it is read for the first time
    needed = files_of_reference(session, plan)
    with _set_up(session, plan, options, folder) as (setup, acquirer, schedule):
        scope_settings, cycles_per_sample = acquirer.settings(), acquirer.cycles_per_sample
    answer, interface = setup.answer, session.program.interface
    span = setup.plan.first_cycle, setup.plan.stop_cycle
    with session.on_simulator() as simulator:
        addresses = addresses_by_cycle(simulator, schedule.fixed, answer.window, *span)
    instructions = session.code_map.instructions(np.unique(addresses).tolist())
    notice = demo.NOTICE if plan.scope == DEMO else NOTICE

    with appearing_whole(folder) as draft:
        snapshot = take_snapshot(session, draft, list(instructions.values()), needed)
        inputs_file = plan.inputs_file and f"inputs{plan.inputs_file.suffix}"
        if plan.inputs_file:
            shutil.copyfile(plan.inputs_file, draft / str(inputs_file))
        copied = file_hashes(draft, draft.rglob("*"))
        warnings = setup.warnings + rehearse(session, plan, draft, snapshot)
        if session.program.edited_since():
            warnings.append(_EDITED)
        # A file that the reference writes to, such as a log of its own, has no one hash.
        after = file_hashes(draft, (draft / name for name in copied))
        hashes = {name: digest for name, digest in copied.items() if after.get(name) == digest}
        given = {
            name: value.hex() for name, value in interface.checked(plan.fields, plan.input).items()
        }
        stored = asdict(replace(setup.plan, input=None, fields=given))
        stored |= {"inputs_file": inputs_file, "function": plan.function, "call": plan.call}
        details = {
            "plan": stored,
            "primary": interface.primary,
            "planned": setup.traces,
            "snapshot": snapshot.model_dump(),
            "provenance": answer.result.provenance.to_json(),
            "simulated": session.target.simulated,
            "notice": notice if session.target.simulated else "Measured.",
            "chip": chip_facts(session),
            "scope": scope_settings,
            "window": answer.window,
            "window_cycles": answer.cycles,
            "cycles_per_sample": cycles_per_sample,
            "streams": STREAMS,
            "has_coprocessor": bool(session.core.coprocessors),
            "setup": replace(setup, warnings=warnings).to_json(),
        }
        create_store(draft, details, interface, setup.samples, addresses, hashes)


def _fill(
    writer: Writer,
    acquirer: Acquirer,
    schedule: Schedule,
    live: Live,
    max_faults: int,
    progress: Progress,
    log: Callable[[str], None],
) -> str:
    campaign, faults_in_a_row = writer.campaign, 0
    rows = range(campaign.rows, campaign.attributes.planned)
    writer.log(f"capturing rows {rows.start} to {rows.stop}")
    title = "Capturing simulated traces" if campaign.simulated else "Capturing"
    latest_fault = None
    with contextlib.closing(acquirer.shots(schedule, rows)) as blocks:
        for shots in blocks:
            for row, why in shots.faults.items():
                faults_in_a_row = faults_in_a_row + 1 if latest_fault == row - 1 else 1
                latest_fault = row
                log(f"row {row} is marked {why}")
                if faults_in_a_row == max_faults:
                    shots = shots.before(row + 1)
                    break
            writer.add(shots)
            live.add(shots)
            progress.step(title, shots.rows.stop, rows.stop, live.summary)
            if faults_in_a_row == max_faults:
                log(f"Stopping after {max_faults} faults in a row.")
                return "faults"
            if shots.rows.stop < rows.stop:
                progress.check()
    return "complete"
