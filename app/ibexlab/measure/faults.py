"""Explaining, in terms of the source, why a run went wrong."""

from __future__ import annotations

from typing import NamedTuple

from ibexlab.chip.memory_map import Chip, Ending, Target
from ibexlab.chip.protocol import RunRecord
from ibexlab.measure.result import Finding
from ibexlab.toolchain.illegal import illegal_remedy
from ibexlab.toolchain.lines import Location, locate
from ibexlab.toolchain.program import Program

# Values of mcause, from the RISC-V privileged specification.
_FETCH_FAULT, _ILLEGAL, _BREAKPOINT, _LOAD_FAULT, _STORE_FAULT = 1, 2, 3, 5, 7
_ECALLS = (8, 11)

_LARGEST_FRAME = 1 << 24  # sp further below data memory than this is garbage, not an overflow


class RuntimeWords(NamedTuple):
    """In the order of memory_map.Runtime."""

    input_length: int = 0
    output_length: int = 0
    log_length: int = 0
    heap_refused: int = 0
    fault_pc: int = 0
    fault_value: int = 0
    fault_sp: int = 0
    fault_ra: int = 0


def trap(program: Program, record: RunRecord, words: RuntimeWords) -> Finding:
    cause, remedy = _trap_cause(program, record.value, words)
    return _at(program, cause, remedy, words.fault_pc, words.fault_ra)


def timeout(program: Program, record: RunRecord) -> Finding:
    return _at(
        program,
        f"The cycle limit of {record.elapsed:,} was reached",
        "If the program needs longer, raise it: --max-cycles, or max_cycles in experiment.toml.",
        record.pc,
    )


def stop(program: Program, record: RunRecord) -> Finding:
    if not record.elapsed:
        return Finding("Stopped before the program began.")
    remedy = "Left alone, a run ends at the cycle limit, which --max-cycles raises."
    return _at(program, f"Stopped after {record.elapsed:,} cycles", remedy, record.pc)


def failure(program: Program, exit_code: int, words: RuntimeWords, log: str) -> Finding:
    if not words.fault_ra:
        return Finding(f"The program ended with exit code {exit_code}.")
    if not words.fault_value:
        return _at(program, "The program called abort()", "", words.fault_ra - 1)
    _, found, expression = log.rpartition("assertion failed: ")
    cause = f"The assertion {expression.strip()} failed" if found else "An assertion failed"
    return _at(program, cause, "", words.fault_ra - 1)


def warnings(program: Program, record: RunRecord, words: RuntimeWords) -> tuple[Finding, ...]:
    found = []
    if record.misaligned:
        what = f"{record.misaligned:,} misaligned accesses each cost a cycle more; the first is"
        if record.misaligned == 1:
            what = "A misaligned access costs a cycle more"
        found.append(_at(program, what, "", record.misaligned_pc))
    if words.heap_refused:
        found.append(
            Finding(
                f"The heap of {program.description.heap_bytes} bytes ran out, so malloc failed.",
                "Set a larger one in experiment.toml, as in heap = 32768.",
            )
        )
    if record.short_window_pc and _is_compiled(program, record.short_window_pc):
        found.append(
            _at(
                program,
                "Next to nothing ran inside the window that closes",
                "The compiler may have moved the work out: use PROACT_PIN(x) on inputs after "
                "Trigger(1), and on results before Trigger(0).",
                record.short_window_pc,
            )
        )
    if record.window_count > Chip.WINDOWS:
        cause = f"The first {Chip.WINDOWS:d} of {record.window_count:,} windows are listed."
        found.append(Finding(cause, "The total covers all of them."))
    if record.disturbed and record.ending != Ending.HALTED:  # a stop wakes it too
        cause = "The controller woke up inside a window."
        found.append(Finding(cause, "The cycle count is right, but a power trace would show it."))
    return tuple(found)


def _is_compiled(program: Program, pc: int) -> bool:
    """In assembly, a short window is what its author wrote."""
    return program.elf is not None and locate(program.elf, pc).in_c


def _trap_cause(program: Program, mcause: int, words: RuntimeWords) -> tuple[str, str]:
    value = words.fault_value
    if mcause in (_LOAD_FAULT, _STORE_FAULT):
        bottom = program.stack_bottom
        below = value < bottom or bottom == Target.HIGH_DATA  # where every access then faults
        if 0 < bottom - words.fault_sp <= _LARGEST_FRAME and below:
            return "Stack overflow", _stack_remedy(program)
        if mcause == _LOAD_FAULT:
            return f"Load access fault at address {value:#010x}", _pointer_remedy(value)
        return f"Store access fault at address {value:#010x}", _pointer_remedy(value)
    if mcause == _FETCH_FAULT:
        remedy = "Look for a bad function pointer, or an overwritten return address."
        if words.fault_pc >> 20 == Target.DATA >> 20:
            remedy += ' Code in a section of its own needs the flags "ax".'
        return (
            f"Instruction access fault: a jump to {words.fault_pc:#010x}, outside the code,",
            remedy,
        )
    if mcause == _ILLEGAL:
        return f"Illegal instruction {value:#010x}", illegal_remedy(value, program.description.core)
    if mcause == _BREAKPOINT:
        remedy = "The compiler puts one where it has proved undefined behaviour."
        return "Breakpoint (ebreak)", remedy
    if mcause in _ECALLS:
        return "Environment call (ecall)", "The chip has no operating system to call."
    return f"Trap with mcause {mcause}", ""


def _stack_remedy(program: Program) -> str:
    top, heap = program.stack_top, program.description.heap_bytes
    room = f" of {top - program.stack_bottom} bytes" if top else ""
    remedy = f"The stack{room} is full: recurse less deeply, or use smaller local arrays."
    if top and 0 < heap <= program.interface.lowest_address - top - program.data_bytes:
        remedy += f" It also gets what you take from heap = {heap} in experiment.toml."
    return remedy + " The core option data256k gives more memory." * (
        program.stack_bottom == Target.DATA
    )


def _pointer_remedy(address: int) -> str:
    if address < 0x1000:
        return "This looks like a null pointer."
    if 0 <= address - Target.ASCON < Chip.COPROCESSOR_BYTES:
        return "The Ascon core would be there, but this core lacks the option asconcore."
    if 0 <= address - Target.COPROCESSOR < Chip.COPROCESSOR_BYTES:
        return (
            "A co-processor of yours would be there, but this core has none. Declare it under "
            "own_extensions in experiment.toml, and add its name to extensions or to --core."
        )
    if address >> 20 == Target.CODE >> 20:
        return "Code memory is read-only."
    return "There is no memory there: look for a wild pointer or an index out of bounds."


def _at(program: Program, cause: str, remedy: str, pc: int, return_address: int = 0) -> Finding:
    """A finding at `pc`, or at its caller if `pc` is not in the user's code."""
    place = locate(program.elf, pc) if program.elf else Location()
    where = f"in {place}" if str(place) else f"at {pc:#010x}"
    if place.in_library and return_address and program.elf:
        caller = locate(program.elf, return_address - 1)
        if not caller.in_library:
            where = f"{where}, called from {caller}" if str(place) else f"from {caller}"
            place = caller
    file, line = (None, None) if place.in_library else (place.file, place.line)
    return Finding(f"{cause} {where}.", remedy, file, line, place.function)
