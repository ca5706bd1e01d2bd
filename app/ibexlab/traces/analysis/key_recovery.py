"""What CPA has found: the best guesses, how far they stand out, and the ranks of a known key."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.figure import Axis, Figure, Series
from ibexlab.base.presentation import Message, Table, Text, Tone, count, number
from ibexlab.traces.analysis.attack import Attack
from ibexlab.traces.analysis.fields import Columns
from ibexlab.traces.analysis.key_rank import MOST_KEY_BITS, log_likelihoods, rank_bounds
from ibexlab.traces.analysis.result import AnalysisResult
from ibexlab.traces.analysis.scores import GuessScores
from ibexlab.traces.result import origin, sample_figure
from ibexlab.traces.samples import Floats

_SAME_SCORE = 1e-10  # equal correlations differ by less through rounding
_CLEAR_LEAD = 3  # standard errors
_TIES_LISTED = 4


@dataclass(frozen=True)
class KeyRecovery(AnalysisResult):
    found: GuessScores = field(repr=False)
    leakage: str
    true_parts: list[int] | None
    attack: Attack | None = None
    """None for the plain attack on AES, which has the next three instead."""
    columns: Columns | None = None
    model_fits: bool | None = None
    """Whether the stored fields show AES encryption of those bytes under one key."""
    whole_key: bool = False
    """Whether those bytes meet every byte of the key. The first round has only 16."""

    @property
    def field(self) -> str | None:
        return self.columns.field if self.columns else None

    @property
    def offsets(self) -> range:
        """Of the attacked bytes in `field`, or else the numbers of the parts."""
        return self.columns.offsets if self.columns else range(len(self.found.final))

    @property
    def checkpoints(self) -> list[int]:
        """Numbers of traces."""
        return list(self.found.by_traces)

    @functools.cached_property
    def scores(self) -> Floats:
        """The highest |correlation| of any point: by checkpoint, part and guess."""
        return np.array(list(self.found.by_traces.values()))

    @property
    def peaks(self) -> NDArray[np.int64]:
        """The sample that has it with all traces, or the first of the pair: by part and guess."""
        return self.found.points.samples_of(self.found.peaks)[0]

    @functools.cached_property
    def best(self) -> list[list[int]]:
        """For each part the guess with the highest score, or all that share it."""
        tops = (scores >= scores.max() - _SAME_SCORE for scores in self.found.final)
        return [np.flatnonzero(top).tolist() for top in tops]

    @property
    def guesses(self) -> list[int]:
        return [tied[0] for tied in self.best]

    @property
    def key(self) -> bytes:
        """The `guesses`, each in as many bytes as the largest takes."""
        return self._joined(self.guesses)

    @property
    def true_key(self) -> bytes | None:
        return None if self.true_parts is None else self._joined(self.true_parts)

    @property
    def cipher_key(self) -> bytes | None:
        """What the guesses imply of a 128-bit key, where a bundled attack can work it out."""
        cipher = self.attack and self.attack.cipher
        longer = self.campaign.attributes.widths.get("inputs/key", 0) > 16
        return cipher.key_of[1](self.guesses) if cipher and cipher.key_of and not longer else None

    def _joined(self, parts: list[int]) -> bytes:
        size = 1 if self.found.final.shape[1] <= 256 else 2
        return b"".join(value.to_bytes(size, "big") for value in parts)

    def _hex(self, value: int) -> str:
        return f"{value:0{len(f'{self.found.final.shape[1] - 1:x}')}x}"

    @functools.cached_property
    def _level_scores(self) -> Floats:
        """The scores, with those that only rounding tells from the true one's made equal to it."""
        assert self.true_parts is not None
        true = self.scores[:, range(len(self.true_parts)), self.true_parts, None]
        return np.where(np.abs(self.scores - true) <= _SAME_SCORE, true, self.scores)

    @functools.cached_property
    def ranks(self) -> NDArray[np.int64] | None:
        """Of the true parts, from 1: by checkpoint and part. A tie counts against it."""
        if self.true_parts is None:
            return None
        true = self.scores[:, range(len(self.true_parts)), self.true_parts, None]
        return np.asarray((self._level_scores >= true).sum(axis=2))

    @functools.cached_property
    def rank_bounds(self) -> list[tuple[float, float]] | None:
        """At each checkpoint, the least and the most that the rank of all parts together can be."""
        parts, guesses = self.found.final.shape
        if self.true_parts is None or parts * math.log2(guesses) > MOST_KEY_BITS:
            return None
        steps = zip(self._level_scores, self.checkpoints, strict=True)
        return [rank_bounds(log_likelihoods(*step), self.true_parts) for step in steps]

    @property
    def match(self) -> bool | None:
        return None if self.ranks is None else bool((self.ranks[-1] == 1).all())

    @property
    def ceiling(self) -> float:
        """What noise alone lets some guess at one part exceed in one campaign of twenty."""
        return self.found.ceiling(self.found.final.shape[1])

    @property
    def runners_up(self) -> Floats:
        return np.sort(self.found.final, axis=1)[:, -2]

    @property
    def leads(self) -> Floats:
        """Of each best score over the next, in standard errors of one score (Fisher's z)."""
        top = np.array([self.found.final.max(axis=1), self.runners_up])
        best, second = np.arctanh(top.clip(max=1 - 1e-9))
        return np.asarray((best - second) * math.sqrt(self.traces - 3))

    @property
    def verdict(self) -> Message:
        cipher = self.attack and self.attack.cipher
        name = self.attack.name if self.attack else ""
        name = name.rpartition("/")[2] if name.startswith("/") else name  # the settings have all
        who = f"CPA with {name}" if name else "CPA"
        guess = "".join(map(self._hex, self.guesses))
        if cipher and cipher.key_of and self.cipher_key:
            guess += f", which makes {cipher.key_of[0]} {self.cipher_key.hex()}"
        return self.say(Tone.STRONG, f"{who} {self._finding()}. Its best guess is {guess}.")

    def _finding(self) -> str:
        """All that qualifies it stands here, since a list of results shows only the headline."""
        if self.ranks is None:
            return f"has no {'known' if self.attack else 'one true'} key to compare with"
        right, size = self.ranks[-1] == 1, len(self.best)
        if self.attack:
            found = f"finds {right.sum()} of {count(size, 'part')}"
            if self.attack.cipher and self.match:
                found += f", which are {self.attack.cipher.finds}"
        elif not self.match:
            found = f"finds {right.sum()} of {count(size, 'key byte')}"
        elif self.whole_key:
            found = "finds the whole key"
        else:
            found = f"finds {size} of {count(size, 'key byte')}, and attacks no others"
        by_chance = right.any() and self.found.final[right].max() <= self.ceiling
        return f"{found}, but with no score above noise" if by_chance else found

    @property
    def warnings(self) -> list[str]:
        return [*self._doubts(), *super().warnings]

    @property
    def _noun(self) -> str:
        return "part" if self.attack else "byte"

    def _doubts(self) -> Iterator[str]:
        blind = self.found.final.max(axis=1) == 0
        if listed := ", ".join(str(self.offsets[part]) for part in np.flatnonzero(blind)):
            yield f"Nothing varies with the {self._noun}s {listed}: their guesses mean nothing."
        if tied := [at for at, best in enumerate(self.best) if len(best) > 1 and not blind[at]]:
            best = self.best[tied[0]]
            some = ", ".join(map(self._hex, best[:_TIES_LISTED]))
            more = f" and {len(best) - _TIES_LISTED:,} more" * (len(best) > _TIES_LISTED)
            yield (
                f"In {count(len(tied), self._noun)} the best guesses cannot be told apart, as are "
                f"{some}{more} in {self._noun} {self.offsets[tied[0]]}. The lowest is shown. A "
                "value that is linear in the key does that: attack one after an S-box."
            )
        if self.attack and self.match and (self.found.final.max(axis=1) <= self.ceiling).any():
            yield "Some parts score no higher than noise can, and may be right by chance."
        if self.attack and self.attack.cipher and not self.match:
            yield (
                f"The attack assumes that {self.attack.cipher.assumes}, under one key, and does "
                "not check that. A key that is not found is no sign of resistance."
            )

    def remarks(self) -> list[Message]:
        clear = (self.found.final.max(axis=1) > self.ceiling) & (self.leads >= _CLEAR_LEAD)
        said = (
            f"The best guess stands out in {clear.sum()} of {count(len(clear), self._noun)}: above "
            f"the {self.ceiling:.3f} of noise, and {_CLEAR_LEAD} standard errors ahead of the next."
        )
        if self.rank_bounds and not self.match:
            low, high = _in_bits(self.rank_bounds[-1])
            said += f" The rank of all {self._noun}s together is from 2^{low} to 2^{high}."
        return [*super().remarks(), Message(Tone.PLAIN, said)]

    def settings(self) -> list[tuple[str, str]]:
        parts, guesses = self.found.final.shape
        name = self.attack.name if self.attack else "the first round of AES"
        pairs = f", on {len(self.found.points):,} centred products" * (self.found.points.order > 1)
        shape = f"{count(parts, 'part')} of {guesses:,} guesses"
        return [*super().settings(), ("attack", f"{name}: {shape}, leakage {self.leakage}{pairs}")]

    def _steps(self) -> list[tuple[int, list[int], tuple[float, float] | None]]:
        """At each checkpoint: the traces, the true parts' ranks, and the bounds."""
        ranks = [] if self.ranks is None else self.ranks.tolist()
        bounds = itertools.chain(self.rank_bounds or (), itertools.repeat(None))
        return list(zip(self.checkpoints, ranks, bounds, strict=False))

    def tables(self) -> dict[str, Table]:
        steps, rows = self._steps(), []
        for part, (guess, lead) in enumerate(zip(self.guesses, self.leads.tolist(), strict=True)):
            rank = steps[-1][1][part] if steps else None
            guessed = Text(self._hex(guess), Tone.BAD if rank and rank > 1 else Tone.PLAIN)
            true = self._hex(self.true_parts[part]) if self.true_parts else ""
            scores = number(self.found.final[part, guess].item(), ".3f"), number(lead, ".1f")
            rows.append([number(self.offsets[part]), guessed, true, number(rank), *scores])
        samples = [self.found.samples_of(*at) for at in enumerate(self.guesses)]
        key = self.sample_table([self._noun, "guess", "true", "rank", "|r|", "lead"], rows, samples)
        ranks = Table(
            ["traces", f"{self._noun}s found", "worst rank", "log2 of the whole rank"],
            [
                [
                    *map(number, (n, r.count(1), max(r))),
                    "{} to {}".format(*_in_bits(b)) if b else "",
                ]
                for n, r, b in steps
            ],
        )
        return {"Key": key, "Ranks": ranks} if steps else {"Key": key}

    def figures(self) -> dict[str, Figure]:
        hardest = int(
            self.leads.argmin() if self.ranks is None or self.match else self.ranks[-1].argmax()
        )
        figures = self._rank_figures() | {"Correlation": self.correlation_figure()}
        if len(self.best) > 1:
            figures[f"Hardest {self._noun}"] = self.correlation_figure(hardest)
        return self.annotated(figures)

    def _rank_figures(self) -> dict[str, Figure]:
        if (ranks := self.ranks) is None:
            return {}
        name = self.campaign.folder.name
        traces = Axis("", f"{origin(self.simulated).lower()} traces", logarithmic=True)
        lines = [
            Series(f"worst {self._noun}", self.checkpoints, ranks.max(axis=1)),
            Series("mean", self.checkpoints, ranks.mean(axis=1), "dashes"),
        ]
        axis, caption = Axis("Rank of the true key", ""), "rank 1 is the best guess"
        figures = {"Key rank": Figure(f"{name}-rank", traces, axis, lines, caption)}
        if self.rank_bounds:
            low, high = np.log2(self.rank_bounds).T
            lines = [
                Series("at most", self.checkpoints, high),
                Series("at least", self.checkpoints, low, "dashes"),
            ]
            axis = Axis("log2 of the rank", "", whole=False)
            caption = f"of all {self._noun}s together"
            figures["Whole rank"] = Figure(f"{name}-whole-rank", traces, axis, lines, caption)
        return figures

    def correlation_figure(self, part: int | None = None) -> Figure:
        """|r| against time, for the true or else the best guess and for the highest of all others.

        Args:
            part: From 0. By default the highest of all parts.
        """
        found, marked = self.found, self.true_parts or self.guesses
        own, others = np.zeros((2, len(found.times)))
        for each in range(len(marked)) if part is None else [part]:
            own = np.maximum(own, found.curves[each, marked[each]])
            others = np.maximum(others, np.delete(found.curves[each], marked[each], 0).max(axis=0))
        times = np.array(found.times)
        line = Series("true guess" if self.true_parts else "best guess", times, own)
        which = (
            f"the highest of any {self._noun}"
            if part is None
            else f"{self._noun} {self.offsets[part]}"
        )
        caption = which + f" · the highest of each {found.step:,} samples" * (found.step > 1)
        figure = sample_figure(self.campaign, "|r|", line, caption, self.ceiling)
        series = [line, Series("all other guesses", times, others), *figure.series[1:]]
        name = f"{self.campaign.folder.name}-correlation" + f"-{part}" * (part is not None)
        return replace(figure, name=name, series=series)

    def to_json(self) -> dict[str, Any]:
        def described(part: int, guess: int) -> dict[str, Any]:
            return {
                "guess": guess,
                "correlation": float(self.found.final[part, guess]),
                "runner_up": float(runners_up[part]),
                "lead": float(leads[part]),
                "tied_with": self.best[part][1:],
                **self.place_json(*self.found.samples_of(part, guess)),
            }

        runners_up, leads = self.runners_up, self.leads
        return super().to_json() | {
            "attack": self.attack and self.attack.name,
            "leakage": self.leakage,
            "order": self.found.points.order,
            "field": self.field,
            "offsets": [self.offsets.start, self.offsets.stop],
            "model_fits": self.model_fits,
            "guesses": self.guesses,
            "true_parts": self.true_parts,
            "key": self.key.hex(),
            "true_key": self.true_key and self.true_key.hex(),
            "cipher_key": self.cipher_key and self.cipher_key.hex(),
            "match": self.match,
            "ceiling": self.ceiling,
            "bytes": [described(*at) for at in enumerate(self.guesses)],
            "ranks": [
                {
                    "traces": traces,
                    "ranks": ranks,
                    "log2_product": math.log2(math.prod(ranks)),
                    "log2_bounds": bounds and list(map(math.log2, bounds)),
                }
                for traces, ranks, bounds in self._steps()
            ],
        }


def _in_bits(bounds: tuple[float, float]) -> tuple[float, float]:
    """Rounded outwards, so that they stay bounds."""
    low, high = (10 * math.log2(bound) for bound in bounds)
    return math.floor(low) / 10, math.ceil(high) / 10
