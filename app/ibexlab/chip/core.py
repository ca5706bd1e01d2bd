"""The options with which the target core can be built."""

from __future__ import annotations

from dataclasses import dataclass

from ibexlab.chip.identity import Identity
from ibexlab.errors import InputError


@dataclass(frozen=True)
class Core:
    code_bytes: int = 64 * 1024
    data_bytes: int = 64 * 1024

    @classmethod
    def parse(cls, text: str | Core) -> Core:
        """The core that `--core` names."""
        if isinstance(text, Core):
            return text
        if text.strip().lower() != "ibex":
            raise InputError(f"There is no core called {text!r}.", "Allowed: ibex.")
        return cls()

    @classmethod
    def of(cls, identity: Identity) -> Core:
        """The core that a connected chip has."""
        return cls(identity.code_bytes, identity.data_bytes)

    @property
    def name(self) -> str:
        return "ibex"

    @property
    def compile_isa(self) -> str:
        return "rv32imc_zicsr_zifencei"

    @property
    def link_isa(self) -> str:
        """GCC picks the 64-bit libraries for any string longer than this one."""
        return "rv32imc"
