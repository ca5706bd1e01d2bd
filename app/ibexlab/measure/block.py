"""Many runs as columns, which costs far less than a result for each."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ibexlab.base.progress import Progress
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.reference import Reference
from ibexlab.measure.compare import REFERENCE, compare
from ibexlab.measure.result import RunResult

_ANSWERS_BETWEEN_CHECKS = 16


@dataclass
class Block:
    """Runs in order. Those of one kind differ in nothing but inputs, outputs and seed."""

    output_names: tuple[str, ...]
    inputs: list[Inputs] = field(default_factory=list)
    seeds: list[int] = field(default_factory=list)
    outputs: list[tuple[bytes, ...]] = field(default_factory=list)
    kinds: list[int] = field(default_factory=list)
    """For each run, the index of its example."""
    examples: list[RunResult] = field(default_factory=list)
    """The first run of each kind. Its inputs and outputs have the lengths of all the others'."""
    expected: list[bytes | None] | None = None
    """After `check`, the reference's answer for each run."""
    complete: bool = True
    """False if a cancellation has left runs out."""
    stopped: RunResult | None = None
    """The run that a cancellation has interrupted, which is not among the others."""

    def __len__(self) -> int:
        return len(self.kinds)

    def input_column(self, name: str) -> list[bytes]:
        return [inputs[name] for inputs in self.inputs]

    def output_column(self, name: str) -> list[bytes]:
        index = self.output_names.index(name)
        return [outputs[index] for outputs in self.outputs]

    def check(self, reference: Reference | None, progress: Progress | None = None) -> list[int]:
        """Ask the `reference` about every run, unless `progress` cancels. Gives `unmatched`."""
        if reference is not None:
            answers, expected = map(reference, self.inputs, self.seeds), []
            while some := list(itertools.islice(answers, _ANSWERS_BETWEEN_CHECKS)):
                expected += some
                if progress and len(expected) < len(self):
                    progress.check()
            self.expected = expected
        return self.unmatched()

    def unmatched(self) -> list[int]:
        """The rows that did not end well, or whose output is not the expected one.

        A rejection is among them, even where it is due: its `result` has the verdict.
        """
        ended_well = [example.status == "ok" for example in self.examples]
        if self.expected is None:
            return [row for row, kind in enumerate(self.kinds) if not ended_well[kind]]
        rows = zip(self.kinds, map(b"".join, self.outputs), self.expected, strict=True)
        return [
            row
            for row, (kind, output, expected) in enumerate(rows)
            if output != expected or not ended_well[kind]
        ]

    def result(self, row: int) -> RunResult:
        """One run in full, with the reference's verdict if the block was checked."""
        result = replace(
            self.examples[self.kinds[row]],
            inputs=self.inputs[row],
            fields=dict(zip(self.output_names, self.outputs[row], strict=True)),
            run_seed=self.seeds[row],
        )
        return result if self.expected is None else compare(result, self.expected[row], REFERENCE)

    def results(self) -> Iterator[RunResult]:
        return map(self.result, range(len(self)))
