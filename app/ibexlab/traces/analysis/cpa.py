"""Correlation power analysis of the first round of AES."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.figure import Axis, Figure, Series
from ibexlab.base.presentation import Message, Table, Text, Tone, number
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.aes_fit import key_and_misfit
from ibexlab.traces.analysis.classes import Floats, GuessScores, aes_first_round_model
from ibexlab.traces.analysis.labels import By, Labels
from ibexlab.traces.analysis.prepare import Align, DropOutliers, MaxShift, Preparation, Smooth
from ibexlab.traces.analysis.result import WHOLE, AnalysisResult, SampleRange, prepared_samples
from ibexlab.traces.result import origin
from ibexlab.traces.store import Campaign

_FEWEST_TRACES = 10


@dataclass(frozen=True)
class KeyRecovery(AnalysisResult):
    field: str
    offsets: range
    """Of the attacked bytes in `field`."""
    checkpoints: list[int]
    """Numbers of traces."""
    scores: Floats
    """The highest |correlation| of any sample: by checkpoint, byte and guess."""
    peaks: NDArray[np.int64]
    """Where that is with all traces: by byte and guess."""
    true_key: bytes | None
    """From the input that holds the key, if it is the same in every row."""
    model_fits: bool
    """Whether the stored fields show AES encryption of those bytes under one key."""

    @property
    def key(self) -> bytes:
        return bytes(self.scores[-1].argmax(axis=1).tolist())

    @property
    def ranks(self) -> NDArray[np.int64] | None:
        """Of the true key's bytes, from 1: by checkpoint and byte. A tie counts against it."""
        if self.true_key is None:
            return None
        true_scores = self.scores[:, range(len(self.true_key)), list(self.true_key)]
        return np.asarray((self.scores >= true_scores[:, :, None]).sum(axis=2))

    @property
    def verdict(self) -> Message:
        found = "has no one true key to compare with"
        if (ranks := self.ranks) is not None:
            right, size = (ranks[-1] == 1).sum(), len(self.key)
            found = "finds " + (
                "the whole key" if right == size else f"{right} of {size} key bytes"
            )
        return self.say(Tone.STRONG, f"CPA {found}. Its best guess is {self.key.hex()}.")

    def _steps(self) -> list[tuple[int, list[int], float]]:
        """At each checkpoint: the traces, the true bytes' ranks, and log2 of their product."""
        steps = zip(
            self.checkpoints, [] if self.ranks is None else self.ranks.tolist(), strict=False
        )
        return [(traces, ranks, math.log2(math.prod(ranks))) for traces, ranks in steps]

    def tables(self) -> dict[str, Table]:
        steps, rows = self._steps(), []
        for byte, guess in enumerate(self.key):
            rank = steps[-1][1][byte] if steps else None
            guessed = Text(f"{guess:02x}", Tone.BAD if rank and rank > 1 else Tone.PLAIN)
            true = (self.true_key or b"")[byte : byte + 1].hex()
            score = number(self.scores[-1, byte, guess].item(), ".3f")
            rows.append([number(self.offsets[byte]), guessed, true, number(rank), score])
        samples = [[int(self.peaks[at])] for at in enumerate(self.key)]
        key = self.sample_table(["byte", "guess", "true", "rank", "|r|"], rows, samples)
        ranks = Table(
            ["traces", "bytes found", "worst rank", "log2 of all ranks"],
            [[*map(number, (n, r.count(1), max(r))), number(bits, ".1f")] for n, r, bits in steps],
        )
        return {"Key": key, "Ranks": ranks} if steps else {"Key": key}

    def figures(self) -> dict[str, Figure]:
        if (ranks := self.ranks) is None:
            return {}
        lines = [
            Series("worst byte", self.checkpoints, ranks.max(axis=1)),
            Series("mean", self.checkpoints, ranks.mean(axis=1), "dashes"),
        ]
        axes = (
            Axis("", f"{origin(self.simulated).lower()} traces"),
            Axis("Rank of the true key", ""),
        )
        figure = Figure(
            f"{self.campaign.folder.name}-rank", *axes, lines, "rank 1 is the best guess"
        )
        return self.annotated({"Key rank": figure})

    def to_json(self) -> dict[str, Any]:
        steps = self._steps()
        return super().to_json() | {
            "field": self.field,
            "offsets": [self.offsets.start, self.offsets.stop],
            "model_fits": self.model_fits,
            "key": self.key.hex(),
            "true_key": self.true_key and self.true_key.hex(),
            "match": max(steps[-1][1]) == 1 if steps else None,
            "bytes": [
                {"guess": guess, "correlation": float(self.scores[-1, byte, guess])}
                | self.place_json(int(self.peaks[byte, guess]))
                for byte, guess in enumerate(self.key)
            ],
            "ranks": [{"traces": n, "ranks": r, "log2_product": bits} for n, r, bits in steps],
        }


def attack_aes(
    campaign: Campaign,
    *,
    by: By = None,
    samples: SampleRange = WHOLE,
    align: Align = False,
    max_shift: MaxShift = None,
    smooth: Smooth = 1,
    drop_outliers: DropOutliers = None,
    progress: Progress | None = None,
) -> KeyRecovery:
    """Guess each key byte, by correlation with the Hamming weight of the first S-boxes' outputs.

    Args:
        campaign: Traces of AES encryption. Those of the fixed class are left out.
        by: The plaintext: a field, or a range of it. By default the primary input's first block.
        samples: The range (start, end) to analyse, without its end. By default all.
        align: Shift each trace to where it matches the mean trace.
        max_shift: How far, in samples. By default a tenth of a trace, and at most 100.
        smooth: Take a moving average of so many samples.
        drop_outliers: Leave out traces that lie so many standard deviations too far from the mean.
        progress: Gets the steps of the work, and can cancel it.
    """
    steps = Preparation(align, max_shift, smooth, drop_outliers)
    rows, chosen = prepared_samples(campaign, samples, steps, progress)
    labels = Labels(rows, by, progress)
    guesses = GuessScores(len(labels.columns), aes_first_round_model())
    for part, sums in labels.passes(chosen):
        guesses.add(sums, labels.stream(part, "Correlating"), part.start)
        labels.require_variety(sums, _FEWEST_TRACES)
    scores = np.array(list(guesses.by_traces.values()))
    best = bytes(scores[-1].argmax(axis=1).tolist())
    true_key, misfit = key_and_misfit(campaign, labels.array, labels.columns, best)
    cautions = [*misfit, *labels.warnings()]
    if blind := ", ".join(str(labels.columns[i]) for i in np.flatnonzero(~scores[-1].any(axis=1))):
        cautions.insert(0, f"Nothing varies with the bytes {blind}: their guesses mean nothing.")
    basis = campaign, chosen, sums.traces, labels.field, labels.columns, list(guesses.by_traces)
    return KeyRecovery(
        *basis, scores, guesses.peaks, true_key, not misfit, cautions=cautions, prepared=rows
    )
