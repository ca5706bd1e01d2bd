"""A program that is ready to upload."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ibexlab.base import cache, files
from ibexlab.base.arguments import as_path, formerly
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Block, Facts, Presentable, Text, Tone
from ibexlab.chip.core import MEMORY_OPTIONS, PLAIN_BYTES, Core
from ibexlab.chip.memory_map import Target
from ibexlab.experiment.interface import Field, Interface, Log
from ibexlab.toolchain.diagnostics import Diagnostic
from ibexlab.toolchain.listing import LISTING, listing_of
from ibexlab.toolchain.vmem import Image

ELF = "program.elf"
DESCRIPTION_FORMAT = 1


@dataclass(frozen=True)
class Description:
    """What a build notes in its ELF and its code image, so that they can be run on their own."""

    interface: Interface = field(default_factory=Interface)
    parameters: dict[str, str] = field(default_factory=dict)
    source_hash: str | None = None
    compiler: str | None = None
    c_library: str | None = None
    flags: tuple[str, ...] = ()
    heap_bytes: int = 0
    core: str = "ibex"

    @property
    def memory(self) -> Core:
        """The plain core with the memories of `core`."""
        return Core().plus(option for option in self.core.split("+") if option in MEMORY_OPTIONS)

    def encode(self) -> str:
        """One line of JSON that cannot end the comment in which it stands."""
        content = asdict(self)
        if self.interface.log == Log():
            del content["interface"]["log"]
        text = json.dumps({"format": DESCRIPTION_FORMAT, **content}, separators=(",", ":"))
        return text.replace("/", "\\/").replace("*", "\\u002a")

    @classmethod
    def decode(cls, text: str | bytes, path: Path) -> Description:
        try:
            content = json.loads(text)
            if content.pop("format") > DESCRIPTION_FORMAT:
                raise InputError(f"{path.name} is from a later release.", "Update Ibex Lab.")
            layout = content.pop("interface")
            interface = Interface(
                inputs=tuple(Field(**item) for item in layout["inputs"]),
                outputs=tuple(Field(**item) for item in layout["outputs"]),
                primary=layout["primary"],
                windows=tuple(layout["windows"]),
                log=Log(**layout.get("log", {})),
            )
            return cls(interface, **{**content, "flags": tuple(content["flags"])})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"The description of the fields in {path.name} is damaged."
            raise InputError(cause, "Build the program again.", file=path) from error


@formerly("files", "stored_files")
@dataclass(frozen=True)
class Program(Presentable):
    """The images of a build, with its files, sizes and origin."""

    code: Image = field(repr=False)
    data: Image = field(repr=False)
    """The two images as read from the VMEM files, which are what is uploaded."""
    stored_files: dict[str, Path]
    """All of `files` but the listing."""
    description: Description
    code_bytes: int
    data_bytes: int
    """Constants and variables, without stack, heap and fields."""
    stack_top: int | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    dependencies: tuple[Path, ...] = ()
    """The user's files that the build read."""
    warnings: tuple[Diagnostic, ...] = ()
    """Those of `diagnostics` that bear on results, such as a source that was passed over."""
    has_marks: bool = False
    """Whether PROACT_NOTE or PROACT_PUBLIC is in its code."""

    @property
    def interface(self) -> Interface:
        return self.description.interface

    @functools.cached_property
    def stack_bottom(self) -> int:
        memory = self.description.memory
        return Target.HIGH_DATA if memory.data_bytes > PLAIN_BYTES else Target.DATA

    @property
    def elf(self) -> Path | None:
        return self.stored_files.get(ELF)

    @functools.cached_property
    def files(self) -> dict[str, Path]:
        """The ELF, the listing and the images, by name. The listing is made at the first look."""
        if self.elf is None:
            return self.stored_files
        listing = listing_of(self.elf, with_source=not self.edited_since())
        return {ELF: self.elf, LISTING: listing, **self.stored_files}

    def word_at(self, address: int) -> int:
        """The 32 bits of code from `address` on. What the image lacks is zero."""
        offset = address - Target.CODE
        found = (
            s.content[offset - s.offset : offset - s.offset + 4]
            for s in self.code
            if s.offset <= offset < s.end
        )
        return int.from_bytes(next(found, b""), "little")

    def edited_since(self) -> bool:
        """Whether a file that the build read has changed."""
        try:
            now = cache.digest_files(self.dependencies)
        except OSError:
            return True
        return bool(self.dependencies) and now != self.description.source_hash

    @functools.cached_property
    def image_hash(self) -> str:
        return cache.digest(
            part
            for name, image in (("code", self.code), ("data", self.data))
            for segment in image
            for part in (name, str(segment.offset), segment.content)
        )

    def sizes(self) -> list[tuple[str, str]]:
        return [("code", f"{self.code_bytes:,} bytes"), ("data", f"{self.data_bytes:,} bytes")]

    def present(self) -> Iterator[Block]:
        warnings = [("warning", Text(str(found), Tone.WARNING)) for found in self.warnings]
        yield Facts([*self.sizes(), ("files", "\n".join(map(str, self.files.values()))), *warnings])

    def export(self, folder: str | os.PathLike[str]) -> dict[str, Path]:
        """Copy the program's files from the cache to `folder`, and return them by kind."""
        destination = as_path("folder", folder).absolute()
        try:
            destination.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = f"Cannot create the folder {destination}: {error.strerror}."
            raise InputError(cause, "Choose another.") from error
        for name, file in self.files.items():
            files.write_bytes(destination / name, file.read_bytes())
        return {name: destination / name for name in self.files}
