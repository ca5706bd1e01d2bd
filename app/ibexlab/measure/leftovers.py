"""Noticing what a run leaves in its outputs without reporting it as its result.

Outputs start as zeros, so any other byte was written. That may be a loop that goes too far, or a
buffer used as scratch: the host cannot tell which, and so only warns.
"""

from __future__ import annotations

from collections.abc import Iterator

from ibexlab.chip import protocol
from ibexlab.chip.protocol import Operation
from ibexlab.experiment.interface import Field
from ibexlab.measure.frames import RunAnswers
from ibexlab.measure.result import Finding

_BYTES_BEHIND = 16
_VALUES_IN_A_STATUS = 4  # an error code or a wiped buffer has no more different bytes


def reads(outputs: tuple[Field, ...], offset: int) -> Iterator[Operation]:
    """Each field's start, then as many bytes again as its length: that ends behind the result."""
    for field in outputs:
        if field.length_address is not None:
            address, head = field.address + offset, min(_BYTES_BEHIND, field.max_size)
            yield from protocol.read(address, head)
            if rest := field.max_size - head:
                yield from protocol.read_counted(
                    address + head, rest, field.length_address + offset
                )


def warnings(
    outputs: tuple[Field, ...],
    answers: RunAnswers,
    results: dict[str, bytes],
    exit_code: int | None,
) -> Iterator[Finding]:
    """Takes the answers to `reads`."""
    for field in outputs:
        seen = result = results[field.name]
        if field.length_address is not None:
            head = min(_BYTES_BEHIND, field.max_size)
            answers.repeats_output(answers.position, min(head, len(result)))
            seen = answers.take(head)
            if rest := field.max_size - head:
                answers.repeats_output(answers.position + 4, len(result) - head)
                seen += answers.counted(rest)[1]
        if exit_code and len(set(seen)) > _VALUES_IN_A_STATUS:
            yield Finding(
                f"The program rejects an input, but leaves data in the output {field.name}.",
                "If that is unverified plaintext, wipe it, or check the tag before decrypting.",
            )
        elif exit_code == 0 and any(seen[len(result) :]):
            yield Finding(
                f"The program wrote to the output {field.name} beyond the length that it gave it.",
                "Unless it uses that room on purpose, check the lengths in its loops: a caller's "
                "buffer may end there.",
            )
