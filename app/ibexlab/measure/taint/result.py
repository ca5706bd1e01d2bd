"""The result of following the secrets, and its wording."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ibexlab.base.presentation import (
    Block,
    Facts,
    Message,
    Place,
    Result,
    Table,
    Text,
    Tone,
    count,
    number,
)
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.provenance import Provenance, given_facts
from ibexlab.measure.result import Finding
from ibexlab.measure.taint.findings import NeverRan, TaintFinding
from ibexlab.targets.taint import Use

_USES = {
    Use.BRANCH: "a branch",
    Use.JUMP: "a jump's target",
    Use.ZERO_DIVISOR: "a divisor that may be zero",
    Use.MISALIGNED: "an address that may be misaligned",
    Use.DIVISION: "an operand of a division",
    Use.ADDRESS: "an address",
}
_PATH_ENDS = 4  # the lines shown at either end of a long path
_RANGES_SHOWN = 8


@dataclass(frozen=True, repr=False)
class Taint(Result):
    """Where secrets can decide a program's time, on the paths that ran."""

    secrets: tuple[str, ...]
    runs: int
    failed_runs: int
    """Those whose exit code was not 0, such as the rejection of a forgery."""
    findings: tuple[TaintFinding, ...]
    """Inside the windows, or anywhere in a run that has none; and not accepted."""
    accepted: tuple[TaintFinding, ...]
    outside: tuple[TaintFinding, ...]
    unused_acceptances: tuple[str, ...]
    never_ran: tuple[NeverRan, ...]
    secret_lines: tuple[Place, ...] = field(repr=False)
    """Each line that handled a secret."""
    doubt: Message | None
    """Why the runs cannot show that there is no leak."""
    has_windows: bool
    warnings: tuple[Finding, ...]
    given: Inputs
    provenance: Provenance

    @property
    def leaks(self) -> list[TaintFinding]:
        """The findings that leak on this chip."""
        return [finding for finding in self.findings if finding.leaks_here]

    @property
    def clean(self) -> bool:
        """Whether the secrets were really followed, and no finding leaks on this chip."""
        return not (self.leaks or self.doubt)

    @property
    def verdict(self) -> Message:
        basis = f"Followed {', '.join(self.secrets)} on the paths of {count(self.runs, 'input')}"
        if leaks := self.leaks:
            headline = f"Secrets can decide the time at {count(len(leaks), 'place')}."
            detail = f"{basis}. What a secret branch decides is reported only as that branch."
            return Message(Tone.BAD, headline, detail, _places(leaks), leaks[0].point)
        if doubt := self.doubt:
            headline = f"No verdict. {doubt.headline}"
            return Message(Tone.BAD, headline, doubt.detail, doubt.places, doubt.point)
        scope = "inside the windows" if self.has_windows else "in the whole run"
        apart = [count(len(self.accepted), "accepted place")] * bool(self.accepted)
        if outside := self._leaks_outside:
            apart.append(f"{count(len(outside), 'place')} outside the windows")
        but = f", apart from {' and '.join(apart)}" * bool(apart)
        lines = sum(len(each.lines) for each in self.never_ran)
        unseen = f" Code on {count(lines, 'line')} never ran, and is not covered." * bool(lines)
        has_caveat = self.accepted or self._leaks_outside or self.failed_runs == self.runs
        return Message(
            Tone.WARNING if has_caveat else Tone.GOOD,
            f"No secret decides the time on this chip{but}.",
            f"{basis}, {scope}.{unseen}",
        )

    def remarks(self) -> Iterator[Message]:
        if self.doubt and self.leaks:
            yield self.doubt
        if self.failed_runs == self.runs:
            detail = "The paths of a run that succeeds are not covered."
            yield Message(Tone.WARNING, "No run ended with exit code 0.", detail)
        if elsewhere := [each for each in self.findings if not each.leaks_here]:
            yield Message(
                Tone.WARNING,
                f"{count(len(elsewhere), 'place')} would leak on another chip.",
                "This one has no cache, and its divider takes as long for any divisor but zero.",
                _places(elsewhere),
            )
        if outside := self._leaks_outside:
            yield Message(
                Tone.WARNING,
                f"Outside the windows, secrets can decide the time at "
                f"{count(len(outside), 'place')}.",
                "The verdict leaves that out, and also what such a branch decides for a later "
                "window. Widen a window if the code is part of what you test.",
                _places(outside),
            )
        covered = Counter(each.instruction.function for each in self.accepted if each.leaks_here)
        for name, places in covered.items():
            if places > 1:
                yield Message(
                    Tone.WARNING,
                    f"One reason accepts {places:,} places in {name} that leak here.",
                    "Check that it holds for each. PROACT_PUBLIC releases just one value.",
                )
        for name in self.unused_acceptances:
            headline = f"The manifest accepts findings in {name}, but there is none."
            yield Message(Tone.WARNING, headline, "Check the name, or remove the entry.")
        yield from (warning.as_message() for warning in self.warnings)

    def tables(self) -> dict[str, Table]:
        groups = {
            "Leaks here": self.leaks,
            "Would leak on another chip": [each for each in self.findings if not each.leaks_here],
            "Accepted": self.accepted,
            "Outside the windows": self._own_outside,
        }
        tables = {title: findings_table(title, group) for title, group in groups.items() if group}
        if unseen := self.never_ran:
            rows = [(each.function, each.file.name, _ranges(each.lines)) for each in unseen]
            places = [Place(each.file, each.lines[0]) for each in unseen]
            tables["Never ran"] = Table(("Code that never ran", "File", "On lines"), rows, places)
        return tables

    def settings(self) -> list[tuple[str, str]]:
        secrets = "secret", ", ".join(self.secrets)
        return [secrets, *given_facts(self.given), *self.provenance.facts()]

    def present(self) -> Iterator[Block]:
        first = [Facts([("debug", leak.point)]) for leak in self.leaks[:1]]
        return self._report([*self.tables().values(), *first])

    def to_json(self) -> dict[str, Any]:
        return {
            "clean": self.clean,
            "verdict": str(self.verdict),
            "no_verdict": None if self.leaks or not self.doubt else str(self.doubt),
            "secrets": list(self.secrets),
            "runs": self.runs,
            "findings": [each.to_json() for each in self.findings],
            "accepted": [each.to_json() for each in self.accepted],
            "outside": [each.to_json() for each in self.outside],
            "unused_acceptances": list(self.unused_acceptances),
            "never_ran": [each.to_json() for each in self.never_ran],
            "remarks": list(map(str, self.remarks())),
            "provenance": self.provenance.to_json(),
        }

    @property
    def _own_outside(self) -> list[TaintFinding]:
        """Without the libraries' code, which is there to copy and print results."""
        return [each for each in self.outside if each.instruction.file]

    @property
    def _leaks_outside(self) -> list[TaintFinding]:
        return [each for each in self._own_outside if each.leaks_here and not each.accepted]


def _places(findings: Sequence[TaintFinding]) -> list[Place]:
    return [each.place for each in findings if each.place][:1]


def findings_table(title: str, findings: Sequence[TaintFinding], data: str = "A secret") -> Table:
    has_reasons = any(each.accepted for each in findings)
    rows = [
        (
            Text(_where(each), Tone.BAD if title == "Leaks here" else Tone.PLAIN),
            each.instruction.function,
            _USES[each.use],
            number(each.count),
            *[each.accepted or ""] * has_reasons,
            _path(each),
        )
        for each in findings
    ]
    headings = title, "Function", f"{data} in", "Count", *["Reason"] * has_reasons, "Path"
    return Table(headings, rows, [each.place for each in findings], [f.point for f in findings])


def _where(finding: TaintFinding) -> str:
    if finding.instruction.file:
        return finding.instruction.source_line
    return f"called at {finding.place}" if finding.place else f"{finding.instruction.address:#x}"


def _path(finding: TaintFinding) -> str:
    """A file is named only where it changes."""
    steps = [*finding.path]
    ends = [steps] if len(steps) <= 2 * _PATH_ENDS else [steps[:_PATH_ENDS], steps[-_PATH_ENDS:]]
    words = [finding.secret, *["…"] * (not finding.path_is_whole)]
    for index, part in enumerate(ends):
        words += ["…"] * index
        for before, step in zip([None, *part], part, strict=False):
            same_file = before and step.file and before.file == step.file
            words.append(str(step.line if same_file else step.source or step.function))
    return " → ".join(word for word, _ in itertools.groupby(words))


def _ranges(lines: Sequence[int]) -> str:
    groups = itertools.groupby(enumerate(lines), lambda pair: pair[1] - pair[0])
    runs = [[line for _, line in group] for _, group in groups]
    words = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join(words[:_RANGES_SHOWN] + ["…"] * (len(words) > _RANGES_SHOWN))
