"""What C++ needs beyond C. There is no standard library for it, and no unwinder."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.progress import Progress

SUPPORT = paths.RUNTIME / "proact_cxx.cpp"
"""Linked only where there may be C++, since its call of malloc could reorder the C library."""

_FLAGS = ("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-use-cxa-atexit")
_INTEGERS = " ".join(
    f"{sign}int{kind}_t"
    for sign in ("", "u")
    for kind in (
        "ptr",
        "max",
        *(f"{k}{n}" for k in ("", "_fast", "_least") for n in (8, 16, 32, 64)),
    )
)
# Each header of C that C++ knows as <cNAME>, and the names that it puts into std.
_FROM_C = {
    "assert": "",
    "limits": "",
    "stddef": "size_t ptrdiff_t",
    "stdint": _INTEGERS,
    "stdio": "size_t printf snprintf sprintf puts putchar",
    "stdlib": "size_t abort exit atexit malloc calloc realloc free abs qsort bsearch",
    "string": "size_t memcpy memmove memset memcmp memchr strlen strcmp strncmp strcpy strncpy",
}
_NEW = """#pragma once
#include <cstddef>
inline void *operator new(size_t, void *place) noexcept { return place; }
inline void *operator new[](size_t, void *place) noexcept { return place; }
"""


def flags_for(flags: Sequence[str], *, is_cxx: bool, progress: Progress) -> list[str]:
    """One list of flags serves both languages, so each gets only its own -std."""
    own = [flag for flag in flags if not flag.startswith("-std=") or ("++" in flag) == is_cxx]
    return [*_FLAGS, *own, f"-idirafter{_headers(progress)}"] if is_cxx else own


def _headers(progress: Progress) -> Path:
    texts = {"new": _NEW}
    for header, names in _FROM_C.items():
        usings = "".join(f"using ::{name};\n" for name in names.split())
        texts[f"c{header}"] = f"#include <{header}.h>\nnamespace std {{\n{usings}}}\n"
    return cache.folder_of("cxx", texts, progress)


def remedy_for(message: str) -> str:
    """For an error in a C++ file."""
    if re.search(r"exception handling disabled|with exceptions disabled", message):
        return "C++ is built without exceptions: return an error code, or call abort()."
    if "-fno-rtti" in message or "-frtti" in message:
        return "C++ is built without run-time type information: use a virtual function."
    if re.fullmatch(r"\w+: No such file or directory", message):
        headers = ", ".join(f"<c{header}>" for header in _FROM_C)
        return f"The chip has no C++ standard library: only C's headers, {headers} and <new>."
    return ""
