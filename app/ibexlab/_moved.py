"""Modules that have moved, under the names that they had in the first release.

With the finder below, `import ibexlab.errors` gives a module with the names of `base.errors`.
"""

from __future__ import annotations

import importlib
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "arguments": ["base.arguments"],
    "boards": ["targets.loading"],
    "cache": ["base.cache"],
    "errors": ["base.errors"],
    "files": ["base.files"],
    "installation": ["base.installation"],
    "limits": ["base.limits"],
    "measure.sweep.rows": ["measure.sweep.row", "measure.sweep.result"],
    "narration": ["base.progress_text"],
    "paths": ["base.paths"],
    "presentation": ["base.presentation"],
    "progress": ["base.progress"],
    "public": ["api"],
    "threads": ["base.threads"],
    "tools": ["base.tools"],
    "traces.analysis.attacks": ["traces.analysis.cpa", "traces.analysis.snr"],
    "traces.analysis.leakage": ["traces.analysis.ttest"],
    "traces.api": ["api"],
}
"""Within `ibexlab`: each former module, and those that now have its names."""
_FORMER_NAMES = {"StepDescriber": "Narrator"}
_PREFIX = "ibexlab."


class MovedModules:
    """A finder for `sys.meta_path`, and the loader of what it finds."""

    def find_spec(self, name: str, *_where: object) -> ModuleSpec | None:
        moved = name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in MOVED
        return ModuleSpec(name, self) if moved else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        """Python makes an ordinary one."""

    def exec_module(self, module: ModuleType) -> None:
        for source in MOVED[module.__name__.removeprefix(_PREFIX)]:
            for name, value in vars(importlib.import_module(_PREFIX + source)).items():
                if not name.startswith("_"):
                    vars(module).update({name: value, _FORMER_NAMES.get(name, name): value})
