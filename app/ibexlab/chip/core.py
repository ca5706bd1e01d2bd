"""The options with which the target core can be built."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ibexlab.base.arguments import require
from ibexlab.base.errors import InputError
from ibexlab.chip.extensions import (
    ANY_VECTOR,
    BUILT_IN,
    BUNDLES,
    COPROCESSORS,
    ENCODINGS,
    STANDARD,
    UNITS,
    VECTOR_WIDTHS,
    CustomExtension,
    Encoding,
)
from ibexlab.chip.identity import Identity

PLAIN_BYTES = 64 * 1024
MEMORY_SIZES = PLAIN_BYTES, 2 * PLAIN_BYTES, 4 * PLAIN_BYTES
MEMORY_OPTIONS = tuple(
    f"{kind}{size // 1024}k" for kind in ("code", "data", "mem") for size in MEMORY_SIZES[1:]
)

_MEMORY = re.compile(r"(code|data|mem)(64|128|256)k")
_CUSTOM_SHIFT = 16  # the identity block's upper half-word holds a hash of the user's extensions


@dataclass(frozen=True)
class Core:
    code_bytes: int = PLAIN_BYTES
    data_bytes: int = PLAIN_BYTES
    extensions: tuple[str, ...] = ()
    """Of BUILT_IN, in that order."""
    custom: tuple[CustomExtension, ...] = ()

    @classmethod
    def parse(cls, text: str | Core, available: Sequence[CustomExtension] = ()) -> Core:
        """The core that `--core ibex+OPTION...` names. `available` are the experiment's own."""
        if isinstance(text, Core):
            return text
        require("core", text, str, "one core as text, such as 'ibex+zkn'")
        base, *options = (part.strip() for part in text.split("+"))
        if base.lower() != "ibex":
            remedy = "Write ibex, and each option after a +, as in ibex+zkn+mem256k."
            raise InputError(f"There is no core called {text!r}.", remedy)
        return cls().plus(options, available)

    @classmethod
    def of(cls, identity: Identity) -> Core:
        """The core that a connected chip has, less any extensions of a user's."""
        names = (name for bit, name in enumerate(BUILT_IN) if identity.extensions >> bit & 1)
        return cls(identity.code_bytes, identity.data_bytes, tuple(names))

    def plus(self, options: Iterable[str], available: Sequence[CustomExtension] = ()) -> Core:
        """This core with more extensions, bundles or memory."""
        core, own = self, {extension.name: extension for extension in (*available, *self.custom)}
        for option in sorted(map(str.lower, options), key=ANY_VECTOR.__eq__):
            if option == ANY_VECTOR:
                core = core if core.vector_width else core.plus([list(VECTOR_WIDTHS)[-1]])
            elif core.vector_width not in (0, VECTOR_WIDTHS.get(option, core.vector_width)):
                cause = f"A core has one vector unit, so not both {' and '.join(VECTOR_WIDTHS)}."
                raise InputError(cause, f"Choose one. The option {ANY_VECTOR} stands for either.")
            elif memory := _MEMORY.fullmatch(option):
                size = int(memory[2]) * 1024
                code = max(core.code_bytes, size * (memory[1] != "data"))
                data = max(core.data_bytes, size * (memory[1] != "code"))
                core = replace(core, code_bytes=code, data_bytes=data)
            elif option in BUILT_IN or option in BUNDLES:
                wanted = (*core.extensions, *BUNDLES.get(option, [option]))
                core = replace(core, extensions=tuple(name for name in BUILT_IN if name in wanted))
            elif option in own:
                custom = sorted({*core.custom, own[option]}, key=lambda extension: extension.name)
                if len(units := [one.name for one in custom if one.is_coprocessor]) > 1:
                    cause = f"A core has one co-processor of yours, not {' and '.join(units)}."
                    raise InputError(cause, "Choose one, or put both into one module.")
                core = replace(core, custom=tuple(custom))
            else:
                allowed = ", ".join([*BUILT_IN, *BUNDLES, ANY_VECTOR, *own, *MEMORY_OPTIONS])
                raise InputError(f"The core has no option {option!r}.", f"Allowed: {allowed}.")
        return core

    @property
    def extension_names(self) -> tuple[str, ...]:
        return (*self.extensions, *(extension.name for extension in self.custom))

    @property
    def instruction_modules(self) -> tuple[str, ...]:
        """The extensions that are each one combinational module, ibexlab_ext_NAME."""
        units = (*UNITS, *self.coprocessors)
        return tuple(name for name in self.extension_names if name not in units)

    @property
    def coprocessors(self) -> tuple[str, ...]:
        """The units on the co-processor port."""
        own = (extension.name for extension in self.custom if extension.is_coprocessor)
        return (*(name for name in self.extensions if name in COPROCESSORS), *own)

    @property
    def own_coprocessor(self) -> CustomExtension | None:
        return next((extension for extension in self.custom if extension.is_coprocessor), None)

    @property
    def units(self) -> tuple[str, ...]:
        """The extensions that hold state."""
        return tuple(name for name in self.extension_names if name not in self.instruction_modules)

    @property
    def vector_width(self) -> int:
        """The bits that its vector unit handles in a cycle, or 0."""
        return sum(VECTOR_WIDTHS.get(name, 0) for name in self.extensions)

    @property
    def features(self) -> tuple[str, ...]:
        """What a program can test for, as PROACT_HAS_NAME."""
        return (*self.extension_names, *[ANY_VECTOR] * bool(self.vector_width))

    @property
    def memory_options(self) -> tuple[str, ...]:
        sizes = {"code": self.code_bytes, "data": self.data_bytes}
        if self.code_bytes == self.data_bytes:
            sizes = {"mem": self.code_bytes}
        return tuple(
            f"{kind}{size // 1024}k" for kind, size in sizes.items() if size != PLAIN_BYTES
        )

    @property
    def name(self) -> str:
        """With bundles in place of their parts."""
        bundles = [name for name, parts in BUNDLES.items() if set(parts) <= set(self.extensions)]
        covered = {part for name in bundles for part in BUNDLES[name]}
        others = (name for name in self.extension_names if name not in covered)
        return "+".join(["ibex", *bundles, *others, *self.memory_options])

    @property
    def identity_word(self) -> int:
        bits = sum(1 << BUILT_IN.index(name) for name in self.extensions)
        sources = "".join(extension.source for extension in self.custom).encode()
        return bits | (1 + zlib.crc32(sources) % 0xFFFF if self.custom else 0) << _CUSTOM_SHIFT

    def missing_from(self, identity: Identity) -> list[str]:
        """The options of this core that a chip lacks."""
        chip = Core.of(identity)
        missing = [name for name in self.extensions if name not in chip.extensions]
        if self.identity_word >> _CUSTOM_SHIFT != identity.extensions >> _CUSTOM_SHIFT:
            missing += [extension.name for extension in self.custom]
        return missing + [name for name in self.memory_options if chip.plus([name]) != chip]

    @property
    def encodings(self) -> tuple[Encoding, ...]:
        ours = (encoding for name in self.extensions for encoding in ENCODINGS.get(name, ()))
        return (*ours, *(encoding for extension in self.custom for encoding in extension.encodings))

    @property
    def compile_isa(self) -> str:
        standard = (name for name in self.extensions if name in STANDARD)
        vector = ["zve32x", "zvl128b"] if self.vector_width else []
        return "_".join(["rv32imc", "zicsr", "zifencei", *standard, *vector])
