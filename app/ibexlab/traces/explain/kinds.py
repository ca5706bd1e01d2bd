"""The ways in which a wire leaks, each with its usual remedy."""

from __future__ import annotations

from typing import NamedTuple

from ibexlab.targets.wires import Carried, DataWire, Role


class Kind(NamedTuple):
    name: str
    """As in JSON."""
    title: str
    reason: str
    remedy: str


_TOGETHER = "Neither value leaks alone, but the bits in which they differ do."

UNMASKED = Kind(
    "unmasked_value",
    "an unmasked value",
    "The value itself differs between the classes, whatever is next to it on the wire.",
    "Mask it, or keep it out of the window. If the source never joins the shares, the compiler "
    "may have reordered them: hold each partial result with PROACT_PIN.",
)
REGISTER_OVERWRITTEN = Kind(
    "register_overwritten",
    "a register overwritten",
    f"One value replaces the other in the register. {_TOGETHER}",
    "Give each share registers of its own, or clear the register before it is written.",
)
OPERAND_AFTER_OPERAND = Kind(
    "operand_after_operand",
    "an operand after an operand",
    f"Two instructions in a row put them on the same input of the ALU. {_TOGETHER}",
    "Put a nop or unrelated work between the two instructions, or swap the operands of one.",
)
RESULT_AFTER_RESULT = Kind(
    "result_after_result",
    "a result after a result",
    f"They follow each other on the ALU's output. {_TOGETHER}",
    "Put a nop or unrelated work between the two instructions.",
)
STALE_LOAD_BUS = Kind(
    "stale_load_bus",
    "a stale load bus",
    f"The bus keeps a load's whole word until the next load, however far off. {_TOGETHER}",
    "Load a public word between the two loads, and keep shares in different words. A nop does "
    "not help.",
)
STORE_AFTER_STORE = Kind(
    "store_after_store",
    "a store after a store",
    f"Two stores in a row put them on the bus. {_TOGETHER}",
    "Put a nop between the two stores.",
)
IDLE_STORE_BUS = Kind(
    "idle_store_bus",
    "the store bus, driven by an instruction that stores nothing",
    "Every instruction puts on the store bus the register that its bits 24:20 name, even where "
    "they are part of a constant, turned by as many bytes as the adder's two lowest bits say. "
    "Neither value leaks alone, but what flips between them does, or the way they are turned.",
    "Put a nop between the two instructions. If a constant names the register, clear it first, or "
    "keep the share in another.",
)
SKIPPED_INSTRUCTION = Kind(
    "skipped_instruction",
    "the skipped instruction after a taken branch",
    f"It is not executed, but it drives the wires for a cycle. {_TOGETHER}",
    "Put a nop straight after the branch.",
)

_OF_WIRE = {
    DataWire.REGISTER: REGISTER_OVERWRITTEN,
    DataWire.OPERAND_A: OPERAND_AFTER_OPERAND,
    DataWire.OPERAND_B: OPERAND_AFTER_OPERAND,
    DataWire.RESULT: RESULT_AFTER_RESULT,
    DataWire.LOAD_BUS: STALE_LOAD_BUS,
}


def kind_of(wire: DataWire, before: Carried, after: Carried, *, unmasked: bool) -> Kind:
    roles = {before.role, after.role}
    if unmasked:
        return UNMASKED
    if Role.SKIPPED in roles:
        return SKIPPED_INSTRUCTION
    if wire == DataWire.STORE_BUS:
        return STORE_AFTER_STORE if roles == {Role.STORE} else IDLE_STORE_BUS
    return _OF_WIRE[wire]
