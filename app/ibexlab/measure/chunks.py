"""Streaming an input of any size through the chip, as independent runs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Message, Tone
from ibexlab.base.progress import Progress
from ibexlab.experiment.hexdata import Data, file_of, read_data, stream_data
from ibexlab.experiment.interface import Inputs, Interface
from ibexlab.measure.compare import compare
from ibexlab.measure.result import Comparison, Finding, RunResult, Window, merge_warnings

_INDEPENDENT = Finding(
    "Each chunk is an independent run: no IV, counter or other state carries over to the next."
)
_MAX_LOG_CHARACTERS = 1 << 16
_LOG_CUT_MARK = "[log cut: later chunks are left out]\n"


@dataclass(frozen=True)
class Chunks:
    count: int
    inputs: Iterator[Inputs]
    """A piece of the primary field each, and the other fields unchanged."""


@dataclass(frozen=True)
class TellingChunk:
    """The one whose notes or call stack stand for all: the first that fails, or else the first."""

    number: int
    """From 1."""
    result: RunResult

    def explaining(self, total: RunResult, explained: RunResult) -> RunResult:
        """`total` with the explanation that this chunk has been given."""
        found = explained.explanation
        if found.start and total.runs > 1:
            remark = Message(Tone.QUIET, f"The replay is that of chunk {self.number:,}.")
            found = replace(found, remarks=(*found.remarks, remark))
        return replace(total, explanation=found)


def cut(
    interface: Interface, input: Data | None, fields: Mapping[str, Data] | None, size: int
) -> Chunks:
    primary = interface.input(interface.primary)
    if not isinstance(size, int) or size < 1 or not primary.accepts(size):
        raise InputError(
            f"Chunks of {size} bytes do not fit the field {primary.name}.",
            f"It takes {primary.sizes}.",
        )
    others = dict(fields or {})
    if input is None:
        input = others.pop(primary.name, primary.example or b"")
    shared = interface.complete(bytes(size), others)
    if (file := file_of(input)) and not os.path.isfile(file):  # noqa: PTH113 - Path's can raise
        input = read_data(input)  # a pipe can be read only once

    # A first pass, so that a fault at the end of a long file does not show only after hours.
    total = sum(map(len, stream_data(input, "The input")))
    if (total % size or not total) and not primary.accepts(total % size):
        raise InputError(
            f"The input of {total} bytes leaves a last chunk of {total % size}, but the field "
            f"{primary.name} takes {primary.sizes}.",
            "Pad the input.",
        )
    pieces = _pieces(stream_data(input), size) if total else iter([b""])
    return Chunks(max(1, -(-total // size)), ({**shared, primary.name: piece} for piece in pieces))


def _pieces(stream: Iterable[bytes], size: int) -> Iterator[bytes]:
    rest = b""
    for block in stream:
        rest += block
        whole = len(rest) - len(rest) % size
        yield from (rest[start : start + size] for start in range(0, whole, size))
        rest = rest[whole:]
    if rest:
        yield rest


def join(
    results: Iterable[RunResult], count: int, progress: Progress
) -> tuple[RunResult, TellingChunk]:
    """Outputs joined and cycles summed, up to the first run that does not end well."""
    total: RunResult | None = None
    telling: TellingChunk | None = None
    output, expected = bytearray(), bytearray()
    fields: dict[str, bytearray] = {}
    for result in results:
        total = _add(total, result) if total else result
        progress.step("Running chunks", total.runs, count)
        if telling is None or result.broke_off or (telling.result.passed and not result.passed):
            telling = TellingChunk(total.runs, result)
        output += result.output
        for name, content in result.fields.items():
            fields.setdefault(name, bytearray()).extend(content)
        if result.comparison:
            expected += result.comparison.expected or b""
        if result.status != "ok" or (result.comparison and result.comparison.expected is None):
            break
    assert total and telling, "there is always one chunk"

    error = total.error and replace(
        total.error, cause=f"Chunk {total.runs} of {count}: {total.error.cause}"
    )
    total = replace(
        total,
        fields={name: bytes(content) for name, content in fields.items()},
        joined_output=bytes(output),
        error=error,
        warnings=(_INDEPENDENT, *total.warnings),
    )
    if total.runs < count and total.cycles is not None:
        reason = f"only {total.runs} of {count} chunks have run"
        total = replace(total, cycles=None, not_measured=reason)
    if total.cycles is None and count > 1:  # sums that miss a chunk would pass for the whole
        total = replace(total, windows=())
    if total.comparison and total.comparison.expected is not None:
        total = compare(total, bytes(expected), total.comparison.source)
    if total.match and (wrong := telling.result.comparison) and not wrong.match:
        # A due rejection of the last chunk, or lengths that cancel out, must not hide it.
        summary = f"Chunk {telling.number} of {count}: {wrong.summary}"
        found = Comparison(wrong.source, bytes(expected), False, summary)
        total = replace(total, comparison=found, error=None)
    return total, telling


def _add(total: RunResult, latest: RunResult) -> RunResult:
    """The counts of both. Status, inputs and seed are those of the latest run."""
    windows = {window.name: window.cycles for window in total.windows}
    for window in latest.windows:
        windows[window.name] = windows.get(window.name, 0) + window.cycles
    measured = total.cycles is not None and latest.cycles is not None
    return replace(
        latest,
        log=_join_logs(total.log, latest.log),
        cycles=(total.cycles or 0) + (latest.cycles or 0) if measured else None,
        not_measured=total.not_measured or latest.not_measured,
        windows=tuple(Window(name, cycles) for name, cycles in windows.items()),
        window_count=total.window_count + latest.window_count,
        elapsed_cycles=total.elapsed_cycles + latest.elapsed_cycles,
        stack_bytes=total.stack_bytes and max(total.stack_bytes, latest.stack_bytes or 0),
        misaligned=total.misaligned + latest.misaligned,
        warnings=merge_warnings(total.warnings, latest.warnings),
        runs=total.runs + 1,
    )


def _join_logs(earlier: str, latest: str) -> str:
    if len(earlier) < _MAX_LOG_CHARACTERS or not latest:
        return earlier + latest
    return earlier if earlier.endswith(_LOG_CUT_MARK) else earlier + _LOG_CUT_MARK
