"""A timing session as an entry of the library."""

from __future__ import annotations

from dataclasses import asdict, replace

from ibexlab.base.options import words_for
from ibexlab.base.presentation import Message, Tone
from ibexlab.base.progress import Progress
from ibexlab.experiment.reference import files_besides_sources
from ibexlab.library.description import as_table, describe
from ibexlab.library.keeping import add, as_incomplete, harmless, record
from ibexlab.measure.repeating import experiment_word, in_hex, session_words
from ibexlab.measure.session import Session
from ibexlab.measure.timing import report
from ibexlab.measure.timing.inputs import TimingPlan
from ibexlab.measure.timing.summary import Timing


@harmless
def keep_timing(
    progress: Progress, timing: Timing, session: Session, plan: TimingPlan, error: Exception | None
) -> None:
    if not timing.trials:
        return
    configuration, program = session.configuration, session.program
    experiment, inputs = configuration.experiment, plan.inputs_file and plan.inputs_file.absolute()
    setup = {
        "parameters": configuration.parameters,
        "flags": session.given_flags,
        "compiler": configuration.settings.compiler,
        "core": configuration.core.name,
        "target": timing.provenance.target,
        **{name: getattr(session.options, name) for name in ("seed", "max_cycles", "rng")},
    }
    asked = replace(plan, input=None, fields=in_hex(timing.given), inputs_file=inputs, jobs=None)
    if not timing.complete:
        asked = replace(asked, runs=max(len(timing.trials), 2, 2 * len(plan.lengths)))
    options = [*session_words(experiment, setup), *words_for(asdict(asked), TimingPlan)]

    stored = describe(timing, [timing.provenance.to_json()])
    messages, tables = list(stored.messages), dict(stored.listings)
    if timing.difference and timing.divergence:
        messages.insert(1, timing.difference)
        if pair := as_table([report.divergence_facts(timing.divergence)]):
            tables = {"Difference": pair} | tables
    if timing.moving_accesses:
        messages.append(Message(Tone.PLAIN, report.about_addresses(len(timing.moving_accesses))))

    piped = inputs and (not inputs.is_file() or str(inputs).startswith(("/dev/std", "/dev/fd/")))
    read = [experiment.path, experiment.manifest_path, *[inputs] * (not piped)]
    stored = replace(stored, messages=messages, listings=tables)
    summary, description = record(
        stored if timing.complete else as_incomplete(stored, error),
        "timing",
        experiment.name,
        options,
        None if piped else ["time", experiment_word(experiment), *options],
        [
            *program.dependencies,
            *files_besides_sources(configuration),
            *(f for f in read if f and f.is_file()),
        ],
    )
    if program.edited_since():
        summary.files_hash = None
    add(progress, summary, description, error)
