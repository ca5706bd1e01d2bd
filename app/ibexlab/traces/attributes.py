"""The attributes of a campaign's Zarr group: where it is from, and how many rows count."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NoReturn, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    model_validator,
)

from ibexlab.base.errors import InputError
from ibexlab.base.figure import Clock
from ibexlab.measure.provenance import Provenance
from ibexlab.traces.plan import PROBE, CapturePlan

FORMAT = 2
SEAL = "seal"
"""The attribute that holds a hash of all the others."""


def lengths_array(array: str) -> str:
    """Where the rows' lengths are: those of inputs/key in input_lengths/key."""
    return "lengths" if array == "traces" else array.replace("s/", "_lengths/", 1)


def _inside(path: str) -> str:
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
        raise ValueError("it leads out of the campaign")
    return path


def _provenance(stored: Any) -> Provenance:
    try:
        untyped = Provenance.from_json({"simulator": None, **stored})
    except TypeError as error:
        raise ValueError("it is incomplete") from error
    return _PROVENANCE.validate_python(untyped.to_json())


_PROVENANCE = TypeAdapter(Provenance)
_InnerPath = Annotated[str, AfterValidator(_inside)]


class _Stored(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class StoredPlan(_Stored):
    """A CapturePlan with its values in hex, and the campaign's own copy of the file of inputs."""

    kind: str
    vary: list[str]
    input: None = None
    fields: dict[str, str]
    inputs_file: _InnerPath | None
    window: str | None
    first_cycle: int
    end_cycle: int | None
    decimate: int
    scope: str
    scope_options: dict[str, str]
    noise: float
    weights: dict[str, float]
    function: str | None = None
    call: PositiveInt = 1

    @property
    def probed(self) -> bool:
        return self.scope == PROBE

    def located_in(self, folder: Path) -> CapturePlan:
        values = self.model_dump(exclude={"function", "call"})  # the cycles are that call's
        values["inputs_file"] = self.inputs_file and folder / self.inputs_file
        return CapturePlan(**values)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        try:
            self.located_in(Path())
        except InputError as error:
            raise ValueError(error.cause.rstrip(".")) from error
        return self


class Snapshot(_Stored):
    """How to make the campaign's session again."""

    experiment: _InnerPath
    parameters: dict[str, str]
    flags: list[str]
    core: str
    seed: int
    max_cycles: PositiveInt
    rng: str
    compiler: str | None = None
    """As it was chosen. A resume runs the stored program, and needs no compiler."""


class StoredChip(_Stored):
    design: str
    clock: PositiveInt
    simulated: bool


class StoredCall(_Stored):
    function: str
    number: PositiveInt
    calls: PositiveInt
    first_cycle: NonNegativeInt
    end_cycle: PositiveInt


class EngineFromRow(_Stored):
    """The simulator of the rows from this one on."""

    row: NonNegativeInt
    engine: Literal["model", "rtl"]
    simulator: str | None


class StoredSetup(_Stored):
    """The set-up's report. Only what later commands need is checked."""

    model_config = ConfigDict(extra="allow")

    known_answer: bool | None
    window: str
    call: StoredCall | None = None
    generated: bool | None = None
    """None in a campaign from before that was noted."""
    warnings: list[str]


class Contents(_Stored):
    """What every campaign says of its arrays, whether it was captured or imported."""

    ibexlab_campaign: PositiveInt
    notice: str
    inputs: list[_InnerPath]
    outputs: list[_InnerPath]

    planned: NonNegativeInt
    rows: NonNegativeInt
    faults: NonNegativeInt
    shortest: NonNegativeInt | None
    longest: NonNegativeInt | None
    widths: dict[str, NonNegativeInt]
    """The columns in use of each array that has columns."""
    notes_clipping: bool = False
    """Whether there is an array `clipped`."""

    salt: NonNegativeInt = 0
    """Enters each row's checksum, so that another campaign's rows do not pass."""
    files_hash: str | None = None
    """Of the list of the other files' hashes."""

    @property
    def has_checksums(self) -> bool:
        return self.ibexlab_campaign >= 2

    @property
    def field_arrays(self) -> dict[str, str]:
        """The array of each field's bytes, with that of their lengths."""
        arrays = [f"inputs/{name}" for name in self.inputs]
        arrays += [f"outputs/{name}" for name in self.outputs]
        return {array: lengths_array(array) for array in arrays}

    @model_validator(mode="after")
    def _counts_agree(self) -> Self:
        good = self.rows - self.faults
        _demand(
            {
                "there are more faults than rows": good >= 0,
                "shortest and longest do not fit the rows": (
                    (self.shortest is not None) == (self.longest is not None) == (good > 0)
                    and (self.shortest or 0) <= (self.longest or 0) <= self.widths.get("traces", 0)
                ),
                "widths does not list the arrays": (
                    not self.rows or set(self.widths) == {"traces", *self.field_arrays}
                ),
            }
        )
        return self


class Attributes(Contents):
    """Of a campaign that was captured here."""

    simulated: bool
    plan: StoredPlan
    snapshot: Snapshot
    provenance: Annotated[Provenance, PlainValidator(_provenance)]
    chip: StoredChip
    scope: dict[str, Any]
    setup: StoredSetup
    window: NonNegativeInt
    window_cycles: PositiveInt
    cycles_per_sample: PositiveFloat
    streams: Literal[1, 2] = 1
    """See schedule.STREAMS."""
    has_coprocessor: bool = False
    primary: str
    outputs: Annotated[list[_InnerPath], Field(min_length=1)]

    run_warnings: list[str] = []
    """Of the rows' runs, each kind once, unless the set-up gave it already."""
    later_engines: list[EngineFromRow] = []
    """Where a resume went on with another simulator than the rows before had."""

    @property
    def probe_ignores_extensions(self) -> bool:
        """Whether `result` is the ALU's sum where an extension gives the true result."""
        return self.ibexlab_campaign == 1

    @property
    def engines(self) -> list[EngineFromRow]:
        """Which simulator made which rows. Empty for a board."""
        if not self.simulated:
            return []
        origin = self.provenance  # the first release had only the RTL, and did not name it
        engine: Literal["model", "rtl"] = "model" if origin.engine == "model" else "rtl"
        first = EngineFromRow(row=0, engine=engine, simulator=origin.simulator)
        return list({one.row: one for one in (first, *self.later_engines)}.values())

    @property
    def engine(self) -> str | None:
        """All that have made rows, as in "model+rtl". None for a board."""
        return "+".join(sorted({one.engine for one in self.engines})) or None

    @property
    def capture(self) -> Attributes:
        return self

    @property
    def kind(self) -> str:
        return self.plan.kind

    @property
    def probed(self) -> bool:
        return self.plan.probed

    @property
    def clock(self) -> Clock:
        return Clock(self.plan.first_cycle, self.cycles_per_sample, self.chip.clock)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        snapshot, origin = self.snapshot, self.provenance
        _demand(
            {
                "primary is not an input": self.primary in self.inputs,
                "simulated does not fit the chip": self.simulated == self.chip.simulated,
                "snapshot and provenance differ": (
                    (snapshot.seed, snapshot.rng) == (origin.seed, origin.rng)
                ),
            }
        )
        return self


class StoredImport(_Stored):
    file: str
    sha256: str
    parts: dict[str, str]
    """The SHA-256 of each further file that was read, by its path beside `file`."""
    layout: str
    traces_from: str
    sample_type: str
    fields: dict[str, str]
    """The array of each field."""
    fixed_from: str | None
    warnings: list[str]


class ImportedAttributes(Contents):
    """Of a campaign that was made from a file. Asking it for what only a capture has is refused."""

    imported: StoredImport
    capture: Attributes | None
    """Those that the file carried, if it is an export of a captured campaign."""
    kind: Literal["random", "fixed-vs-random", "fixed-vs-fixed"]
    """Random stands for any traces that have no known fixed class."""
    primary_field: str | None

    @property
    def primary(self) -> str:
        if self.primary_field is None:
            if names := self.inputs + self.outputs:
                cause = "It is not known which field of the imported campaign is the input."
                raise InputError(cause, f"Name one with --by: {', '.join(names)}.")
            cause = "The imported campaign has traces, but no inputs or outputs."
            raise InputError(cause, "Import it again, with --field NAME=ARRAY.")
        return self.primary_field

    @property
    def simulated(self) -> bool | None:
        return self.capture.simulated if self.capture else None

    @property
    def engine(self) -> str | None:
        return self.capture.engine if self.capture else None

    @property
    def probed(self) -> bool:
        return self.capture is not None and self.capture.probed

    @property
    def clock(self) -> Clock | None:
        return self.capture.clock if self.capture else None

    def refuse(self) -> NoReturn:
        raise InputError(
            f"The campaign was imported from {self.imported.file}, so it has no program to run.",
            "This needs a campaign that was captured here.",
        )

    if TYPE_CHECKING:
        plan: ClassVar[StoredPlan]
        snapshot: ClassVar[Snapshot]
        provenance: ClassVar[Provenance]
        setup: ClassVar[StoredSetup]
    else:
        plan = snapshot = provenance = setup = property(refuse)


AnyAttributes = Attributes | ImportedAttributes


def read_attributes(details: Mapping[str, Any]) -> AnyAttributes:
    """Raises pydantic's ValidationError."""
    return (ImportedAttributes if "imported" in details else Attributes).model_validate(details)


def _demand(demands: Mapping[str, bool]) -> None:
    if broken := [fault for fault, holds in demands.items() if not holds]:
        raise ValueError(broken[0])


def seal_of(details: Mapping[str, Any]) -> str:
    """Raises ValueError if a number among them is not finite."""
    others = {key: value for key, value in details.items() if key != SEAL}
    return hashlib.sha256(json.dumps(others, sort_keys=True, allow_nan=False).encode()).hexdigest()
