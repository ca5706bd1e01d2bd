"""The signal-to-noise ratio of a field's bytes, and CPA on the first round of AES."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.arguments import require, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Block, Presentable
from ibexlab.base.progress import Progress
from ibexlab.experiment.ranges import parse_range
from ibexlab.traces.analysis.aes_fit import key_and_misfit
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
_FEWEST_FOR_CPA = 10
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
        part = parse_range(text or campaign.attributes.primary)
        arrays = {
            n: f"{kind}/{n}" for kind in ("outputs", "inputs") for n in campaign.field_names(kind)
        }
        if part.field not in arrays:
            raise InputError(
                f"There is no field called {part.field!r}.", suggest(part.field, arrays)
            )
        width = campaign.attributes.widths[arrays[part.field]]
        columns = range(width)[part.start : part.stop or part.start + _BLOCK_BYTES]
        if not 0 < len(columns) <= 256 or (part.stop or 0) > width:
            raise InputError(f"Cannot use {part}: the field has {width} bytes.", "Choose 1 to 256.")
        return cls(campaign, arrays[part.field], columns)

    @property
    def field(self) -> str:
        return self.array.partition("/")[2]

    def of(self, rows: NDArray[np.int64]) -> NDArray[np.uint8]:
        return np.asarray(self.campaign.values(self.array, rows)[:, self.columns])

    def warnings(self) -> list[str]:
        lengths = self.campaign.attributes.field_arrays[self.array]
        for batch in self.campaign.batches(range(0)):
            if (self.campaign.values(lengths, batch.rows)[~batch.fixed] < self.columns.stop).any():
                return [f"In some rows {self.field} lacks some of these bytes, which count as 0."]
        return []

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
    ceiling: float
    """What noise alone exceeds anywhere in one campaign of twenty."""
    traces: int
    remarks: tuple[str, ...] = ()
    """The warnings of this analysis alone."""

    @property
    def warnings(self) -> list[str]:
        return [*self.remarks, *self.campaign.warnings]

    def present(self) -> Iterator[Block]:
        return snr_report(self.to_json())

    def basis_json(self) -> dict[str, Any]:
        return origin_json(self.campaign, self.traces, self.samples)

    def to_json(self) -> dict[str, Any]:
        peaks = [
            {"byte": offset, "snr": float(curve.max())}
            | place_json(self.campaign, self.samples[curve.argmax()])
            for offset, curve in zip(self.offsets, self.snr, strict=True)
        ]
        summary: dict[str, Any] = {"field": self.field, "max_snr": float(self.snr.max())}
        summary |= {"floor": self.floor, "ceiling": self.ceiling}
        summary |= {"peaks": peaks, "warnings": self.warnings}
        return self.basis_json() | summary


def signal_to_noise(
    campaign: Campaign,
    *,
    by: str | None = None,
    samples: Span = WHOLE,
    progress: Progress | None = None,
) -> SignalToNoise:
    """For each byte of `by`, an input or output: by default the first 16 of the primary input."""
    require_campaign(campaign)
    campaign.verify(progress, traces=False)
    chosen = chosen_samples(campaign, samples, campaign.shortest)
    labels, parts, varying = _Labels.choose(campaign, by), [], 0
    for part in labels.passes(chosen):
        sums = ClassSums(len(labels.columns), len(part))
        for traces, values in labels.stream(part, progress or Progress(), "Summing"):
            sums.add(traces, values)
        _require_variety(sums, labels, sums.classes + 1)
        parts.append(sums.snr())
        varying += sums.varying_samples
    _require_signal(varying, chosen)
    between, within = sums.classes - 1, sums.traces - sums.classes
    snr, floor = np.hstack(parts), between / within
    highest = f_quantile(_CEILING_CHANCE / snr.size, between, within)
    if highest is None:
        raise _too_few(sums.traces)
    remarks = labels.warnings()
    if constant := ", ".join(str(labels.columns[index]) for index in sums.constant_variables):
        remarks.insert(0, f"The bytes {constant} do not vary, so their SNR means nothing.")
    return SignalToNoise(
        campaign,
        labels.field,
        labels.columns,
        chosen,
        snr,
        floor,
        highest * floor,
        sums.traces,
        tuple(remarks),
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
    """From the input that holds the key, if it is the same in every row."""
    samples: range
    field: str
    offsets: range
    """Of the attacked bytes in `field`."""
    model_fits: bool
    """Whether the stored fields show AES encryption of those bytes under one key."""
    remarks: tuple[str, ...] = ()
    """The warnings about the model and the bytes."""

    @property
    def key(self) -> bytes:
        return bytes(self.scores[-1].argmax(axis=1).tolist())

    @property
    def warnings(self) -> list[str]:
        blind = ", ".join(
            str(self.offsets[i]) for i in np.flatnonzero(~self.scores[-1].any(axis=1))
        )
        found = [f"Nothing varies with the bytes {blind}: their guesses mean nothing."]
        return [*found * bool(blind), *self.remarks, *self.campaign.warnings]

    @property
    def ranks(self) -> NDArray[np.int64] | None:
        """Of the true key's bytes, from 1: by checkpoint and byte. A tie counts against it."""
        if self.true_key is None:
            return None
        true_scores = self.scores[:, range(len(self.true_key)), list(self.true_key)]
        return np.asarray((self.scores >= true_scores[:, :, None]).sum(axis=2))

    def present(self) -> Iterator[Block]:
        return cpa_report(self.to_json())

    def basis_json(self) -> dict[str, Any]:
        return origin_json(self.campaign, self.checkpoints[-1], self.samples)

    def to_json(self) -> dict[str, Any]:
        ranks = [] if self.ranks is None else self.ranks.tolist()
        return self.basis_json() | {
            "field": self.field,
            "offsets": [self.offsets.start, self.offsets.stop],
            "model_fits": self.model_fits,
            "key": self.key.hex(),
            "true_key": self.true_key and self.true_key.hex(),
            "match": max(ranks[-1]) == 1 if ranks else None,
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
    campaign.verify(progress, traces=False)
    chosen = chosen_samples(campaign, samples, campaign.shortest)
    labels, model = _Labels.choose(campaign, by), aes_first_round_model()
    scores: dict[int, Floats] = {}
    varying = 0
    peaks = np.zeros((len(labels.columns), 256), np.int64)
    for part in labels.passes(chosen):
        stream = labels.stream(part, progress or Progress(), "Correlating")
        for sums, last in _at_checkpoints(ClassSums(len(peaks), len(part)), stream):
            if last:
                _require_variety(sums, labels, _FEWEST_FOR_CPA)
                varying += sums.varying_samples
            best = scores.setdefault(sums.traces, np.zeros(peaks.shape))
            for byte in range(len(peaks)):
                strength = np.abs(sums.correlations(byte, model))
                highest = strength.max(axis=1)
                if last:
                    better = highest >= best[byte]
                    peaks[byte, better] = part.start + strength.argmax(axis=1)[better]
                np.maximum(best[byte], highest, out=best[byte])
    _require_signal(varying, chosen)
    table = np.array(list(scores.values()))
    guess = bytes(table[-1].argmax(axis=1).tolist())
    true_key, misfit = key_and_misfit(campaign, labels.array, labels.columns, guess)
    return KeyRecovery(
        campaign,
        list(scores),
        table,
        peaks,
        true_key,
        samples=chosen,
        field=labels.field,
        offsets=labels.columns,
        model_fits=not misfit,
        remarks=(*misfit, *labels.warnings()),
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
    if sums.traces > 1 and sums.classes < 2:
        cause = f"{labels.field} does not vary in this campaign."
        raise InputError(cause, f"Choose another field, or capture with the plan {RANDOM}.")
    if sums.traces < max(fewest, 2):
        raise _too_few(sums.traces)


def _too_few(traces: int) -> InputError:
    cause = f"No verdict. {traces} good traces with random inputs are too few."
    return InputError(cause, "Resume the campaign with more.")


def _require_signal(varying: int, samples: range) -> None:
    if not varying:
        raise InputError(
            f"No verdict. All traces are the same in these {len(samples):,} samples.",
            "Check that the window and the range hold the work.",
        )
