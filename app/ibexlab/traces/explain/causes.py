"""What an explanation consists of, and how it reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ibexlab.base.presentation import Block, Facts, Message, Table, Text, Tone, count, number
from ibexlab.base.run_point import RunPoint
from ibexlab.toolchain.code_map import Instruction
from ibexlab.traces.analysis.result import SampleTable
from ibexlab.traces.explain.kinds import Kind

CAUSES_TOLD = 3
"""In full, in a terminal or a notebook."""

NO_PROOF = "The probe and the model have no glitches, so a pass is no proof."


def _line(instruction: Instruction) -> str:
    return instruction.source_line if instruction.file else instruction.function


def _brief(instruction: Instruction | None) -> str:
    """For a table, in which a macro's line follows that of its call."""
    if instruction is None:
        return "before the run"
    if instruction.macro and instruction.macro[0] == instruction.file:
        return f"{instruction.source} > {instruction.macro[1]}"
    return _line(instruction)


def _quoted(instruction: Instruction) -> str:
    return f"'{instruction.short_text}' {'at' if instruction.file else 'in'} {_line(instruction)}"


def _calls(instruction: Instruction) -> str:
    """The chain of inlined calls, if there is one."""
    frames = instruction.frames if len(instruction.frames) > 1 else ()
    return " > ".join(scope.name + f" ({place})" * bool(place) for scope, place in frames)


def _json(instruction: Instruction | None) -> dict[str, Any] | None:
    if instruction is None:
        return None
    return instruction.to_json() | {"frames": [frame.to_json() for frame in instruction.frames]}


@dataclass(frozen=True)
class Value:
    """One of the two values that met, in a row of the fixed class."""

    value: int
    """As it is on the wire."""
    unmasked: bool
    """Whether it leaks by itself."""
    origin: str
    """One of computed, input, memory, random, constant, and unknown if it precedes the run."""
    field: str | None
    """For an input: its field and first byte, as in key[4]."""
    instruction: Instruction | None
    """That computed it, or first loaded it."""
    via: tuple[Instruction, ...]
    """The last store, and the last load or move, that passed it on."""
    driver: Instruction | None
    """That put it on the wire."""
    skipped: bool
    """Whether the driver follows a taken branch, and was not executed."""
    register: str | None
    point: RunPoint | None
    """At `instruction`."""

    @property
    def line(self) -> str:
        return _line(self.instruction) if self.instruction else "before the run"

    @property
    def story(self) -> str:
        held = f"{self.value:#010x}" + f" from {self.register}" * bool(self.register)
        held += ", unmasked" * self.unmasked
        if self.instruction is None:
            return f"{held}: left from before the run"
        how = {
            "computed": "computed",
            "input": f"read from the input {self.field}",
            "memory": "read from the program's data",
            "random": "drawn at random",
            "constant": "a constant, given",
        }[self.origin]
        parts = [f"{held}: {how} by {_quoted(self.instruction)}"]
        if calls := _calls(self.instruction):
            parts[0] += f", in {calls}"
        if self.via:
            parts.append(f"passed on by {' and '.join(map(_quoted, self.via))}")
        if self.driver and (self.skipped or self.driver not in (self.instruction, *self.via)):
            parts.append(
                f"put on the wire by {'the skipped ' * self.skipped}{_quoted(self.driver)}"
            )
        return "; ".join(parts)

    def to_json(self) -> dict[str, Any]:
        return {
            **(_json(self.instruction) or {"file": None, "line": None, "instruction": None}),
            "value": self.value,
            "unmasked": self.unmasked,
            "origin": self.origin,
            "field": self.field,
            "register": self.register,
            "via": list(map(_json, self.via)),
            "driver": _json(self.driver),
            "skipped": self.skipped,
        }


@dataclass(frozen=True)
class Cause:
    """All leaks of one line that have the same kind, wire and two lines behind them.

    The instructions and values are those of the strongest.
    """

    instruction: Instruction
    kind: Kind
    signal: str
    """The wire: operand_a, operand_b, result, load_bus, store_bus, or as in "register a0"."""
    t: float
    """Of this wire alone, without noise."""
    before: Value
    after: Value
    cycles: Sequence[int]
    """Of the window, the strongest first."""
    samples: Sequence[int]
    """The leaking ones that it explains, those of the strongest cycle first."""
    point: RunPoint

    @property
    def headline(self) -> str:
        wire = self.signal.replace("_", " ")
        return f"{_line(self.instruction)}: {self.kind.title} ({wire}, t {self.t:+,.1f})"

    @property
    def where(self) -> str:
        more = f" and {len(self.cycles) - 1:,} more" * (len(self.cycles) > 1)
        within = _calls(self.instruction) or self.instruction.function
        return f"'{self.instruction.short_text}' in {within}; cycle {self.cycles[0]:,}{more}"

    def present(self) -> Iterator[Block]:
        yield Text(self.headline, Tone.STRONG)
        yield Facts(
            [
                ("at", self.where),
                ("before", self.before.story),
                ("after", self.after.story),
                ("why", self.kind.reason),
                ("remedy", self.kind.remedy),
            ]
        )

    def to_json(self) -> dict[str, Any]:
        return (_json(self.instruction) or {}) | {
            "kind": self.kind.name,
            "signal": self.signal,
            "t": self.t,
            "before": self.before.to_json(),
            "after": self.after.to_json(),
            "cause": f"{self.kind.title.capitalize()}. {self.kind.reason}",
            "remedy": self.kind.remedy,
            "cycles": list(self.cycles),
            "samples": list(self.samples),
        }


@dataclass(frozen=True)
class Unexplained:
    """The leaking samples of one line that have no cause, for one reason."""

    instruction: Instruction | None
    reason: str
    samples: Sequence[int]

    def to_json(self) -> dict[str, Any]:
        where = self.instruction.to_json() if self.instruction else {"file": None, "line": None}
        return where | {"reason": self.reason, "samples": list(self.samples)}


@dataclass(frozen=True)
class CauseTable(SampleTable):
    causes: Sequence[Cause] = ()


@dataclass(frozen=True)
class Causes:
    causes: Sequence[Cause] = ()
    """Line by line, the strongest first."""
    unexplained: Sequence[Unexplained] = ()
    rows: int = 0
    """How many were replayed."""
    cautions: Sequence[str] = ()

    def remarks(self) -> Iterator[Message]:
        if self.causes:
            explained = len({sample for cause in self.causes for sample in cause.samples})
            lines = len({_line(cause.instruction) for cause in self.causes})
            yield Message(
                Tone.PLAIN,
                f"{count(len(self.causes), 'cause')} on {count(lines, 'line')}, for "
                f"{count(explained, 'leaking sample')}.",
                f"Each wire was tested alone, on {self.rows:,} replayed rows. {NO_PROOF}",
            )
        for reason in dict.fromkeys(one.reason for one in self.unexplained):
            left = sum(len(one.samples) for one in self.unexplained if one.reason == reason)
            yield Message(Tone.WARNING, f"Unexplained: {count(left, 'leaking sample')}.", reason)
        yield from (Message(Tone.WARNING, caution) for caution in self.cautions)
        if not self.causes:
            yield Message(Tone.PLAIN, NO_PROOF)

    def tables(self) -> dict[str, Table]:
        tables: dict[str, Table] = {}
        if causes := self.causes:
            rows: list[list[object]] = [
                [
                    Text(f"{cause.t:+,.1f}", number=abs(cause.t)),
                    _brief(cause.instruction),
                    cause.signal.replace("_", " "),
                    cause.kind.name.replace("_", " "),
                    _brief(cause.before.instruction),
                    _brief(cause.after.instruction),
                ]
                for cause in causes
            ]
            tables["Causes"] = CauseTable(
                ["t", "line", "wire", "cause", "before, from", "after, from"],
                rows,
                [cause.instruction.source for cause in causes],
                [cause.point for cause in causes],
                [cause.samples[:1] for cause in causes],
                causes,
            )
        if left := self.unexplained:
            rows = [
                [
                    _line(one.instruction) if one.instruction else "no source",
                    number(len(one.samples)),
                    number(one.samples[0]),
                ]
                for one in left
            ]
            tables["Unexplained"] = SampleTable(
                ["unexplained at", "samples", "the first"],
                rows,
                [one.instruction.source if one.instruction else None for one in left],
                samples=[one.samples[:1] for one in left],
            )
        return tables

    def present(self) -> Iterator[Block]:
        """The first cause of each of the first few kinds."""
        first_of_kind: dict[Kind, Cause] = {}
        for cause in self.causes:
            first_of_kind.setdefault(cause.kind, cause)
        for cause in list(first_of_kind.values())[:CAUSES_TOLD]:
            yield from ("", *cause.present())

    def to_json(self) -> dict[str, Any]:
        return {
            "causes": [cause.to_json() for cause in self.causes],
            "unexplained": [one.to_json() for one in self.unexplained],
            "replayed_rows": self.rows,
            "explanation_notes": [*self.cautions, NO_PROOF],
        }
