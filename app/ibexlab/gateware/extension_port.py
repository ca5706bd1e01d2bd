"""The port through which extensions join the target core, without a fork of Ibex.

A build-time copy of Ibex gets the patches of hw/extensions/patches, each of which begins with what
it does. The plain core gets none.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import OPCODES_FOR_USERS

_MODULES = paths.HARDWARE / "extensions"
PORT_PATCH = _MODULES / "patches" / "1-port.patch"
HANDSHAKE_PATCH = _MODULES / "patches" / "2-handshake.patch"


def defines(core: Core) -> list[str]:
    return [f"IBEXLAB_VECTOR={core.vector_width}"] if core.vector_width else []


def extended(ibex: Sequence[Path], core: Core, progress: Progress) -> list[Path]:
    """Ibex's files, with the port in them if the core needs it, and its instructions' modules."""
    if not core.instruction_modules and not core.vector_width:
        return list(ibex)
    patches = [PORT_PATCH, HANDSHAKE_PATCH] if core.vector_width else [PORT_PATCH]
    changed = {file.name: file for file in patched(ibex, patches, progress).glob("*.sv")}
    texts = {f"ibexlab_ext_{custom.name}.sv": custom.source for custom in core.custom}
    texts["ibexlab_extensions.sv"] = extensions_module(core)
    generated = cache.folder_of("extended", texts, progress)
    names = (name for name in core.instruction_modules if name in core.extensions)
    ours = [_MODULES / f"ibexlab_ext_{name}.sv" for name in ("pkg", *names)]
    ours += (generated / name for name in texts)
    return [*(changed.get(file.name, file) for file in ibex), *ours]


def patched(originals: Sequence[Path], patches: Sequence[Path], progress: Progress) -> Path:
    """A folder with those of the files that the patches change, as they are afterwards."""

    def patch_into(folder: Path) -> None:
        import whatthepatch
        from whatthepatch.exceptions import HunkApplyException

        latest = {file.name: file for file in originals}
        for patch in patches:
            for diff in whatthepatch.parse_patch(patch.read_text()):
                assert diff.header, "each change names its file"
                name = Path(diff.header.new_path).name
                try:
                    lines = whatthepatch.apply_diff(diff, latest[name].read_text())
                except HunkApplyException as error:
                    raise ToolError(
                        f"Cannot add extensions to this Ibex: {patch.name} does not fit {name}.",
                        "Install the version of pythondata-cpu-ibex that requirements.txt names.",
                    ) from error
                latest[name] = folder / name
                latest[name].write_text("\n".join([*lines, ""]))

    key = [cache.digest_files([*originals, *patches])]
    return cache.entry("patched", key, patch_into, progress)


def extensions_module(core: Core) -> str:
    """The module behind the port, which holds the core's extensions side by side."""
    # A user's module is heard only in the opcodes that are theirs, so it cannot change the others.
    theirs = " || ".join(f"instr_i[6:0] == 7'h{opcode:02x}" for opcode in OPCODES_FOR_USERS)
    lines = [
        f"// Generated for the core {core.name}.",
        "module ibexlab_extensions (",
        "  input  logic [31:0] instr_i, rs1_i, rs2_i,",
        "  output logic        match_o,",
        "  output logic [31:0] result_o",
        ");",
    ]
    claims = {}
    for name in core.instruction_modules:
        claims[name] = (
            f"{name}_claims" if name in core.extensions else f"({name}_claims && ({theirs}))"
        )
        lines += [
            f"  logic {name}_claims;",
            f"  logic [31:0] {name}_result;",
            f"  ibexlab_ext_{name} u_{name} (",
            f"    .instr_i, .rs1_i, .rs2_i, .match_o({name}_claims), .result_o({name}_result)",
            "  );",
        ]
    results = (f"({claim} ? {name}_result : '0)" for name, claim in claims.items())
    lines.append(f"  assign match_o = {' || '.join(claims.values()) or 0};")
    lines.append(f"  assign result_o = {' | '.join(results) or 0};")
    return "\n".join([*lines, "endmodule", ""])
