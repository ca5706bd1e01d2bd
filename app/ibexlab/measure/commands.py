"""The controller's commands for many runs, each filled in from a template."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

from ibexlab.chip import memory_map, protocol
from ibexlab.chip.memory_map import Controller
from ibexlab.chip.protocol import Operation
from ibexlab.experiment.interface import Inputs, Interface

TO_CONTROLLER = Controller.DATA - memory_map.Target.DATA
"""Added to an address of the target, it gives that of the same byte for the controller."""

Lengths = tuple[int, ...]
"""Of a run's inputs, in the order of the interface."""

_TEMPLATES_KEPT = 1024
_RUNS_TO_FILL_A_PACKET = 64  # with fewer, whole runs would leave too much of each packet empty


class Commands:
    """Makes the commands of runs: restore the data image, write the inputs, run, and read."""

    def __init__(
        self,
        interface: Interface,
        canaries: Sequence[tuple[int, bytes]],
        run: Operation,
        reads: Sequence[Operation],
    ) -> None:
        self._interface = interface
        self._canaries = canaries
        self._run = run
        self._reads = reads
        self._template = functools.lru_cache(_TEMPLATES_KEPT)(self._make_template)

    def placed(self, inputs: Inputs) -> list[tuple[int, bytes]]:
        """All that is written before a run, by address."""
        return sorted([*self._interface.placed(inputs), *self._canaries])

    def of_runs(
        self,
        inputs: Sequence[Inputs],
        lengths: Sequence[Lengths],
        seeds: Sequence[int],
        packet_bytes: int,
    ) -> Iterator[Operation]:
        rows = zip(lengths, inputs, seeds, strict=True)
        for shared, alike in itertools.groupby(rows, lambda row: row[0]):
            template = self._template(shared)
            requests = [template.filled(values, seed) for _, values, seed in alike]
            if template.packet_share * _RUNS_TO_FILL_A_PACKET <= packet_bytes:
                yield from map(Operation, requests, itertools.repeat(template.answer_bytes))
            else:
                yield from itertools.chain.from_iterable(map(template.cut, requests))

    def _make_template(self, lengths: Lengths) -> _Template:
        fields = list(zip(self._interface.inputs, lengths, strict=True))
        template = _Template()
        template.add(protocol.RESTORE)
        blank = {field.name: bytes(length) for field, length in fields}
        for start, content in _join_neighbours(self.placed(blank)):
            for write in protocol.write(start + TO_CONTROLLER, content):
                end = start + len(write.request) - protocol.WRITE_HEAD_BYTES
                gaps = []
                for field, length in sorted(fields, key=lambda pair: pair[0].address):
                    low, high = max(start, field.address), min(end, field.address + length)
                    if low < high:
                        gaps.append((protocol.WRITE_HEAD_BYTES + low - start, high - low))
                        part = slice(low - field.address, high - field.address)
                        template.parts.append((field.name, part))
                template.add(write, gaps)
                start = end
        template.add(self._run, [protocol.SEED_IN_RUN])
        for read in self._reads:
            template.add(read)
        return template


class _Template:
    """One run's commands for inputs of certain lengths, with gaps for the inputs and the seed."""

    def __init__(self) -> None:
        self.parts: list[tuple[str, slice]] = []
        """What goes into each gap. One more gap follows, for the seed."""
        self.answer_bytes = 0
        self._request_bytes = 0
        self._format = b""
        self._operations: list[tuple[slice, int]] = []

    def add(self, operation: Operation, gaps: Sequence[tuple[int, int]] = ()) -> None:
        """`gaps` has an offset and a size for each, in rising order."""
        request, kept, position = operation.request, [], 0
        for offset, size in (*gaps, (len(request), 0)):
            kept.append(request[position:offset].replace(b"%", b"%%"))
            position = offset + size
        self._format += b"%b".join(kept)
        start, self._request_bytes = self._request_bytes, self._request_bytes + len(request)
        self._operations.append((slice(start, self._request_bytes), operation.answer_bytes))
        self.answer_bytes += operation.answer_bytes

    @property
    def packet_share(self) -> int:
        return max(self._request_bytes, self.answer_bytes)

    def filled(self, inputs: Inputs, seed: int) -> bytes:
        values = [inputs[name][part] for name, part in self.parts]
        return self._format % (*values, seed.to_bytes(8, "little"))

    def cut(self, request: bytes) -> Iterator[Operation]:
        """What `filled` gave, command by command."""
        return (Operation(request[part], answer_bytes) for part, answer_bytes in self._operations)


def _join_neighbours(ranges: list[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
    joined: list[tuple[int, bytes]] = []
    for address, content in ranges:
        if joined and joined[-1][0] + len(joined[-1][1]) == address:
            joined[-1] = (joined[-1][0], joined[-1][1] + content)
        else:
            joined.append((address, content))
    return joined
