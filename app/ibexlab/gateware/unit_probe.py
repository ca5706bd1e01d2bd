"""The simulator's probe on the co-processors: it finds their registers, and counts the flips."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ibexlab.gateware.syntax_tree import Node

MODULE = "ibexlab_coprocessor_probe"

_PORT = "ibexlab_sim.u_soc.u_target.u_coprocessors"
_REFERENCE = re.compile(r"@dt=(\w+)@\S* +(\S+) \[([LR])V\]")
_OUTPUT = "__Vcellout__"
_ESCAPES = {"__DOT__": ".", "__BRA__": "[", "__KET__": "]"}


class UnitRegister(NamedTuple):
    path: str
    """From the port, as in u_own.gen_lane[1].sum_q."""
    width: int
    ranges: tuple[tuple[int, int], ...] = ()
    """Of an unpacked array, as they were declared."""


class _Reference(NamedTuple):
    name: str
    data_type: str
    written: bool


def registers(tree: Node) -> list[UnitRegister]:
    """What holds state in the units, given the flattened tree whose top is their port."""
    nodes = {node.address: node for node in tree.walk()}
    port_file = next(node.file for node in tree.walk() if node.kind == "TOPSCOPE")
    uses = Counter(one.name for one in _references([tree]) if not one.written)
    types: dict[str, str] = {}
    for block in tree.walk():
        if block.kind == "ALWAYS" and block.file != port_file:
            held = _held_by(block, uses)
            types |= {one.name: one.data_type for one in _references([block]) if one.name in held}
    # An output that is connected to part of a signal goes by a name of Verilator's making.
    ports = {_spelling(one.name): one.name for one in _references([tree]) if "__V" not in one.name}
    named = {ports[_spelling(name)] if _OUTPUT in name else name: types[name] for name in types}
    kept = (name for name in sorted(named) if "__V" not in name)  # not its temporaries
    return [_register(name, nodes[named[name]], nodes) for name in kept]


def _spelling(name: str) -> str:
    return name.replace(_OUTPUT, "").replace("__DOT__", "__")


def _references(nodes: Iterable[Node]) -> Iterator[_Reference]:
    for node in (below for top in nodes for below in top.walk()):
        if node.kind == "VARREF" and (found := _REFERENCE.search(node.details)):
            yield _Reference(found[2], found[1], found[3] == "L")


def _held_by(block: Node, uses: Counter[str]) -> set[str]:
    """The variables whose values one `always` keeps from cycle to cycle."""
    written = {one.name for one in _references([block]) if one.written}
    if "[always_latch]" in block.details:
        return written
    edges = (node.details for node in block.walk() if node.kind == "SENITEM")
    if not any(re.search(r"\[(POS|NEG|BOTH)\]", edge) for edge in edges):
        return set()
    delayed = (node for node in block.walk() if node.kind == "ASSIGNDLY")
    held = {one.name for one in _references(delayed) if one.written}
    # What is assigned with = is a register too, unless it only serves the statements after it.
    used_here = Counter(one.name for one in _references([block]) if not one.written)
    held |= {name for name in written if uses[name] > used_here[name]}
    return held | written & _read_before_written(block.children, set())


def _read_before_written(statements: list[Node], known: set[str]) -> set[str]:
    """Adds to `known` what the statements write whichever way they go."""
    early = set()
    for node in statements:
        if node.kind in ("IF", "CASE"):
            early |= _read_before_written(node.operand(1), known)
            ways = [node.operand(2), node.operand(3)]
            if node.kind == "CASE":
                items = node.operand(2)
                has_default = any(not item.operand(1) for item in items)
                ways = [item.children for item in items] + [[]] * (not has_default)
            after = [set(known) for _ in ways]
            for way, written in zip(ways, after, strict=True):
                early |= _read_before_written(way, written)
            known |= set.intersection(*after)
        elif node.kind in ("ASSIGN", "VARREF"):
            found = list(_references([node]))
            early |= {one.name for one in found if not one.written} - known
            known |= {one.name for one in found if one.written}
        else:
            early |= _read_before_written(node.children, known)
    return early


def _register(name: str, data_type: Node, nodes: dict[str, Node]) -> UnitRegister:
    ranges = []
    while data_type.kind in ("UNPACKARRAYDTYPE", "REFDTYPE"):
        if data_type.kind == "UNPACKARRAYDTYPE":
            left, right = re.findall(r"\[(-?\d+):(-?\d+)\]", data_type.details)[-1]
            ranges.append((int(left), int(right)))
        data_type = nodes[re.findall(r"(?:@dt|refdt)=(0x\w+)", data_type.details)[0]]
    width = int(re.findall(r"w(\d+)", data_type.details)[0])
    path = re.sub("|".join(_ESCAPES), lambda found: _ESCAPES[found[0]], name)
    path = re.sub(r"__0([0-9A-Fa-f]{2})", lambda found: chr(int(found[1], 16)), path)
    return UnitRegister(path.partition(".")[2], width, tuple(ranges))


def probe_module(found: list[UnitRegister]) -> str:
    """After a rising edge, flips_o is how many bits of these registers changed at it."""
    copies, copying, counting = [], [], []
    for number, (path, width, ranges) in enumerate(found):
        copy, dimensions = f"before{number}_q", "".join(f"[{a}:{b}]" for a, b in ranges)
        loops = "".join(
            f"for (int i{depth} = {min(ends)}; i{depth} <= {max(ends)}; i{depth}++) "
            for depth, ends in enumerate(ranges)
        )
        index = "".join(f"[i{depth}]" for depth in range(len(ranges)))
        copies.append(f"  logic [{width - 1}:0] {copy}{dimensions};")
        # Arrays go by elements, whose type may be any; and Verilator 5.006 has no <= in long loops.
        becomes = "=" if ranges else "<="
        copying.append(f"      {loops}{copy}{index} {becomes} {_PORT}.{path}{index};")
        counting.append(f"      {loops}flips += $countones({copy}{index} ^ {_PORT}.{path}{index});")
    lines = [
        "// Generated for the simulator.",
        f"module {MODULE} (",
        "  input  logic        clk_i,",
        "  input  logic        observe_i,",
        "  output logic [15:0] flips_o",
        ");",
        "  logic observed_q;",
        "  int   flips;",
        *copies,
        "  always_ff @(posedge clk_i) begin",
        "    observed_q <= observe_i;",
        "    if (observe_i) begin",
        *copying,
        "    end",
        "  end",
        "  always_comb begin",
        "    flips = 0;",
        "    if (observed_q) begin",
        *counting,
        "    end",
        "  end",
        "  assign flips_o = flips > 'hffff ? '1 : 16'(flips);",
        "endmodule",
    ]
    return "\n".join([*lines, ""])
