"""Reading the syntax tree that Verilator dumps, which unlike its XML and JSON all versions have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# As in "  1:2:1: VARREF 0x55d0 <e12> {h84ch} @dt=...": the child's slot at each depth, the kind,
# the address, and the file, line and column.
_NODE = re.compile(r"^ *((?:\d:)+) (\w+) (\w+) (?:<\S+> )?\{([a-z]+)(\d+)[a-z]+\}(.*)", re.M)


@dataclass
class Node:
    kind: str
    slot: int = 0
    """Which of its parent's operands it belongs to: of an IF, 1 to 3 are if, then and else."""
    address: str = ""
    file: str = ""
    """Verilator's letters for the file."""
    line: int = 0
    details: str = ""
    children: list[Node] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of the source."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def operand(self, slot: int) -> list[Node]:
        return [child for child in self.children if child.slot == slot]


def parse(dump: str) -> Node:
    ancestors = [Node("NETLIST")]
    for path, kind, address, file, line, details in _NODE.findall(dump):
        node = Node(kind, int(path[-2]), address, file, int(line), details)
        del ancestors[path.count(":") :]
        ancestors[-1].children.append(node)
        ancestors.append(node)
    return ancestors[0]
