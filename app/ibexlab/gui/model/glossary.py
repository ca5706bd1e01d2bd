"""The back end's advice names flags and commands. This gives the window's names for them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ibexlab.base.options import Option
from ibexlab.base.presentation import Message
from ibexlab.gui.model.state import as_sentence

# A whole word only: the same letters may be part of a user's path or compiler flag.
_TERM = re.compile(r"'ibexlab [a-z]+'|(?<![^\s(])--[a-z][a-z-]*(?![^\s.,;:)])(?!\.\w)")


class Glossary:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def add_options(self, options: Iterable[Option]) -> None:
        """Where two options have one flag, the first one's label is used."""
        for option in options:
            self._names.setdefault(option.flag, f"“{option.label}”")

    def add_command(self, command: str, place: str) -> None:
        self._names[f"'ibexlab {command}'"] = place

    def translate(self, text: str) -> str:
        def name(found: re.Match[str]) -> str:
            ours = self._names.get(found[0], found[0])
            opens = not (before := text[: found.start()].rstrip()) or before.endswith(".")
            return as_sentence(ours) if opens else ours

        return _TERM.sub(name, text)

    def message(self, message: Message) -> Message:
        texts = self.translate(message.headline), self.translate(message.detail)
        return Message(message.tone, *texts, message.places, message.point)
