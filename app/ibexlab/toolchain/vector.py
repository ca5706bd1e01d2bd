"""The instructions of the vector unit, and why one of RVV's has trapped."""

from __future__ import annotations

import functools
import re

from ibexlab.base import files
from ibexlab.base.tools import output_of
from ibexlab.chip.extensions import VECTOR_WIDTHS
from ibexlab.toolchain.compiler import binutil

SUBSET = re.compile(
    r"""vseti?vli? | v[ls](?:e|se|[uo]xei)(?:8|16|32)\.v | v[ls]m\.v
    | vl[12]r(?:e8|e16|e32)?\.v | vs[12]r\.v | vmv[12]r\.v
    | v(?:add|r?sub|m(?:in|ax)u?|and|x?or|sll|sr[la]|mul(?:hu?|hsu)?|rgather)\.v[vxi]
    | vms(?:eq|ne|(?:lt|le|gt)u?)\.v[vxi] | vmerge\.v[vxi]m | vmv\.(?:v\.[vxi]|x\.s|s\.x)
    | vm(?:n?and|n?or|xn?or|andn|orn)\.mm | v(?:cpop|first)\.m | vid\.v
    | vslide1?(?:up|down)\.v[xi]""",
    re.VERBOSE,
)
"""The mnemonics that hw/vector/ibexlab_vector_decoder.sv accepts."""

_OP_V, _LOAD, _STORE = 0x57, 0x07, 0x27
_FLOAT_WIDTHS = range(1, 5)


def is_vector(word: int) -> bool:
    """Its loads and stores share their opcodes with those of floating point."""
    opcode = word & 0x7F
    return opcode == _OP_V or (opcode in (_LOAD, _STORE) and word >> 12 & 7 not in _FLOAT_WIDTHS)


def disassemble(words: list[int]) -> list[str | None]:
    """The text of each, or None if the extension V does not define it."""
    with files.scratch_folder() as folder:
        (folder / "words.s").write_text("".join(f".insn 4, {word:#x}\n" for word in words))
        output_of([binutil("as"), "-march=rv32gv", "words.s", "-o", "words.o"], cwd=folder)
        listing = output_of([binutil("objdump"), "-d", "-M", "no-aliases", "words.o"], cwd=folder)
    texts = re.findall(r"^ *[0-9a-f]+:\t[0-9a-f ]+\t(.+)$", listing, re.MULTILINE)
    return [" ".join(text.split()) if text.startswith("v") else None for text in texts]


@functools.cache
def trap_remedy(word: int, core: str) -> str:
    (text,) = disassemble([word])
    if text is None:
        return "This is an encoding that the extension V reserves."
    if not SUBSET.fullmatch(text.split()[0]):
        return (
            f"This is {text} of the extension V, which the vector unit lacks too. "
            "The vector unit in the manual lists what it has."
        )
    if VECTOR_WIDTHS.keys().isdisjoint(core.split("+")):
        return f"This is {text} of the extension V, which the core lacks: use --core ibex+vec128."
    if text.startswith("vset"):
        return f"This is {text}. The vector unit has only e8, e16 and e32, with m1 or m2."
    return (
        f"This is {text}, which is not allowed here. It needs a vsetvli before it. An operand may "
        "take one register, or two from an even one. The destination may not be the mask, nor a "
        "source of a gather or a slide up."
    )
