"""The signal-to-noise ratio of a field's bytes, and CPA on the first round of AES."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.arguments import require
from ibexlab.errors import InputError
from ibexlab.experiment.manifest import suggest
from ibexlab.experiment.ranges import parse_range
from ibexlab.presentation import Block, Presentable
from ibexlab.progress import Progress
from ibexlab.traces.analysis.classes import ClassSums, Floats, aes_first_round_model, f_quantile
from ibexlab.traces.analysis.reading import (
    WHOLE,
    Span,
    chosen_samples,
    origin_json,
    place_json,
    read,
)
from ibexlab.traces.analysis.reports import cpa_report, snr_report
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.store import Campaign, require_campaign

_BLOCK_BYTES = 16
_CEILING_CHANCE = 0.05
_MOST_SUMS = 1 << 23  # 64 MB; longer traces are read in several passes


@dataclass(frozen=True)
class _Labels:
    """Bytes of a field, by which the traces are sorted into classes."""

    campaign: Campaign
    array: str
    columns: range

    @classmethod
    def choose(cls, campaign: Campaign, text: str | None) -> _Labels:
        require("by", text, str | None, "a field's name, or a range such as 'data[0:4]'")
        part = parse_range(text or campaign.details["primary"])
        arrays = {
            n: f"{kind}/{n}" for kind in ("outputs", "inputs") for n in campaign.field_names(kind)
        }
        if part.field not in arrays:
            raise InputError(
                f"There is no field called {part.field!r}.", suggest(part.field, arrays)
            )
        width = campaign.details["widths"][arrays[part.field]]
        columns = range(width)[part.start : part.stop or part.start + _BLOCK_BYTES]
        if not 0 < len(columns) <= 256 or (part.stop or 0) > width:
            raise InputError(f"Cannot use {part}: the field has {width} bytes.", "Choose 1 to 256.")
        return cls(campaign, arrays[part.field], columns)

    @property
    def field(self) -> str:
        return self.array.partition("/")[2]

    def of(self, rows: NDArray[np.int64]) -> NDArray[np.uint8]:
        return np.asarray(self.campaign.values(self.array, rows)[:, self.columns])

    def passes(self, samples: range) -> Iterator[range]:
        width = _MOST_SUMS // (256 * len(self.columns))
        return (samples[start : start + width] for start in range(0, len(samples), width))

    def stream(self, samples: range, progress: Progress, title: str) -> Iterator[tuple[Any, Any]]:
        """Traces and labels. The fixed class of a t-test would only skew the statistics."""
        for batch in read(self.campaign, samples, progress, title):
            if (random := ~batch.fixed).any():
                yield batch.traces[random], self.of(batch.rows)[random]


@dataclass(frozen=True)
class SignalToNoise(Presentable):
    campaign: Campaign
    field: str
    offsets: range
    samples: range
    snr: Floats
    """By byte and sample."""
    floor: float
    """What noise alone gives, on average, with this many traces."""
    ceiling: float | None
    """What noise alone exceeds anywhere in one campaign of twenty; None if traces are too few."""
    traces: int

    def present(self) -> Iterator[Block]:
        return snr_report(self.to_json())

    def to_json(self) -> dict[str, Any]:
        peaks = [
            {"byte": offset, "snr": float(curve.max())}
            | place_json(self.campaign, self.samples[curve.argmax()])
            for offset, curve in zip(self.offsets, self.snr, strict=True)
        ]
        summary = {"field": self.field, "max_snr": float(self.snr.max())}
        summary |= {"floor": self.floor, "ceiling": self.ceiling}
        return origin_json(self.campaign, self.traces) | summary | {"peaks": peaks}


def signal_to_noise(
    campaign: Campaign,
    *,
    by: str | None = None,
    samples: Span = WHOLE,
    progress: Progress | None = None,
) -> SignalToNoise:
    """For each byte of `by`, an input or output: by default the first 16 of the primary input."""
    require_campaign(campaign)
    chosen = chosen_samples(campaign, samples, campaign.shortest)
    labels, parts = _Labels.choose(campaign, by), []
    for part in labels.passes(chosen):
        sums = ClassSums(len(labels.columns), len(part))
        for traces, values in labels.stream(part, progress or Progress(), "Summing"):
            sums.add(traces, values)
        _require_variety(sums, labels, sums.classes + 1)
        parts.append(sums.snr())
    between, within = sums.classes - 1, sums.traces - sums.classes
    snr, floor = np.hstack(parts), between / within
    highest = f_quantile(_CEILING_CHANCE / snr.size, between, within)
    ceiling = highest and highest * floor
    return SignalToNoise(
        campaign, labels.field, labels.columns, chosen, snr, floor, ceiling, sums.traces
    )


@dataclass(frozen=True)
class KeyRecovery(Presentable):
    campaign: Campaign
    checkpoints: list[int]
    """Numbers of traces."""
    scores: Floats
    """The highest |correlation| of any sample: by checkpoint, byte and guess."""
    peaks: NDArray[np.int64]
    """Where that is with all traces: by byte and guess."""
    true_key: bytes | None
    """From the field `key`, if it is the same in every row."""

    @property
    def key(self) -> bytes:
        return bytes(self.scores[-1].argmax(axis=1).tolist())

    @property
    def warnings(self) -> list[str]:
        blind = np.flatnonzero(self.scores[-1].max(axis=1) == 0).tolist()
        listed = ", ".join(map(str, blind))
        return (
            [f"Nothing varies with the bytes {listed}: their guesses mean nothing."]
            if blind
            else []
        )

    @property
    def ranks(self) -> NDArray[np.int64] | None:
        """Of the true key's bytes, from 1: by checkpoint and byte. A tie counts against it."""
        if self.true_key is None:
            return None
        true_scores = self.scores[:, range(len(self.true_key)), list(self.true_key)]
        return np.asarray((self.scores >= true_scores[:, :, None]).sum(axis=2))

    def present(self) -> Iterator[Block]:
        return cpa_report(self.to_json())

    def to_json(self) -> dict[str, Any]:
        ranks = [] if self.ranks is None else self.ranks.tolist()
        return origin_json(self.campaign, self.checkpoints[-1]) | {
            "key": self.key.hex(),
            "true_key": self.true_key and self.true_key.hex(),
            "match": self.true_key and self.key == self.true_key,
            "warnings": self.warnings,
            "bytes": [
                {"guess": guess, "correlation": float(self.scores[-1, index, guess])}
                | place_json(self.campaign, int(self.peaks[index, guess]))
                for index, guess in enumerate(self.key)
            ],
            "ranks": [
                {
                    "traces": traces,
                    "ranks": of_bytes,
                    "log2_product": math.log2(math.prod(of_bytes)),
                }
                for traces, of_bytes in zip(self.checkpoints, ranks, strict=False)
            ],
        }


def attack_aes(
    campaign: Campaign,
    *,
    by: str | None = None,
    samples: Span = WHOLE,
    progress: Progress | None = None,
) -> KeyRecovery:
    """Correlate with the Hamming weight of the first S-boxes' outputs; `by` is the plaintext."""
    require_campaign(campaign)
    chosen = chosen_samples(campaign, samples, campaign.shortest)
    labels, model = _Labels.choose(campaign, by), aes_first_round_model()
    scores: dict[int, Floats] = {}
    peaks = np.zeros((len(labels.columns), 256), np.int64)
    for part in labels.passes(chosen):
        stream = labels.stream(part, progress or Progress(), "Correlating")
        for sums, last in _at_checkpoints(ClassSums(len(peaks), len(part)), stream):
            if last:
                _require_variety(sums, labels, 3)
            best = scores.setdefault(sums.traces, np.zeros(peaks.shape))
            for byte in range(len(peaks)):
                strength = np.abs(sums.correlations(byte, model))
                highest = strength.max(axis=1)
                if last:
                    better = highest >= best[byte]
                    peaks[byte, better] = part.start + strength.argmax(axis=1)[better]
                np.maximum(best[byte], highest, out=best[byte])
    return KeyRecovery(
        campaign, list(scores), np.array(list(scores.values())), peaks, _constant_key(labels)
    )


def _at_checkpoints(
    sums: ClassSums, stream: Iterator[tuple[Any, Any]]
) -> Iterator[tuple[ClassSums, bool]]:
    """The sums after 10, 20, 50, 100, 200... traces, and after the last."""
    marks = (digit * 10**power for power in itertools.count(1) for digit in (1, 2, 5))
    mark = next(marks)
    for traces, values in stream:
        while len(traces):
            if sums.traces == mark:
                yield sums, False
                mark = next(marks)
            room = mark - sums.traces
            sums.add(traces[:room], values[:room])
            traces, values = traces[room:], values[room:]
    yield sums, True


def _require_variety(sums: ClassSums, labels: _Labels, fewest: int) -> None:
    if sums.classes < 2:
        cause = f"{labels.field} does not vary in this campaign."
        raise InputError(cause, f"Choose another field, or capture with the plan {RANDOM}.")
    if sums.traces < fewest:
        raise InputError(f"{sums.traces} traces are too few.", "Resume the campaign with more.")


def _constant_key(labels: _Labels) -> bytes | None:
    campaign = labels.campaign
    if campaign.details["widths"].get("inputs/key", 0) < labels.columns.stop:
        return None
    key, first = _Labels(campaign, "inputs/key", labels.columns), None
    for batch in campaign.batches(range(0)):
        keys = key.of(batch.rows)
        first = keys[0] if first is None else first
        if (keys != first).any():
            return None
    return None if first is None else first.tobytes()
