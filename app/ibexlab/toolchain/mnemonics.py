"""What to make of instructions that the assembler does not know."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ibexlab.chip.extensions import ENCODINGS
from ibexlab.toolchain.diagnostics import Diagnostic

_NAMES_SHOWN = 8
_REFUSED = re.compile(
    r"(unrecognized opcode|illegal operands|unknown pseudo-op):? `([^\s']+) ?([^']*)"
)
# Registers, addresses and directives of ARM, x86 and AVR. The assembler takes ARM's #4 for a
# comment, which leaves a comma at the end.
_FOREIGN = re.compile(
    r"\b(?:[rwqd]\d+|lr|pc|[re][a-d]x|[xy]mm\d+)\b|%[re]\w+\b(?!\()|[\[{]|,$|\bv\d+\."
    r"|^\.(?:syntax|thumb\w*|arm|arch|cpu|fpu|code\d*|intel_syntax) "
)
_DRAFT_BITMANIP = re.compile(
    r"packu|fs[lr]|fsri|cmix|cmov|(?:grev|gorc|(?:un)?shfl|s[lr]o)i?|b(?:de)?compress|bdep|bfp"
    r"|pcnt|crc32c?\.[bhw]|xperm\.[nbh]|sb(?:set|clr|inv|ext)i?|(?:rev|orc|(?:un)?zip)[\d.]*\w*"
)


def _refused(diagnostics: Sequence[Diagnostic]) -> list[re.Match[str]]:
    return [found for each in diagnostics if (found := _REFUSED.match(each.message))]


def is_for_another_processor(diagnostics: Sequence[Diagnostic]) -> bool:
    """A single such error is more likely a slip of the pen."""
    statements = {f"{found[2]} {found[3]}" for found in _refused(diagnostics)}
    return len(statements) > 1 and 2 * len(list(filter(_FOREIGN.search, statements))) >= len(
        statements
    )


def remedy_for_unknown(diagnostics: Sequence[Diagnostic]) -> str:
    """For RISC-V assembly. Empty for a single unknown name, which the error itself shows."""
    refused = _refused(diagnostics)
    names = list(dict.fromkeys(found[2] for found in refused if found[1] == "unrecognized opcode"))
    for extension, encodings in ENCODINGS.items():
        if ours := [encoding.name for encoding in encodings if encoding.name in names]:
            return (
                f'{ours[0]} belongs to {extension}. Put extensions = ["{extension}"] in '
                'experiment.toml, and #include "proact_extensions.h" in a .S file.'
            )
    lacking = re.search(r"extension `(.+)' required", " ".join(d.message for d in diagnostics[:1]))
    if drafts := list(filter(_DRAFT_BITMANIP.fullmatch, names)) if not lacking else []:
        why = f"{', '.join(drafts)}: only drafts of the bit-manipulation extension had this."
    elif lacking:
        why = f"That needs the extension {lacking[1]}, which no option of the core gives."
    elif len(names) > 1:
        why = "Look for a slip, or for a macro that is not defined."
    else:
        return ""
    return (
        f"The assembler does not know {', '.join(names[:_NAMES_SHOWN])}. {why} Use other "
        "instructions, or add your own to the core: see Extensions in the manual."
    )
