"""What the runs of a timing session add up to."""

from __future__ import annotations

import os
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ibexlab.base import files
from ibexlab.base.arguments import as_path
from ibexlab.base.figure import Figure
from ibexlab.base.presentation import (
    Block,
    Facts,
    Message,
    Place,
    Result,
    Table,
    Tone,
    count,
    hex_text,
    number,
)
from ibexlab.base.run_point import RunPoint
from ibexlab.chip.memory_map import Chip
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.provenance import Provenance, given_facts, run_seed
from ibexlab.measure.result import Finding
from ibexlab.measure.taint.findings import TaintFinding
from ibexlab.measure.taint.result import findings_table
from ibexlab.measure.timing import report
from ibexlab.measure.timing.suspects import NOT_FOLLOWED, Followed
from ibexlab.measure.timing.trial_log import TrialLog
from ibexlab.measure.timing.trials import Divergence, Group, Histogram, Runs, Trial
from ibexlab.toolchain.code_map import Instruction

_ANSWER = {False: "accepts", True: "rejects"}
_FASTEST, _SLOWEST, _WRONG = "fastest", "slowest", "first wrong"


@dataclass
class Timing(Result):
    """The runs of a timing session, and the verdict on them."""

    tried: str
    """What was varied, in words."""
    primary: str
    provenance: Provenance
    trials: TrialLog = field(default_factory=TrialLog, repr=False)
    total: Histogram = field(default_factory=Histogram)
    windows: dict[str, Histogram] = field(default_factory=dict)
    by_length: dict[int, Histogram] = field(default_factory=dict)
    """Of the accepted inputs, if there are any: a rejection may skip most of the work."""
    compared: int = 0
    """Runs that had another input of their group to be compared with."""
    unequal_time: tuple[Trial, Trial] | None = None
    unequal_path: tuple[Trial, Trial] | None = None
    divergence: Divergence | None = None
    moving_accesses: list[Instruction] = field(default_factory=list)
    """Loads and stores whose address depends on what was varied."""
    faults: int = 0
    """Runs that were not measured, or whose output was wrong."""
    first_fault: Finding | None = None
    complete: bool = True
    warnings: tuple[Finding, ...] = ()
    given: Inputs = field(default_factory=dict)
    """The fields that the user has set."""
    to_reject: int = 0
    """Runs of inputs that the reference rejects."""
    differs_outside: bool = False
    """Whether runs that agree in their windows differ in the cycles outside them."""
    longer: tuple[int, int] | None = None
    """A greater length that was constant too, and its runs. They are in none of the figures."""
    failed: int = 0
    """Measured runs that ended with a non-zero exit code, as when a tag is rejected."""
    followed: Followed | None = None
    """What following the varied data has shown. That is done only if all sampled runs agree."""
    firsts: dict[Group, Trial] = field(default_factory=dict, repr=False)
    """The run with which the others of its group are compared."""
    _notable: dict[str, Trial] = field(default_factory=dict, repr=False)
    """The fastest run, the slowest, and the first that went wrong."""
    _compared_groups: set[Group] = field(default_factory=set, repr=False)
    _has_accepted: bool = field(default=False, repr=False)

    def add(self, trial: Trial) -> None:
        """Count one more `trial`."""
        self.add_runs(Runs([trial], [0], [trial.inputs]))

    def add_runs(self, runs: Runs) -> None:
        """Count the next `runs`."""
        self.trials.add(runs)
        by_kind: list[list[Inputs]] = [[] for _ in runs.examples]
        for kind, inputs in zip(runs.kinds, runs.inputs, strict=True):
            by_kind[kind].append(inputs)
        for trial, alike in zip(runs.examples, by_kind, strict=True):
            self._count(trial, alike)

    def _count(self, trial: Trial, alike: list[Inputs]) -> None:
        """`alike` has the inputs of `trial`, and of later runs that differ in nothing else."""
        runs = len(alike)
        if trial.cycles is None or trial.match is False:
            self.faults += runs
            self._notable.setdefault(_WRONG, trial)
        self.to_reject += runs * trial.to_reject
        if trial.cycles is None:
            return
        if trial.cycles < (self._notable.setdefault(_FASTEST, trial).cycles or 0):
            self._notable[_FASTEST] = trial
        if trial.cycles > (self._notable.setdefault(_SLOWEST, trial).cycles or 0):
            self._notable[_SLOWEST] = trial
        self.failed += runs * (trial.status == "failed")
        self.total[trial.cycles] += runs
        for window in trial.windows:
            self.windows.setdefault(window.name, Histogram())[window.cycles] += runs
        if not (trial.to_reject or self._has_accepted):
            self.by_length, self._has_accepted = {}, True
        if not (trial.to_reject and self._has_accepted):
            length = len(trial.inputs[self.primary])
            self.by_length.setdefault(length, Histogram())[trial.cycles] += runs

        first = self.firsts.setdefault(trial.group, trial)
        if others := runs - alike.count(first.inputs):
            self.compared += others
            self._compared_groups.add(trial.group)
        if first.timing != trial.timing:
            self.unequal_time = self.unequal_time or (first, trial)
            return
        if first.path != trial.path:
            self.unequal_path = self.unequal_path or (first, trial)
        self.differs_outside |= first.elapsed != trial.elapsed

    def so_far(self) -> Timing:
        """A copy that later runs do not change."""

        def copied(histograms: Mapping[Any, Histogram]) -> dict[Any, Histogram]:
            return {key: Histogram(each) for key, each in histograms.items()}

        return replace(
            self,
            complete=False,
            trials=self.trials.copy(),
            total=Histogram(self.total),
            windows=copied(self.windows),
            by_length=copied(self.by_length),
            firsts=dict(self.firsts),
            _notable=dict(self._notable),
            _compared_groups=set(self._compared_groups),
        )

    @property
    def constant(self) -> bool | None:
        """Over the runs that were made: see `suspects` too. None where they cannot tell."""
        if self.unequal_time:
            return False
        return None if self._why_no_verdict() else True

    @property
    def suspects(self) -> tuple[TaintFinding, ...]:
        """Places where varied data decides the time, though no two runs differed there."""
        return self.followed.suspects if self.followed else ()

    @property
    def _unturned(self) -> tuple[TaintFinding, ...]:
        return self.followed.unturned if self.followed else ()

    def _why_no_verdict(self) -> str | None:
        if unmeasured := len(self.trials) - self.total.total():
            return f"{unmeasured:,} of {len(self.trials):,} runs were not measured."
        if not self.compared:
            alike = " and the same verdict of the reference" * bool(self.to_reject)
            return f"no two different inputs have the same lengths{alike}."
        if not self.to_reject and self.failed == len(self.trials):
            return (
                "every run ended with a non-zero exit code, which no reference demands, so only "
                "the way to an error may have been timed. Give an input that the program accepts."
            )
        if not max(self.total):
            return "the windows hold 0 cycles, so nothing was timed."
        shortest = min(max(histogram) for histogram in self.windows.values())
        if self.differs_outside and shortest <= Chip.SHORT_WINDOW:
            return (
                "a window holds next to nothing, and the time outside the windows depends on the "
                "input. The work to be timed may lie there."
            )
        return None

    @property
    def ok(self) -> bool:
        return self.constant is True and self.complete and not self.faults

    @property
    def verdict(self) -> Message:
        if self.unequal_time:
            first, second = self.unequal_time
            what = "the cycle count" if first.cycles != second.cycles else "a window's cycle count"
            among = ""
            if self.to_reject:
                among = f", among those that the reference {_ANSWER[first.to_reject]}"
            headline = f"Not constant: {what} differs between {self.tried}{among}."
            searched = self.followed and self.followed.found_pair
            return Message(Tone.BAD, headline, " ".join(self._basis()) if searched else "")
        if why := self._why_no_verdict():
            basis = " ".join(self._basis()) if self.suspects else ""
            return Message(Tone.WARNING, f"No verdict: {why}", basis)
        if unturned := self._unturned:
            return Message(
                Tone.WARNING,
                f"Suspect: {len(self.trials):,} runs showed no difference, but {self.tried} "
                f"can decide the time at {count(len(unturned), 'place')} that always went one way.",
                " ".join(self._reservations()),
                [each.place for each in unturned if each.place][:1],
                unturned[0].point,
            )
        followed = self.followed
        is_plain = followed and followed.runs and not (followed.suspects or self.unequal_path)
        shared = ["lengths"] * (len({group.lengths for group in self.firsts}) > 1)
        shared += ["outcome"] * self._both_outcomes
        alike = f" of the same {' and '.join(shared)}" if shared else ""
        return Message(
            Tone.GOOD if self.ok and is_plain else Tone.WARNING,
            f"Constant over the {self.tried.removeprefix('the ')} that were tried: in "
            f"{len(self.trials):,} runs, all inputs{alike} took exactly the same cycles.",
            " ".join(self._reservations()),
        )

    @property
    def difference(self) -> Message | None:
        """Where the runs of the two inputs of `divergence`, A and B, part."""
        if (divergence := self.divergence) is None:
            return None
        point = self.pair[0]
        times = "A takes {:,} cycles, and B {:,}.".format(*divergence.cycles)
        if found := divergence.instruction:
            places = filter(None, [found.source, found.macro and Place(*found.macro)])
            headline = f"The runs part at {found.text} ({divergence.why})."
            detail = f"{times} Window: {divergence.window}."
            return Message(Tone.STRONG, headline, detail, places, point)
        if not self.complete:
            return Message(
                Tone.QUIET, "Let a session finish to find the instruction.", times, (), point
            )
        return Message(
            Tone.WARNING, "In the simulator these two runs do not differ.", times, (), point
        )

    @property
    def pair(self) -> list[RunPoint]:
        """The runs A and B of `divergence`: where they part, or else at their start."""
        found = self.divergence
        both = zip(found.points, found.inputs, strict=True) if found else ()
        return [point or self._start_of(inputs) for point, inputs in both]

    def _start_of(self, inputs: Inputs) -> RunPoint:
        origin = self.provenance
        return RunPoint(inputs, run_seed(origin.seed, 0), image_hash=origin.image_hash)

    @property
    def _both_outcomes(self) -> bool:
        return 0 < self.to_reject < len(self.trials)

    def _reservations(self) -> Iterator[str]:
        if self.unequal_path:
            yield "But their paths differ, and cost the same by chance."
        if self.differs_outside:
            yield "But the time outside the windows depends on the input."
        if self._both_outcomes:
            yield (
                f"The {len(self.trials) - self.to_reject:,} inputs that the reference accepts and "
                f"the {self.to_reject:,} that it rejects were compared apart."
            )
            for to_reject in {True, False} - {group.to_reject for group in self._compared_groups}:
                yield f"No two that it {_ANSWER[to_reject]} could be compared."
        elif self.to_reject:
            yield "The reference rejects them all, so no valid input was timed."
        lengths = {group.lengths for group in self.firsts}
        if alone := len(lengths - {group.lengths for group in self._compared_groups}):
            yield f"{alone:,} of {len(lengths):,} lengths had only one input, so show nothing."
        if (failed := self.failed) and failed != self.to_reject:
            yield f"{failed:,} of the runs ended with a non-zero exit code."
        low, high = min(self.by_length), max(self.by_length)
        span = f"{len(self.by_length):,} lengths from {low:,} to " * (low < high)
        more = ", and {:,} in {:,} further runs".format(*self.longer) if self.longer else ""
        yield f"The field {self.primary} had {span}{count(high, 'byte')}{more}."
        yield from self._basis()
        yield "This says nothing of other paths, or of data that was not varied."

    def _basis(self) -> Iterator[str]:
        return self.followed.sentences() if self.followed else iter([NOT_FOLLOWED])

    @property
    def fit(self) -> tuple[float, float] | None:
        """Cycles a byte, and fixed cycles: least squares through each length's median."""
        if len(self.by_length) < 2:
            return None
        medians = [histogram.median for histogram in self.by_length.values()]
        slope, intercept = statistics.linear_regression(list(self.by_length), medians)
        return slope, intercept

    def remarks(self) -> Iterator[Message]:
        if not self.complete:
            yield Message(
                Tone.WARNING, f"The session ended early, after {count(len(self.trials), 'run')}."
            )
        if self.first_fault:
            fault = self.first_fault.as_message()
            headline, wrong = f"{count(self.faults, 'run')} went wrong.", self._notable.get(_WRONG)
            point = self._start_of(wrong.inputs) if wrong else None
            yield Message(Tone.BAD, headline, fault, fault.places, point)
        yield from (warning.as_message() for warning in self.warnings)

    def tables(self) -> dict[str, Table]:
        if not self.total:
            return {}
        windows = self.windows if len(self.windows) > 1 else {}
        tables = self._place_tables()
        tables["Spread"] = report.spread_table("window", windows | {"total": self.total})
        if self.fit:
            tables["Lengths"] = report.spread_table("length", dict(sorted(self.by_length.items())))
        if self.moving_accesses:
            tables["Addresses"] = report.address_table(self.moving_accesses)
        if len(self.total) > 1:
            tables["Extremes"] = self._extremes()
        return tables

    def _extremes(self) -> Table:
        trials = {name: self._notable[name] for name in (_FASTEST, _SLOWEST)}
        rows = [
            (name, number(each.cycles), *(hex_text(v, most=32) for v in each.inputs.values()))
            for name, each in trials.items()
        ]
        points = [self._start_of(each.inputs) for each in trials.values()]
        return Table(["run", "cycles", *trials[_FASTEST].inputs], rows, points=points)

    def _place_tables(self) -> dict[str, Table]:
        followed = self.followed or Followed()
        groups = {
            "Suspects": followed.unturned,
            "Went both ways": followed.turned,
            "Excused": followed.excused,
        }
        return {
            title: findings_table(title, group, "Varied data")
            for title, group in groups.items()
            if group
        }

    def figures(self) -> dict[str, Figure]:
        if not self.total:
            return {}
        histograms = dict(self.windows)
        if len(histograms) != 1:
            histograms = {"All windows": self.total, **histograms}
        origin = self.provenance
        figures = {name: report.histogram(name, each, origin) for name, each in histograms.items()}
        if fit := self.fit:
            figures = {
                "Against length": report.against_length(self.by_length, fit, origin)
            } | figures
        return self.annotated(figures)

    def settings(self) -> list[tuple[str, str]]:
        return [*given_facts(self.given), *self.provenance.facts()]

    def present(self) -> Iterator[Block]:
        yield from (self.verdict, *self.remarks())
        tables = self.tables()
        if self.total:
            yield from ("", tables["Spread"])
        if fit := self.fit:
            yield from ("", tables["Lengths"], f"Fitted: {report.fit_text(fit)}.")
        elif len(self.total) > 1:
            yield from ("", report.text_histogram(self.total))
        if self.divergence:
            yield from ("", report.divergence_facts(self.divergence))
        for table in self._place_tables().values():
            yield from ("", table)
        if self.moving_accesses:
            yield from ("", *report.first_addresses(tables["Addresses"], len(self.moving_accesses)))
        yield from ("", Facts(self.settings()))

    def to_json(self) -> dict[str, Any]:
        fit = self.fit
        return {
            "runs": len(self.trials),
            **self.total.to_json(),
            "constant": self.constant,
            "verdict": self.verdict,
            "same_path": self._same_path(),
            "divergence": self.divergence and self.divergence.to_json(),
            "suspects": self.followed.suspects_json() if self.followed else [],
            "followed": self.followed and self.followed.to_json(),
            "windows": [{"name": name} | found.to_json() for name, found in self.windows.items()],
            "lengths": [
                {"length": n} | self.by_length[n].to_json() for n in sorted(self.by_length)
            ],
            "cycles_per_byte": fit and fit[0],
            "fixed_cycles": fit and fit[1],
            "dependent_addresses": [access.to_json() for access in self.moving_accesses],
            "longer": self.longer and dict(zip(("length", "runs"), self.longer, strict=True)),
            "compared": self.compared,
            "rejected": self.to_reject,
            "differs_outside": self.differs_outside,
            "given": {name: value.hex() for name, value in self.given.items()},
            "warnings": [warning.to_json() for warning in self.warnings],
            "failed": self.failed,
            "faults": self.faults,
            "error": self.first_fault and self.first_fault.to_json(),
            "complete": self.complete,
            "provenance": self.provenance.to_json(),
        }

    def _same_path(self) -> bool | None:
        if self.unequal_time or self.unequal_path:
            return False
        return True if not self._why_no_verdict() and self.trials[0].path is not None else None

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        """One row a run. Hex has a 0x, so that a spreadsheet does not take it for a number.

        The first row also has the settings and the warnings of the whole session.

        Args:
            path: The file to write.
        """
        settings = "; ".join(f"{label}: {text}" for label, text in self.settings())
        of_session = [settings, " ".join(warning.message for warning in self.warnings)]
        names = list(self.trials[0].inputs) if self.trials else []
        windows = [f"{name} cycles" for name in self.windows]  # a field may have the same name
        more = ["reference rejects", "session settings", "session warnings"]
        with files.writing_csv(as_path("path", path)) as write_row:
            write_row(["run", "status", "match", "cycles", *windows, *names, *more])
            for index, trial in enumerate(self.trials):
                cycles = {window.name: window.cycles for window in trial.windows}
                counts = [trial.cycles, *map(cycles.get, self.windows)]
                data = [f"0x{value.hex()}" if value else "" for value in trial.inputs.values()]
                notes = ["", ""] if index else of_session
                write_row(
                    [index, trial.status, trial.match, *counts, *data, trial.to_reject, *notes]
                )
