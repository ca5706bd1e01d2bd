"""Correlation power analysis: of AES's first round, of any intermediate value, or of a note."""

from __future__ import annotations

import functools
from typing import Annotated, Any

import numpy as np

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, ObjectOption, RangeOption, checked
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.aes_fit import fit_of
from ibexlab.traces.analysis.attack import AttackRun, Intermediate, Truth, stated_parts
from ibexlab.traces.analysis.attack_choice import chosen_attack
from ibexlab.traces.analysis.ciphers import BUNDLED, aes
from ibexlab.traces.analysis.classes import aes_first_round_model
from ibexlab.traces.analysis.fields import Columns, RowNumbers, arrays_by_field
from ibexlab.traces.analysis.key_recovery import KeyRecovery
from ibexlab.traces.analysis.labels import By, columns_of
from ibexlab.traces.analysis.leakage_model import WEIGHT, Leakage, LeakageName
from ibexlab.traces.analysis.models import ByClass, RowByRow, UnsortableError, by_class, row_by_row
from ibexlab.traces.analysis.note_correlation import NoteCorrelation
from ibexlab.traces.analysis.notes import NoteChoice, NoteValues, names_a_note, replayed
from ibexlab.traces.analysis.points import Order, Points, Products
from ibexlab.traces.analysis.prepare import (
    Align,
    DropOutliers,
    MaxShift,
    Preparation,
    PreparedRows,
    Smooth,
)
from ibexlab.traces.analysis.result import (
    WHOLE,
    SampleRange,
    checked_samples,
    samples_in,
    usable_part,
)
from ibexlab.traces.analysis.scores import GuessScores
from ibexlab.traces.keeping import kept_as
from ibexlab.traces.store import Campaign

_AttackName = Annotated[
    str | Intermediate | None,
    ObjectOption(
        f"FILE.py:FUNCTION, an attack of the manifest, or one of {', '.join(BUNDLED)}.",
        metavar="ATTACK",
        empty="AES's first round",
    ),
]
_Parts = Annotated[
    int | None, IntegerOption("Into how many the attack cuts the key.", limit=limits.KEY_PARTS)
]
_Guesses = Annotated[
    int | None, IntegerOption("How many values a part can have.", limit=limits.GUESSES, empty="256")
]
_Truth = Annotated[
    Truth | None,
    ObjectOption("The true parts, for ranks: a field, hex, or FILE.py:FUNCTION.", metavar="KEY"),
]
_Partners = Annotated[
    tuple[int, int | None] | None,
    RangeOption("At order 2, the samples to multiply with.", flag="--with", empty="the same"),
]


@kept_as("cpa")
@checked
def correlate(
    campaign: Campaign,
    *,
    attack: _AttackName = None,
    parts: _Parts = None,
    guesses: _Guesses = None,
    truth: _Truth = None,
    by: By = None,
    leakage: LeakageName = None,
    order: Order = 1,
    samples: SampleRange = WHOLE,
    partners: _Partners = None,
    align: Align = False,
    max_shift: MaxShift = None,
    smooth: Smooth = 1,
    drop_outliers: DropOutliers = None,
    progress: Progress | None = None,
) -> KeyRecovery | NoteCorrelation:
    """Guess each part of a key by correlation, or find where the value of a note leaks.

    Args:
        campaign: The traces. Those of the fixed class are left out.
        attack: A function `(rows, part, guess)` that returns each row's intermediate value; or
            "FILE.py:FUNCTION"; or the name of a bundled attack or a manifest's. By default, AES's
            first round.
        parts: Into how many the attack cuts the key.
        guesses: How many values a part can have. By default 256.
        truth: The true parts: a field, hex, numbers, or a function `(rows, part)`.
        by: The field that a bundled attack reads; or "note:NAME", which takes no attack.
        leakage: "weight" (the default), "value" or "bit:N".
        order: 1 takes each sample, and 2 the centred product of every two.
        samples: The range (start, end) to analyse, without its end. By default all.
        partners: At order 2, the range of the second sample. By default the same.
        align: Shift each trace to where it matches the mean trace.
        max_shift: How far, in samples. By default a tenth of a trace, and at most 100.
        smooth: Take a moving average of so many samples.
        drop_outliers: Leave out traces that lie so many standard deviations too far from the mean.
        progress: Gets the steps of the work, and can cancel it.
    """
    progress, steps = progress or Progress(), Preparation(align, max_shift, smooth, drop_outliers)
    if order not in (1, 2):
        raise InputError(f"There is no CPA of order {order}.", "Choose 1 or 2.")
    if partners and order == 1:
        raise InputError("A second range of samples is for products.", "Add --order 2.")
    if attack is None and (parts or guesses):
        raise InputError("Parts and guesses are those of an attack.", "Name one with --attack.")
    ranges = [checked_samples(campaign, samples, progress)]
    ranges += [samples_in(campaign, partners)] if partners else []

    def points() -> Points:
        """Asked for last, since preparing may take long, and all else can be refused first."""
        rows = PreparedRows(campaign, steps, progress)
        usable = [usable_part(rows, each) for each in ranges]
        if order == 1:
            return Points(rows, usable[0], progress)
        return Products(rows, usable[0], usable[-1], progress)

    leaks = Leakage(leakage or WEIGHT)
    if by and names_a_note(by):
        if attack is not None or truth is not None:
            raise InputError(
                "A note's value is known, so there is nothing to guess.",
                "Leave out --attack and --truth.",
            )
        with replayed(campaign, NoteChoice.named(by), progress) as values:
            return _correlate_note(values, leaks, points())
    if attack is None:
        columns = columns_of(campaign, by)
        stated = None if truth is None else _true_bytes(campaign, truth, columns.offsets)
        return _attack_first_round(columns, leaks, stated, points())
    run = AttackRun(campaign, chosen_attack(campaign, attack, parts, guesses, truth), by)
    leaks = Leakage(leakage or run.attack.leakage or WEIGHT)
    return _run_attack(run, leaks, run.true_parts(), points(), progress)


@kept_as("cpa")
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
    wanted, columns = checked_samples(campaign, samples, progress), columns_of(campaign, by)
    rows = PreparedRows(campaign, Preparation(align, max_shift, smooth, drop_outliers), progress)
    points = Points(rows, usable_part(rows, wanted), progress)
    return _attack_first_round(columns, Leakage(WEIGHT), None, points)


def _true_bytes(campaign: Campaign, truth: Truth, offsets: range) -> list[int]:
    """A field without a range is the whole key, whose first block every block of data meets."""
    if isinstance(truth, str) and truth.strip() in arrays_by_field(campaign):
        places = [offset % aes.BLOCK for offset in offsets]
        key = stated_parts(campaign, truth, max(places) + 1, 256)
        return [key[place] for place in places]
    return stated_parts(campaign, truth, len(offsets), 256)


def _basis(found: GuessScores) -> tuple[Campaign, range, int, GuessScores]:
    """The first arguments of either result."""
    return found.points.rows.campaign, found.points.span, found.traces, found


def _attack_first_round(
    columns: Columns, leakage: Leakage, stated: list[int] | None, points: Points
) -> KeyRecovery:
    campaign = points.rows.campaign
    tables = [aes_first_round_model(leakage)] * len(columns.offsets)
    model = ByClass(functools.partial(columns.read, campaign), tables)
    found = GuessScores(points, model, columns.field)
    best = bytes(found.final.argmax(axis=1).tolist())
    key, whole_key, misfit = fit_of(campaign, columns.array, columns.offsets, best)
    return KeyRecovery(
        *_basis(found),
        leakage.name,
        stated or (list(key) if key else None),
        columns=columns,
        model_fits=not misfit,
        whole_key=whole_key,
        cautions=[*misfit, *columns.warnings(campaign)],
        prepared=points.rows,
    )


def _run_attack(
    run: AttackRun, leakage: Leakage, truth: list[int] | None, points: Points, progress: Progress
) -> KeyRecovery:
    source = f"The {leakage.name} of what {run.attack.name} computes"
    try:
        found = GuessScores(points, by_class(run, leakage, progress), source)
    except UnsortableError:
        found = GuessScores(points, row_by_row(run, leakage, progress), source)
    return KeyRecovery(
        *_basis(found),
        leakage.name,
        truth,
        run.attack,
        cautions=run.warnings(),
        prepared=points.rows,
    )


def _correlate_note(values: NoteValues, leakage: Leakage, points: Points) -> NoteCorrelation:
    def predictor(rows: RowNumbers) -> Any:
        leaked = np.transpose(leakage(values.read(rows)))
        return lambda part, _guess: leaked[part]

    note = values.note
    model = RowByRow(predictor, (len(note.indices), 1))
    found = GuessScores(points, model, f"The {leakage.name} of the note {note.name}")
    return NoteCorrelation(*_basis(found), note, leakage.name, prepared=points.rows)
