"""What the Traces page is set to. Numbers are as they were typed, and are read when needed."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.gui.model.choices import parse_span, real_number, whole_number
from ibexlab.gui.model.command_line import Option, plain_command
from ibexlab.traces.plan import DEFAULT_NOISE, PROBE, CapturePlan

SEEDED = "seeded"


def campaigns_folder() -> Path:
    return paths.data_dir() / "campaigns"


def unused_folder(experiment: str) -> Path:
    """Where a campaign goes for which the user names no folder."""
    numbered = (campaigns_folder() / f"{experiment}-{number}" for number in itertools.count(1))
    return next(folder for folder in numbered if not folder.exists())


@dataclass(frozen=True)
class CaptureChoice:
    kind: str
    traces: str
    vary: tuple[str, ...]
    file: Path | None
    fields: Mapping[str, str]
    window: str
    cycles: str
    decimate: str
    rng: str
    noise: str
    weights: Mapping[str, str]
    scope: str
    scope_options: str

    @property
    def probed(self) -> bool:
        return self.scope == PROBE

    def count(self) -> int | None:
        return whole_number(self.traces, "number of traces")

    def driver_options(self) -> dict[str, str]:
        options = {}
        for word in self.scope_options.replace(",", " ").split():
            name, equals, value = word.partition("=")
            if not equals:
                raise InputError(f"The scope's option {word!r} has no value.", "Write NAME=VALUE.")
            options[name] = value
        return options

    def plan(self) -> CapturePlan:
        first, end = parse_span(self.cycles.strip() or ":", "cycles")
        decimate = whole_number(self.decimate, "decimation")
        noise = real_number(self.noise, "noise")
        return CapturePlan(
            kind=self.kind,
            vary=self.vary,
            fields=self.fields,
            inputs_file=self.file,
            window=self.window.strip() or None,
            first_cycle=first,
            end_cycle=end,
            decimate=1 if decimate is None else decimate,
            scope=self.scope,
            scope_options=self.driver_options(),
            noise=DEFAULT_NOISE if noise is None else noise,
            weights={
                name: weight
                for name, text in self.weights.items()
                if (weight := real_number(text, f"weight of {name}")) is not None
            },
        )

    def options(self) -> Iterator[Option]:
        plan = self.plan()
        yield "plan", plan.kind
        yield "traces", self.count()
        yield from (("vary", part) for part in plan.vary)
        yield "inputs", str(self.file) if self.file else None
        yield "window", plan.window
        yield "cycles", self.cycles.strip() or None
        yield "decimate", None if plan.decimate == 1 else plan.decimate
        yield "rng", None if self.rng == SEEDED else self.rng
        yield "noise", None if plan.noise == DEFAULT_NOISE else str(plan.noise)
        yield from (("weight", f"{name}={value}") for name, value in plan.weights.items())
        yield "scope", None if self.probed else plan.scope
        yield from (("scope-option", "=".join(pair)) for pair in plan.scope_options.items())


@dataclass(frozen=True)
class Statistic:
    name: str
    """As `ibexlab analyze` has it."""
    order: int = 1
    pairs: bool = False


FIRST_ORDER = Statistic("ttest")
STATISTICS = {
    "t-test, first order": FIRST_ORDER,
    "t-test, second order": Statistic("ttest", 2),
    "t-test on pairs": Statistic("ttest", 2, pairs=True),
    "SNR": Statistic("snr"),
    "CPA on AES": Statistic("cpa"),
}


@dataclass(frozen=True)
class AnalysisChoice:
    statistic: Statistic = FIRST_ORDER
    samples: str = ""
    by: str = ""

    def command_line(self, folder: Path, *switches: str) -> str:
        statistic = self.statistic
        words = ["analyze", str(folder), statistic.name]
        if statistic.order != 1:
            words += ["--pairs"] if statistic.pairs else ["--order", str(statistic.order)]
        for name, text in ("samples", self.samples), ("by", self.by):
            words += [f"--{name}", text] if text else []
        return plain_command(*words, *switches)
