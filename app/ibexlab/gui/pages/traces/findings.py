"""Each analysis of a campaign as a verdict, a plot and a table. Only jobs import this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ibexlab.base.figure import Axis, Figure, Series
from ibexlab.base.progress import Progress
from ibexlab.gui.model.capture_choice import AnalysisChoice
from ibexlab.gui.model.choices import parse_span
from ibexlab.gui.pages.traces.sheet import line_of, origin, sample_figure, t_figure, with_levels
from ibexlab.gui.widgets.basics import count
from ibexlab.gui.widgets.table import Entry, Heading
from ibexlab.traces.analysis import attacks, leakage
from ibexlab.traces.analysis.reports import compared
from ibexlab.traces.store import Campaign

_SAMPLE, _SOURCE = Heading("sample", numeric=True), Heading("source")


@dataclass(frozen=True)
class Findings:
    choice: AnalysisChoice
    verdict: tuple[str, str, str]
    figures: Mapping[str, Figure]
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Entry]]
    samples: Sequence[Sequence[int]]
    """For each row, its sample or its pair."""


def analyse(campaign: Campaign, choice: AnalysisChoice, progress: Progress) -> Findings:
    statistic, span = choice.statistic, parse_span(choice.samples or ":", "samples")
    by = choice.by or None
    if statistic.name == "snr":
        ratios = attacks.signal_to_noise(campaign, by=by, samples=span, progress=progress)
        return _ratios(choice, ratios)
    if statistic.name == "cpa":
        return _key(choice, attacks.attack_aes(campaign, by=by, samples=span, progress=progress))
    found = leakage.t_test(
        campaign, order=statistic.order, pairs=statistic.pairs, samples=span, progress=progress
    )
    return _leaks(choice, found)


def _number(value: float, form: str = ",") -> Entry:
    return Entry(format(value, form), value)


def _basis(found: leakage.Assessment | attacks.SignalToNoise | attacks.KeyRecovery) -> str:
    """What was compared, and the warnings that the page does not show already."""
    own = [text for text in found.warnings if text not in found.campaign.warnings]
    return " ".join([f"From {compared(found.basis_json())}.", *own])


def _places(campaign: Campaign, samples: Sequence[int]) -> list[Entry]:
    entries = []
    for sample in samples:
        instruction = campaign.instruction_at(sample)
        entries += [_number(sample), Entry(instruction.source_line if instruction else "")]
    return entries


def _leaks(choice: AnalysisChoice, found: leakage.Assessment) -> Findings:
    campaign, curve, pairs = found.campaign, found.curve, choice.statistic.pairs
    kind = f"{'first' if found.order == 1 else 'second'}-order"
    points = "pair" if pairs else "sample"
    traces = count(sum(curve.traces), f"{origin(campaign.simulated)} trace")
    verdict: tuple[str, str, str]
    if found.leaks:
        where = f"{found.leak_count:,} of {count(curve.points, points)}"
        verdict = "bad", f"✗ A {kind} leak at {where}, in {traces}", _basis(found)
    else:
        headline = f"✓ No {kind} leak shows at {count(curve.points, points)}, in {traces}"
        verdict = "warning" if found.warnings else "good", headline, _basis(found)
    samples = [
        [leak.sample] if leak.other_sample is None else [leak.sample, leak.other_sample]
        for leak in found.leaks
    ]
    rows = [
        [Entry(f"{leak.t:+,.1f}", abs(leak.t)), *_places(campaign, its)]
        for leak, its in zip(found.leaks, samples, strict=True)
    ]
    headings = [Heading("t", numeric=True), _SAMPLE, _SOURCE]
    headings += [Heading("with", numeric=True), Heading("its source")] * pairs
    figures = {"t-curve": t_figure(campaign, curve, found.samples.start)}
    return Findings(choice, verdict, figures, headings, rows, samples)


def _ratios(choice: AnalysisChoice, found: attacks.SignalToNoise) -> Findings:
    campaign, highest = found.campaign, found.snr.max(axis=0)
    said = origin(campaign.simulated)
    axis = Axis(f"{said.capitalize()} SNR", "", whole=False)
    line = line_of("snr", highest, found.samples.start)
    figure = sample_figure(campaign, axis, line, "the highest of any byte")
    figure = with_levels(figure, "noise alone", found.ceiling)
    samples = [[found.samples[curve.argmax()]] for curve in found.snr]
    rows = [
        [
            Entry(f"{found.field}[{offset}]", offset),
            _number(float(curve.max()), ".3f"),
            *_places(campaign, peak),
        ]
        for offset, curve, peak in zip(found.offsets, found.snr, samples, strict=True)
    ]
    headline = (
        f"The {said} SNR of {found.field} peaks at {highest.max():.3f}, "
        f"where noise alone gives about {found.floor:.3f}, and peaks of up to {found.ceiling:.3f}"
    )
    headings = [Heading("byte"), Heading("SNR", numeric=True), _SAMPLE, _SOURCE]
    tone: str = "warning" if found.warnings else "info"
    return Findings(
        choice, (tone, headline, _basis(found)), {"SNR": figure}, headings, rows, samples
    )


def _key(choice: AnalysisChoice, found: attacks.KeyRecovery) -> Findings:
    campaign, ranks, said = found.campaign, found.ranks, origin(found.campaign.simulated)
    traces = count(found.checkpoints[-1], f"{said} trace")
    samples = [[int(found.peaks[byte, guess])] for byte, guess in enumerate(found.key)]
    rows = [
        [
            _number(byte),
            Entry(
                f"{guess:02x}", guess, "bad" if ranks is not None and ranks[-1, byte] > 1 else None
            ),
            Entry("") if ranks is None else _number(int(ranks[-1, byte])),
            _number(float(found.scores[-1, byte, guess]), ".3f"),
            *_places(campaign, samples[byte]),
        ]
        for byte, guess in enumerate(found.key)
    ]
    headings = [Heading(name, numeric=True) for name in ("byte", "guess", "true rank", "|r|")]
    headings += [_SAMPLE, _SOURCE]
    guessed = f"Best guess: {found.key.hex()}"
    tone: str = "warning" if found.warnings else "info"
    if ranks is None:
        remarks = " ".join(["The campaign has no one key to compare it with.", _basis(found)])
        verdict = tone, f"{guessed}, from {traces}", remarks
        return Findings(choice, verdict, {}, headings, rows, samples)

    right = int((ranks[-1] == 1).sum())
    lines = [
        Series("worst byte", found.checkpoints, ranks.max(axis=1)),
        Series("mean", found.checkpoints, ranks.mean(axis=1), "dashes"),
    ]
    axes = Axis("", f"{said} traces"), Axis("Rank of the true key", "")
    figure = Figure(f"{campaign.folder.name}-rank", *axes, lines, "rank 1 is the best guess")
    share = "the whole key" if right == len(found.key) else f"{right} of {len(found.key)} key bytes"
    verdict = tone, f"CPA on {traces} finds {share}", "\n".join([guessed, _basis(found)])
    return Findings(choice, verdict, {"Key rank": figure}, headings, rows, samples)
