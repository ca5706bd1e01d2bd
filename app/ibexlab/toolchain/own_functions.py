"""A program's own memset, strlen and the like, which GCC takes for those of the C library.

It makes a loop into a call to memset even inside memset, and with -flto it drops a definition
before it makes the calls that need it. The flags that prevent this change other code too, so they
are given only where a link shows the fault.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ibexlab.base.progress import Progress
from ibexlab.base.tools import execute
from ibexlab.toolchain import elf
from ibexlab.toolchain.compiler import binutil

AS_WRITTEN = ("-fno-builtin", "-fno-tree-loop-distribute-patterns", "-fno-lto")
"""The flags with which GCC makes up no calls."""

_LISTED = re.compile(r"^(.+?)(?:\[[^/]*\])?: (\S+) (\w) [0-9a-f]+ [0-9a-f]*$", re.MULTILINE)


class DefinedSymbol(NamedTuple):
    file: Path
    name: str
    kind: str
    """The letter of nm: T for a function, W if it is weak, lower case if it is local."""


def definitions(files: Sequence[Path], progress: Progress) -> list[DefinedSymbol]:
    """What objects and archives define. Any other file among them defines nothing."""
    options = ["--defined-only", "--print-file-name", "--portability"]
    listed = execute([binutil("gcc-nm"), *options, *files], progress).stdout
    found = _LISTED.findall(listed.decode(errors="surrogateescape"))
    return [DefinedSymbol(Path(file), name, kind) for file, name, kind in found]


def calling_themselves(linked: Path, names: Collection[str]) -> set[str]:
    """The functions through which any of `names` comes to call itself."""
    callees, callers = defaultdict(set), defaultdict(set)
    for reference in elf.references(linked):
        if reference.function and reference.is_call:
            callees[reference.function].add(reference.symbol)
            callers[reference.symbol].add(reference.function)

    def reached(start: Iterable[str], edges: dict[str, set[str]]) -> set[str]:
        seen, pending = set(), list(start)
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += edges[name]
        return seen

    cycles = (reached(callees[name], callees) & reached(callers[name], callers) for name in names)
    # A copy that GCC has specialised is called like fill.constprop.0.
    return {name.partition(".")[0] for cycle in cycles for name in cycle}
