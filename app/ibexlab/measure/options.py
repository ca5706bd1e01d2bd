"""The options that several kinds of measurement share."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import (
    ChoiceOption,
    FileOption,
    IntegerOption,
    LengthsOption,
    ListOption,
    MappingOption,
    ObjectOption,
    Option,
    SwitchOption,
)
from ibexlab.chip.core import Core
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.parameters import Choices
from ibexlab.targets import Target
from ibexlab.targets.address import PATTERNS

DEFAULT_MAX_CYCLES = 100_000_000
ONE_A_LINE = r".+"

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class _SeedInHex(Option):
    """As --json spells it. From Python it may be the number that a result has."""

    metavar: str = "HEX"

    def check(self, value: Any) -> str:
        text = f"{int(value):016x}" if isinstance(value, Integral) else str(super().check(value))
        if not re.fullmatch("[0-9a-fA-F]{1,16}", text):
            remedy = "Give the 16 hex digits that --json has as run_seed."
            raise InputError(f"{text!r:.40} is not the seed of a run.", remedy)
        return text


ParameterChoices = Annotated[
    Choices | None,
    MappingOption("Choose a parameter. May be repeated.", flag="--set", label="Parameters"),
]
Flags = Annotated[
    str | Sequence[str],
    ListOption("More compiler flags, as in --flags=-Os.", metavar="FLAGS", item=ONE_A_LINE),
]
CompilerName = Annotated[
    AnyPath | None,
    ObjectOption(
        "gcc, clang, or the path of either.", metavar="COMPILER", empty="the manifest's, or gcc"
    ),
]
CoreName = Annotated[
    str | Core,
    ObjectOption("ibex, and options such as +zkn, which `list --cores` describes.", metavar="CORE"),
]
TargetName = Annotated[str | Target, ObjectOption(f"One of {PATTERNS}.", metavar="TARGET")]
Seed = Annotated[int, IntegerOption("Every random choice follows from it.", limit=limits.SEED)]
RunSeed = Annotated[
    str | int | None, _SeedInHex("Repeat the run that had this run_seed.", empty="a first run's")
]
CycleLimit = Annotated[
    int | None,
    IntegerOption(
        "End a run after this many cycles.",
        label="Cycle limit",
        empty="the manifest's, or 100 million",
        limit=limits.CYCLE_LIMIT,
    ),
]
RandomSource = Annotated[
    str,
    ChoiceOption(
        "With zero, proact_random() gives zeros, which switches masks off.",
        label="Random source",
        choices=("seeded", "zero"),
    ),
]
SecureSend = Annotated[bool, SwitchOption("Read the program back after uploading it.")]
Input = Annotated[
    Data | None, ObjectOption("The primary input: hex text, or @FILE.", metavar="DATA")
]
FIELDS = MappingOption("Another input. May be repeated.", flag="--field", metavar="NAME=DATA")
Fields = Annotated[Mapping[str, Data] | None, FIELDS]
Jobs = Annotated[
    int | None, IntegerOption("Simulators at a time.", empty="one a processor", limit=limits.JOBS)
]
Vary = Annotated[
    Sequence[str],
    ListOption("A field or range to vary, as in sk[0:768]. Repeat it.", metavar="FIELD"),
]
InputLengths = Annotated[
    Sequence[int],
    LengthsOption(
        "Of the primary input, in bytes.", flag="--length", label="Lengths", empty="the example's"
    ),
]
InputsFile = Annotated[
    Path | None,
    FileOption(
        "One hex input a line, or a CSV of fields.", flag="--inputs", label="File of inputs"
    ),
]
