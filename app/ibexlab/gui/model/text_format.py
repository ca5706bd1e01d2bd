"""How a text file is spelt on disk, so that saving changes only what the user changed."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from pathlib import Path

from ibexlab.base import files
from ibexlab.base.errors import InputError

_NEWLINES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
_BREAK = re.compile("(\r\n|[\r\n\u2029\ufdd0\ufdd1])")  # all at which Qt starts a line
# Qt would drop a byte that is not UTF-8, or a stray byte order mark, so each gets a stand-in.
_STAND_INS = dict(enumerate(bytes(range(0x80, 0x100)).decode("cp1252", "replace"), 0xDC80))
_STAND_INS |= {0xFEFF: "\u2060", 0xFFFE: "\ufffd"}
MOST_COMPARED_EXACTLY = 2000  # lines, since the time for that grows with their square


def _spelling(exact: str) -> dict[int, str]:
    """What each character on show stands for."""
    return {ord(each.translate(_STAND_INS)): each for each in sorted(set(exact))}


class TextFormat:
    """Raises InputError for bytes that the editor cannot show."""

    def __init__(self, raw: bytes, path: Path) -> None:
        decoder = files.text_decoder("surrogateescape")
        try:
            self._exact = decoder.decode(raw, final=True)
            self._encoding: str = decoder.encoding.codec_info.name
            self._exact.encode(self._encoding, "surrogateescape")  # so that it can be saved
        except UnicodeError as error:
            raise InputError(f"{path.name} is damaged UTF-16.", "Save it as UTF-8.") from error
        if "\0" in self._exact:
            raise InputError(f"{path.name} is not a text file, so the editor cannot show it.")
        self._mark = "\ufeff" * raw.startswith("\ufeff".encode(self._encoding))
        parts = _BREAK.split(self._exact)
        self._lines, self._endings = parts[::2], parts[1::2]
        self._newline = max(_NEWLINES, key=self._endings.count)
        self.has_stray_bytes = bool(re.search("[\udc80-\udcff]", self._exact))
        self.text = "\n".join(self._lines).translate(_STAND_INS)

    def encode(self, text: str) -> bytes:
        """An edited version of `self.text`. New lines get the file's commonest ending."""
        spelling = _spelling(self._exact) | {ord("\n"): self._newline}
        is_uniform = self.text.translate(spelling) == self._exact
        exact = text.translate(spelling) if is_uniform else self._line_by_line(text, spelling)
        return (self._mark + exact).encode(self._encoding, "surrogateescape")

    def _line_by_line(self, text: str, spelling: dict[int, str]) -> str:
        """For a file that mixes line endings or encodings: each line keeps its own."""
        old, new = self.text.split("\n"), text.split("\n")
        lines, endings = [line.translate(spelling) for line in new], [self._newline] * len(new)
        matcher = SequenceMatcher(None, old, new, autojunk=len(old) > MOST_COMPARED_EXACTLY)
        for _, old_start, old_end, start, end in matcher.get_opcodes():
            for was, at in zip(range(old_start, old_end), range(start, end), strict=False):
                exact, same = self._lines[was], new[at] == old[was]
                lines[at] = exact if same else new[at].translate(spelling | _spelling(exact))
                endings[at] = self._endings[was] if was < len(self._endings) else self._newline
        for at in range(1, len(new)):
            if (endings[at - 1], lines[at], endings[at]) == ("\r", "", "\n"):
                endings[at] = "\r\n"  # or the two would be read as one ending
        return "".join(map(str.__add__, lines, [*endings[:-1], ""]))

    def __str__(self) -> str:
        name = self._encoding.upper() + " with BOM" * bool(self._mark)
        return f"{name}{' and other bytes' * self.has_stray_bytes} · {_NEWLINES[self._newline]}"
