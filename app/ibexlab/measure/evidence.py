"""Keeping count of what a verification has really compared."""

from __future__ import annotations

from collections.abc import Iterator

from ibexlab.base.presentation import count
from ibexlab.experiment.interface import Inputs, Interface
from ibexlab.experiment.vectors.cases import Case
from ibexlab.experiment.vectors.names import JOINED
from ibexlab.measure.result import Finding, RunResult
from ibexlab.measure.verification import Verification

# Fewer outputs than this may well be equal, if they are short.
_RUNS_TO_EXPECT_VARIETY = 16


class Evidence:
    """Adds each run's share to a verification, and says afterwards what the runs cannot show."""

    def __init__(self, interface: Interface, verification: Verification) -> None:
        self._verification = verification
        self._unchecked = [field.name for field in interface.outputs if field.max_size]
        self._empty = list(self._unchecked)
        self._variable = [f.name for f in interface.inputs if f.min_size != f.max_size]
        self._stated_endings = 0
        self._excused = 0
        self._aborted = 0
        self._first_inputs: Inputs | None = None
        self._inputs_differ = False
        self._some_outputs: set[bytes] = set()

    def add(self, case: Case, judged: RunResult, runs: int) -> None:
        """`runs` counts this one, and those that differ from it in nothing that matters here."""
        counts = self._verification
        answered = case.must_fail or case.expected is not None
        if answered and case.in_file:
            counts.from_file += runs
            self._stated_endings += not (case.expected or case.may_fail)
        elif counts.reference:
            counts.from_reference += runs
        self._excused += runs * (case.may_fail and judged.rejected)
        self._aborted += runs * (judged.rejected and judged.broke_off)
        self._first_inputs = self._first_inputs or case.inputs
        self._inputs_differ |= case.inputs != self._first_inputs
        if judged.status != "ok" or not judged.comparison or judged.comparison.expected is None:
            return

        for name in self._variable:
            known = len(case.inputs[name]), *counts.lengths.get(name, ())
            counts.lengths[name] = min(known), max(known)
        whole = case.expected is None or JOINED in case.expected
        for name, value in judged.fields.items():
            compared = whole or name in (case.expected or {})
            counts.compared_bytes += len(value) * compared * runs
            if value and name in self._empty:
                self._empty.remove(name)
            if value and compared and name in self._unchecked:
                self._unchecked.remove(name)
        if len(self._some_outputs) < 2:
            self._some_outputs.add(judged.output)

    def lacking(self) -> Finding | None:
        """Why there is no verdict, though every run passed."""
        counts = self._verification
        # An ending is evidence too: if a file states it, or if the program tells inputs apart.
        endings = self._stated_endings or 0 < counts.rejected < counts.passed
        if counts.compared_bytes or endings or not (counts.from_file or counts.from_reference):
            return None
        if counts.rejected and counts.file and not counts.from_reference:
            return Finding(
                "The program rejects every record, which the file allows but does not demand.",
                "Add valid records, so that an output is compared.",
            )
        if counts.rejected:
            return Finding(
                "Program and reference reject every input, so no output was compared.",
                'Name a generator of valid inputs in experiment.toml: generator = "FILE.py:NAME".',
            )
        if not self._unchecked:
            return Finding(
                "Nothing was compared: the outputs hold no byte, and no input was rejected.",
                "Declare an output in experiment.toml, or try inputs that must be rejected.",
            )
        return self._never_compared(self._unchecked[0], "Nothing was compared: the")

    def gaps(self) -> Iterator[Finding]:
        """What a pass leaves open."""
        counts = self._verification
        if counts.no_verdict:
            return
        if self._excused:
            records = count(self._excused, "record")
            yield Finding(f"The program rejected {records} that the file calls acceptable.")
        if self._aborted:
            yield Finding(
                f"Of the rejections, {self._aborted:,} came from abort() or a failed assert, which "
                "may have nothing to do with the check of the input.",
                "To rule that out, reject by returning a non-zero code from main.",
            )
        if counts.rejected == counts.passed:
            yield Finding("Every input was rejected, so no output was compared.")
        elif counts.compared_bytes or not self._stated_endings:
            yield from (self._never_compared(name, "The") for name in self._unchecked)
        one_outcome = len(self._some_outputs) == 1 and counts.compared_bytes and not counts.rejected
        if counts.passed > 1 and not self._inputs_differ:
            yield Finding(f"All {counts.passed:,} runs had the same input.")
        elif one_outcome and counts.passed >= _RUNS_TO_EXPECT_VARIETY:
            yield Finding(
                "Every input gave the same output.",
                "Check that the program writes its result there, and that the inputs reach each "
                "of its cases.",
            )

    def _never_compared(self, name: str, opening: str) -> Finding:
        if name not in self._empty:
            return Finding(f"{opening} output {name} has no answer in the file.", "Add one.")
        return Finding(
            f"{opening} output {name} was empty in every run.",
            "Set its length in the program, or give it length_of in experiment.toml.",
        )
