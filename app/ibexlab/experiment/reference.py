"""The experiment's own Python: its reference, and its generator of valid inputs."""

from __future__ import annotations

import importlib
import re
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ibexlab.base import files, limits
from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError, Rejected
from ibexlab.experiment import pasted
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.manifest import mistake

Reference = Callable[[Inputs, int], bytes | None]
"""From a run's inputs and seed to the output fields joined, or to None if it must be rejected."""


def load_python_reference(configuration: Configuration) -> Reference:
    return _PythonReference(configuration)


class _PythonReference:
    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._function = UserFunction(configuration, "reference")

    def __call__(self, inputs: Inputs, run_seed: int) -> bytes | None:
        try:
            answer = self._function(dict(inputs), dict(self._configuration.parameters))
        except Rejected:
            return None
        return answer if type(answer) is bytes else self._joined(answer)

    def _joined(self, answer: object) -> bytes:
        names = [field.name for field in self._configuration.interface.outputs]
        parts: list[Any] = (
            [answer.get(name) for name in names] if isinstance(answer, Mapping) else [answer]
        )
        if not all(isinstance(part, bytes | bytearray) for part in parts):
            raise InputError(
                f"The reference returned {answer!r:.60}.",
                f"It must return bytes, or a dict with bytes for {', '.join(names)}; or raise "
                "ibexlab.Rejected.",
                file=self._configuration.experiment.manifest_path,
            )
        return b"".join(parts)


class UserFunction:
    """The function that the manifest names as `key`, with its failures turned into messages.

    Another process that unpickles it loads the files anew, and refuses them if they were edited.
    """

    def __init__(self, configuration: Configuration, key: str) -> None:
        self._origin = configuration, key
        self._path, self.__wrapped__ = _load(configuration, key)
        self._versions = {file: _version(file) for file in _IMPORTED_BY[self._path]}

    def __call__(self, *arguments: object, **options: object) -> Any:
        try:
            return self.__wrapped__(*arguments, **options)
        except Rejected:
            raise
        except (Exception, SystemExit) as error:
            raise failure_in(self._path, error) from error

    def __reduce__(self) -> tuple[object, ...]:
        return UserFunction, self._origin, self._versions

    def __setstate__(self, versions: dict[Path, tuple[int, int]]) -> None:
        for file, version in versions.items():
            if _version(file) != version:
                raise InputError(f"{file.name} was edited after it was loaded.", file=file)


def _version(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_ctime_ns, status.st_size


def _load(configuration: Configuration, key: str) -> tuple[Path, Callable[..., Any]]:
    manifest = configuration.experiment.manifest_path
    file_name, _, name = getattr(configuration.settings, key).partition(":")
    path, name = manifest.parent / file_name, name or key
    if path.suffix != ".py" or not path.is_file():
        remedy = f'Write it as {key} = "FILE.py:FUNCTION".'
        if path.suffix == ".py":
            remedy = f"Put that file into {manifest.parent.name}, or correct its name."
        raise mistake(manifest, [key], f"there is no Python file {file_name}", remedy)

    module = load_module(path)
    function = getattr(module, name, None)
    if not callable(function):
        remedy = suggest(name, functions_in(module))
        raise mistake(manifest, [key], f"{file_name} has no function {name}", remedy)
    return path, function


def load_module(path: Path) -> types.ModuleType:
    """Executed, not imported: no bytecode lands in the user's folder, and edits count at once."""
    module = types.ModuleType(f"ibexlab_experiment_{path.stem}")
    module.__file__ = str(path)
    source = files.read_bytes(path, limits.SOURCE_FILE.most)  # Python decodes it by its rules
    with _user_code(path, module):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def functions_in(module: types.ModuleType) -> list[str]:
    return [name for name, value in vars(module).items() if isinstance(value, types.FunctionType)]


def files_besides_sources(configuration: Configuration) -> set[Path]:
    """The reference, the generator, the user's modules that they imported, and `named_files`."""
    settings, folder = configuration.settings, configuration.experiment.path
    named = [text.partition(":")[0] for text in (settings.reference, settings.generator) if text]
    imported = {file for name in named for file in _IMPORTED_BY.get(folder / name, ())}
    return imported | configuration.named_files


_LOADING = threading.RLock()
_USER_FOLDERS: set[Path] = set()
"""Where experiments' Python has been, and all that it has added to sys.path."""
_ADDED_PATHS: set[str] = set()
_IMPORTED_BY: dict[Path, set[Path]] = {}


@contextmanager
def _user_code(path: Path, module: types.ModuleType) -> Iterator[None]:
    """While a file loads, it can import the user's other files; they are forgotten afterwards."""
    with _LOADING:
        known, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
        # What another experiment has added must not serve this one, but stays for late imports.
        others = [entry for entry in sys.path if entry in _ADDED_PATHS]
        sys.path[:] = [entry for entry in sys.path if entry not in _ADDED_PATHS]
        searched = {*sys.path, str(path.parent)}
        sys.modules[module.__name__] = module  # dataclasses look their module up
        sys.path.insert(0, str(path.parent))
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()
        try:
            yield
        except (Exception, SystemExit) as error:
            raise failure_in(path, error) from error
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            _ADDED_PATHS.update({*sys.path} - searched)
            added = (Path(entry).resolve() for entry in _ADDED_PATHS)
            _USER_FOLDERS.update(f for f in added if not f.name.endswith("-packages"))
            _USER_FOLDERS.add(path.parent.resolve())
            _IMPORTED_BY[path] = {path, *_forget(set(sys.modules) - known)}
            sys.path.remove(str(path.parent))
            sys.path += [entry for entry in others if entry not in sys.path]


def _forget(names: set[str]) -> list[Path]:
    """Unload those of the named modules that are the user's, so that an edit counts next time."""
    packages = {name for name in names if "." not in name and _is_users(sys.modules[name])}
    modules = [sys.modules.pop(name) for name in names if name.partition(".")[0] in packages]
    return [Path(file) for module in modules if (file := getattr(module, "__file__", None))]


def _is_users(module: types.ModuleType) -> bool:
    """Directly in such a folder: a virtual environment further down holds libraries, which stay."""
    members = getattr(module, "__dict__", {})
    places = [members.get("__file__"), *(members.get("__path__") or ())]
    return any(Path(p).parent.resolve() in _USER_FOLDERS for p in places if isinstance(p, str))


def failure_in(
    path: Path,
    error: BaseException,
    remedy: str = "Correct the experiment's Python.",
    line: int | None = None,
) -> InputError:
    """At the last line of that file which was running, or else at `line`."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    line = frames[-1].lineno if frames else getattr(error, "lineno", line)
    return InputError(
        f"{path.name}{f':{line}' if line else ''}: {type(error).__name__}: {error}",
        _typing_remedy(error) or remedy,
        file=path,
        line=line,
    )


def _typing_remedy(error: BaseException) -> str:
    if re.search("contain null bytes|unicode error", str(error)):
        return "Save it as UTF-8."
    return pasted.lookalike_remedy(error.text or "", 1) if isinstance(error, SyntaxError) else ""
