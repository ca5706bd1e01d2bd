"""A design as one folder that refers to nothing outside it, for tools here or elsewhere."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import cache
from ibexlab.chip.extensions import CustomExtension
from ibexlab.gateware.design import Design

RTL_FOLDER = "rtl"
INCLUDE_FOLDER = "include"

# What the RTL includes. Some of Ibex's macros end in .sv, like the modules that lie beside them.
_HEADER_PATTERNS = (
    "prim_assert*.sv*",
    "prim_flop_macros.sv",
    "dv_fcov_macros.svh",
    "ibexlab_*.svh",
)


@dataclass(frozen=True)
class Sources:
    top: str
    modules: tuple[Path, ...]
    """Packages first."""
    headers: tuple[Path, ...]
    defines: tuple[str, ...]
    own: tuple[CustomExtension, ...] = ()

    @classmethod
    def of(
        cls, design: Design, top: str, platform: Sequence[Path], defines: Sequence[str] = ()
    ) -> Sources:
        """The chip with a platform's files, which must include a clock gate."""
        headers = (
            file
            for folder in design.include_dirs
            for pattern in _HEADER_PATTERNS
            for file in folder.glob(pattern)
        )
        modules = (*design.files, *platform)
        return cls(top, modules, tuple(sorted(headers)), (*design.defines, *defines), design.own)

    @property
    def module_names(self) -> list[str]:
        """Relative to the folder that `copy_to` fills."""
        return [f"{RTL_FOLDER}/{file.name}" for file in self.modules]

    def digest(self) -> str:
        content = cache.digest_files([*self.modules, *self.headers])
        return cache.digest([self.top, content, *self.defines])

    def copy_to(self, folder: Path) -> None:
        for name, files in ((RTL_FOLDER, self.modules), (INCLUDE_FOLDER, self.headers)):
            (folder / name).mkdir(exist_ok=True)
            for file in files:
                shutil.copyfile(file, folder / name / file.name)
