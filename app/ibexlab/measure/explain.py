"""Making a run again on the model, to read its notes and its call stack.

A run is deterministic, so this explains a run of the RTL or of a board as well, as long as the
model's ends in the same way.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from ibexlab.base import limits
from ibexlab.base.errors import CancelledError, IbexLabError, InputError
from ibexlab.base.presentation import Message, Place, Tone, count
from ibexlab.experiment.expected_notes import listening
from ibexlab.experiment.reference import Reference
from ibexlab.measure.call_stack import call_stack
from ibexlab.measure.explanation import Explanation
from ibexlab.measure.marks import Replayable, passed_marks
from ibexlab.measure.notes import Expected, NoteComparison, Noted, numbered
from ibexlab.measure.replay import NoReplayError
from ibexlab.measure.result import Finding, RunResult
from ibexlab.toolchain.code_map import CodeMap
from ibexlab.toolchain.marks import marks_of

_MODEL = "model"


class Explainable(Replayable, Protocol):
    @property
    def reference(self) -> Reference | None: ...

    @property
    def code_map(self) -> CodeMap: ...


def explain(session: Explainable, result: RunResult) -> Explanation:
    """What goes wrong here becomes a remark: the run's own result stands without it."""
    found = Explanation()
    wanted = "call stack" if result.broke_off else "notes"
    try:
        places = _places_of_notes(session)
        if not (places or result.broke_off):
            return found
        wanted = " or ".join(["notes"] * bool(places) + ["call stack"] * result.broke_off)
        session.progress.step("Replaying")
        if unlike := _unlike_the_model(session, result):
            cause = f"There can be no {wanted}: a replay on the model {unlike}."
            return _with(found, Message(Tone.WARNING, cause, _about_the_target(result)))
        found = Explanation(start=result.point())
        if result.broke_off:
            found = _with_call_stack(found, session, result)
        if places:
            found = _with_notes(found, session, result, places)
        if result.provenance.engine != _MODEL:
            origin = "This comes from a replay on the model, which ends as the run did."
            found = _with(found, Message(Tone.QUIET, origin))
    except CancelledError:
        return _with(found, Message(Tone.WARNING, f"The replay for the {wanted} was stopped."))
    except NoReplayError as error:
        cause = f"There can be no {wanted}. {error.cause}"
        return _with(found, Message(Tone.QUIET, cause, error.remedy))
    except IbexLabError as error:
        return _with(found, Finding.of(error).as_message())
    return found


def _with(explanation: Explanation, *remarks: Message) -> Explanation:
    return replace(explanation, remarks=(*explanation.remarks, *remarks))


def _places_of_notes(session: Explainable) -> dict[str, Place | None]:
    marks = reversed(marks_of(session.program).all)
    return {mark.name: mark.place for mark in marks if mark.name is not None}


def _unlike_the_model(session: Explainable, result: RunResult) -> str:
    if result.provenance.engine == _MODEL:
        return ""
    with session.replayer() as replayer:
        again = replayer.result(result.inputs, result.run_seed)
    if again.status == "stopped":
        raise CancelledError
    if again.status != result.status or again.error != result.error:
        return f"ends in another way ({again.error.cause if again.error else again.status})"
    if result.broke_off or again.fields == result.fields:
        return ""
    is_right = result.comparison and again.output == result.comparison.expected
    return "gives the expected output" if is_right else "gives another output"


def _about_the_target(result: RunResult) -> str:
    if result.provenance.simulated:
        return "The simulators should agree, so please report this program."
    return "So the board has not run the program as it is written: check its clock and its supply."


def _with_call_stack(found: Explanation, session: Explainable, result: RunResult) -> Explanation:
    progress = session.progress
    with session.replayer() as replayer:
        recording = replayer.record(result.inputs, result.run_seed)
        recording.seek(last := recording.explore(None, progress).last, progress)
        stack = call_stack(recording, session.program.elf, session.code_map, progress)
    return replace(found, call_stack=stack, end=result.point(last))


def _with_notes(
    found: Explanation, session: Explainable, result: RunResult, places: dict[str, Place | None]
) -> Explanation:
    most, run = limits.NOTES.most, (result.inputs, result.run_seed)
    (passed,) = passed_marks(session, [run], lambda mark: mark.name is not None, most + 1)
    rows = ((str(mark.name), value, cycle, mark.place) for mark, cycle, (value,) in passed[:most])
    ended = result.status == "ok" or (result.rejected and not result.broke_off)
    noted = Noted(list(numbered(rows)), places, ended and len(passed) <= most)
    expected, answer, about_reference = _ask_reference(session, result)
    comparison = NoteComparison(noted, expected)

    found = replace(found, notes=comparison.notes, first_wrong_note=comparison.first_wrong)
    headline = _headline(comparison, result, answer)
    remarks = [headline.leading_to(found.point if comparison.first_wrong else None)]
    remarks += [*comparison.about_names(), *about_reference]
    return _with(found, *remarks, *_about_limit("program", len(passed)))


def _ask_reference(
    session: Explainable, result: RunResult
) -> tuple[Expected, bytes | None, list[Message]]:
    """Its notes, its output, and what has to be said about them."""
    with listening() as heard:
        try:
            if session.reference is None:
                return Expected(), None, []
            answer = session.reference(result.inputs, result.run_seed)
        except InputError as error:
            cause = f"The reference failed after {count(len(heard), 'note')}: {error.cause}"
            return Expected(heard), None, [replace(Finding.of(error), cause=cause).as_message()]
    remarks = list(_about_limit("reference", len(heard)))
    if heard and (wish := result.comparison) and wish.expected != answer:
        cause = f"The reference itself differs from {wish.source}, so its notes may be wrong."
        remarks.append(Message(Tone.WARNING, cause))
    # One that rejects its input may have stopped sooner than the program has to.
    is_whole = answer is not None and len(heard) <= limits.NOTES.most
    return Expected(heard, is_whole), answer, remarks


def _headline(comparison: NoteComparison, result: RunResult, answer: bytes | None) -> Message:
    agrees = result.status == "ok" and result.output == answer
    if comparison.first_wrong:
        message = comparison.about_first_wrong(Tone.WARNING if agrees else Tone.BAD)
        detail = message.detail + " The output is the reference's all the same." * agrees
        return Message(message.tone, message.headline, detail, message.places)
    if not (compared := comparison.compared):
        hint = (
            "To find the first wrong one, have the reference give the same names to ibexlab.note."
        )
        headline = f"The run has passed {count(len(comparison.notes), 'note')}; none was compared."
        return Message(Tone.QUIET, headline, hint if result.match is False else "")
    headline = f"{count(len(compared), 'note')} compared with the reference, and none differs."
    if agrees or result.passed or result.broke_off:
        return Message(Tone.QUIET, headline)
    last = compared[-1]
    detail = f'The fault lies in what they leave out, or after the last: "{last.name}"'
    detail += f" at {last.place}." if last.place else "."
    return Message(Tone.WARNING, headline, detail, filter(None, [last.place]))


def _about_limit(side: str, notes: int) -> Iterator[Message]:
    if notes > limits.NOTES.most:
        cause = f"The {side} passes more than {limits.NOTES} notes, and only those were read."
        yield Message(Tone.WARNING, cause, limits.NOTES.remedy)
