"""A t-test of each wire alone, without noise, on rows of a campaign that are run again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.measure.block import Block
from ibexlab.measure.replay import Replayer
from ibexlab.targets.wires import TRANSITION, DataWire
from ibexlab.traces.analysis.leakage_model import hamming_weights
from ibexlab.traces.analysis.welch import Curve, TTest, t_of_bits
from ibexlab.traces.samples import Floats
from ibexlab.traces.store import Campaign

_TRANSITIONS_AT_ONCE = 1 << 17
_MOST_ROWS_AT_ONCE = 1024

Flags = NDArray[np.bool_]


class UnfaithfulReplayError(Exception):
    """The model does not do what the campaign's target did."""


@dataclass(frozen=True)
class WireTest:
    """The arrays go by cycle, and then by wire."""

    rows: int
    t: Floats
    """Of the number of bits that flip."""
    leaks: Flags
    unmasked: Flags
    """For a wire that leaks: whether the value before, and the one after, leaks by itself."""
    apart: Flags
    """Whether the rows are at different places in the program. No wire then counts as leaking."""
    rejoined: Flags
    """Whether they are at one place, but came there in different ways, if those were compared."""


class RowReplay:
    def __init__(self, campaign: Campaign, replayer: Replayer) -> None:
        self._campaign, self._replayer = campaign, replayer

    def test(self, cycles: Sequence[int], rows: int, *, compare_paths: bool) -> WireTest:
        """Those ascending cycles of the window, in the first good `rows`."""
        test, first = TTest(1), None
        apart, other_path = np.zeros((2, len(cycles)), bool)
        path_from = self._campaign.recipe.plan.first_cycle if compare_paths else None
        for fixed, found in self._transitions(cycles, rows, "Testing each wire", path_from):
            first = found[0] if first is None else first
            apart |= (found["step"] != first["step"]).any(axis=0)
            other_path |= (found["path"] != first["path"]).any(axis=0)
            values = found["values"]
            test.add_values(hamming_weights(values[:, :, 0] ^ values[:, :, 1]), fixed)
        shape = len(cycles), len(DataWire)
        curve = test.curve()
        t = curve.t.reshape(shape) if curve else np.zeros(shape)
        leaks = (np.abs(t) > (curve.threshold if curve else 0)) & ~apart[:, None]
        unmasked = np.zeros((*shape, 2), bool)
        if curve and leaks.any():
            unmasked[leaks] = self._leak_alone(cycles, leaks, curve)
        return WireTest(sum(test.traces), t, leaks, unmasked, apart, other_path & ~apart)

    def _leak_alone(self, cycles: Sequence[int], leaks: Flags, flips: Curve) -> Flags:
        """Whether the weight, or any one bit, of each of the two values tells the classes apart."""
        leaking = leaks.any(axis=1)
        chosen, weights = np.array(cycles)[leaking].tolist(), TTest(1)
        ones = np.zeros((2, int(leaks.sum()) * 2 * 32), np.int64)
        for fixed, found in self._transitions(chosen, sum(flips.traces), "Testing each value"):
            values = found["values"].swapaxes(2, 3).copy()
            # A share that is turned by the other's bits leaks, but it is not unmasked.
            values[:, :, DataWire.STORE_BUS] = found["unturned"]
            values = np.ascontiguousarray(values[:, leaks[leaking]])
            weights.add_values(hamming_weights(values), fixed)
            bits = np.unpackbits(values.reshape(len(fixed), -1).view(np.uint8), axis=1)
            for group, members in enumerate([fixed, ~fixed]):
                ones[group] += bits[members].sum(axis=0, dtype=np.uint16)
        by_weight = weights.curve()
        assert by_weight is not None  # they are the same rows
        by_bit = np.abs(t_of_bits(ones, flips.traces)).reshape(-1, 32).max(axis=1)
        strongest = np.maximum(by_bit, np.abs(by_weight.t)).reshape(-1, 2)
        return np.asarray(strongest > flips.threshold)

    def _transitions(
        self, cycles: Sequence[int], rows: int, title: str, path_from: int | None = None
    ) -> Iterator[tuple[Flags, Any]]:
        """The classes of some rows at a time, and their TRANSITION in each cycle."""
        campaign, progress, done = self._campaign, self._replayer.progress, 0
        stored = campaign.recipe
        size = max(1, min(_TRANSITIONS_AT_ONCE // len(cycles), _MOST_ROWS_AT_ONCE))
        rows = min(rows, campaign.rows - campaign.faults)
        for batch in campaign.batches(range(0)):
            numbers = batch.rows[: rows - done]
            inputs = campaign.inputs_of(numbers)
            outputs = {n: campaign.field_values(f"outputs/{n}", numbers) for n in stored.outputs}
            for start in range(0, len(numbers), size):
                progress.step(title, done + start, rows)
                part = slice(start, min(start + size, len(numbers)))
                block, noted = self._replayer.transitions(
                    numbers[part].tolist(), inputs[part], stored.window, path_from, cycles
                )
                _require_outputs(block, numbers[part], {n: o[part] for n, o in outputs.items()})
                yield batch.fixed[part], np.frombuffer(noted, TRANSITION).reshape(-1, len(cycles))
            if (done := done + len(numbers)) == rows:
                return


def _require_outputs(block: Block, rows: Any, outputs: dict[str, list[bytes]]) -> None:
    for name, column in outputs.items():
        for row, stored, replayed in zip(rows, column, block.output_column(name), strict=True):
            if stored != replayed:
                raise UnfaithfulReplayError(
                    f"On the model, row {row:,} gives another {name} than the campaign holds, so "
                    "the model's values are not those that were captured."
                )
