"""The port through which extensions join the target core, without a fork of Ibex.

A build-time copy of ibex_core.sv gets a few edits. When an extension claims the instruction, the
decode stage is shown an `add` with the same registers, and the extension's result takes the place
of the sum. So every extension instruction takes one cycle, and no other takes longer.
"""

from __future__ import annotations

import re

from ibexlab.base.errors import ToolError
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import OPCODES_FOR_USERS

_PORT = """\
  // Ibex Lab's extension port. The controller is hart 1, and has no extensions.
  logic        ext_claims, ext_match;
  logic [31:0] ext_result, ext_as_add;

  ibexlab_extensions u_extensions (
    .instr_i (instr_rdata_id),
    .rs1_i   (rf_rdata_a),
    .rs2_i   (rf_rdata_b),
    .match_o (ext_claims),
    .result_o(ext_result)
  );

  assign ext_match  = ext_claims && hart_id_i == '0;
  assign ext_as_add = {7'b0, instr_rdata_id[24:15], 3'b0, instr_rdata_id[11:7], 7'b0110011};

"""

# Each anchor must occur exactly once.
_EDITS = {
    r"  ibex_id_stage #\(": _PORT + "  ibex_id_stage #(",
    r"\.instr_rdata_i +\(instr_rdata_id\)": (
        ".instr_rdata_i(ext_match ? ext_as_add : instr_rdata_id)"
    ),
    r"\.instr_rdata_alu_i +\(instr_rdata_alu_id\)": (
        ".instr_rdata_alu_i(ext_match ? ext_as_add : instr_rdata_alu_id)"
    ),
    r"\.result_ex_i\(result_ex\)": ".result_ex_i(ext_match ? ext_result : result_ex)",
    # The same bits as before, but no longer behind the match, which would look like a loop.
    r"assign rf_raddr_a_o += rf_raddr_a;": "assign rf_raddr_a_o = instr_rdata_id[19:15];",
    r"assign rf_raddr_b_o += rf_raddr_b;": "assign rf_raddr_b_o = instr_rdata_id[24:20];",
}


def with_port(ibex_core: str) -> str:
    """The text of ibex_core.sv with the port in it."""
    places = []
    for anchor, replacement in _EDITS.items():
        found = list(re.finditer(anchor, ibex_core))
        if len(found) != 1:
            raise ToolError(
                f"Cannot add extensions to this Ibex: '{anchor}' occurs {len(found)} times in "
                "ibex_core.sv, instead of once.",
                "Install the version of pythondata-cpu-ibex that requirements.txt names.",
            )
        places.append((*found[0].span(), replacement))
    for start, end, replacement in sorted(places, reverse=True):
        ibex_core = ibex_core[:start] + replacement + ibex_core[end:]
    return ibex_core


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
    for name in core.extension_names:
        claims[name] = (
            f"{name}_match" if name in core.extensions else f"({name}_match && ({theirs}))"
        )
        lines += [
            f"  logic {name}_match;",
            f"  logic [31:0] {name}_result;",
            f"  ibexlab_ext_{name} u_{name} (",
            f"    .instr_i, .rs1_i, .rs2_i, .match_o({name}_match), .result_o({name}_result)",
            "  );",
        ]
    results = (f"({claim} ? {name}_result : '0)" for name, claim in claims.items())
    lines.append(f"  assign match_o = {' || '.join(claims.values())};")
    lines.append(f"  assign result_o = {' | '.join(results)};")
    return "\n".join([*lines, "endmodule", ""])
