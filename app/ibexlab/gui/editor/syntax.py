"""Highlighting for C, RISC-V assembly, TOML and Python."""

from __future__ import annotations

import keyword
import re
from dataclasses import dataclass, field

from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from ibexlab.gui.model.documents import qt_length
from ibexlab.gui.theme import THEME

_MAX_CHARACTERS = 200_000  # colouring more would hold up the window


@dataclass
class _Language:
    rules: dict[str, str]
    """A pattern for each colour, named as in theme.Colours. The earliest that matches wins."""
    spans: dict[str, tuple[str, str]] = field(default_factory=dict)
    """What may run over several lines: its opener, then its closer and colour."""

    def __post_init__(self) -> None:
        openers = {"span": "|".join(map(re.escape, self.spans))}
        groups = (f"(?P<{name}>{rule})" for name, rule in (openers | self.rules).items())
        self.token = re.compile("|".join(groups))


def _words(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split())})\b"


_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_NUMBER = r"\b\d[\w.]*"
_DIRECTIVE = r"^\s*#\s*" + _words(
    "include define undef if ifdef ifndef elif else endif error pragma"
)
_CHIP = _words(r"Trigger TRIGGER_ON TRIGGER_OFF PROACT_\w+ proact_\w+")
_COMMENT_SPAN = {"/*": ("*/", "muted")}
_STRING_SPANS = {quotes: (quotes, "string") for quotes in ('"""', "'''")}

_C = _Language(
    {
        "muted": r"//.*",
        "string": _STRING + r"|(?<=include )<[^>]*>",
        "keyword": _DIRECTIVE
        + "|"
        + _words(
            "asm __asm__ __attribute__ break case const continue default do else enum extern for "
            "goto if inline register restrict return sizeof static struct switch typedef union "
            "volatile while"
        ),
        "type": _words(r"bool char double float int long short signed unsigned void \w+_t"),
        "info": _CHIP,
        "number": _NUMBER,
    },
    _COMMENT_SPAN,
)
_ASSEMBLY = _Language(
    {
        "info": rf"{_DIRECTIVE}|{_CHIP}|^\s*[\w.$]+:",
        "muted": r"(?://|#).*",
        "string": _STRING,
        "keyword": r"(?:^|(?<=[:;]))\s*\.?[a-z][\w.]*",
        "type": _words(r"zero ra sp gp tp fp [xast]\d\d?"),
        "number": _NUMBER,
    },
    _COMMENT_SPAN,
)
_TOML = _Language(
    {
        "muted": r"#.*",
        "keyword": r"^\s*\[\[?[\w.-]+\]\]?",
        "string": _STRING,
        "type": r"\b[\w.-]+(?=\s*=)",
        "number": _NUMBER + "|" + _words("true false"),
    },
    _STRING_SPANS,
)
_PYTHON = _Language(
    {
        "muted": r"#.*",
        "string": _STRING,
        "keyword": _words(" ".join(keyword.kwlist)),
        "type": _words("bool bytearray bytes dict int list str tuple"),
        "info": r"(?<=def )\w+|(?<=class )\w+",
        "number": _NUMBER,
    },
    _STRING_SPANS,
)
_BY_SUFFIX = {
    ".c": _C,
    ".h": _C,
    ".s": _ASSEMBLY,
    ".inc": _ASSEMBLY,
    ".toml": _TOML,
    ".py": _PYTHON,
}


def highlight(content: QTextDocument, suffix: str) -> None:
    language = _BY_SUFFIX.get(suffix.lower())
    if language and content.characterCount() <= _MAX_CHARACTERS:
        _Highlighter(content, language)


class _Highlighter(QSyntaxHighlighter):
    """A block's state is the index of the span that is open at its end, or -1."""

    def __init__(self, content: QTextDocument, language: _Language) -> None:
        super().__init__(content)
        self._language = language
        THEME.changed.connect(self.rehighlight)

    def highlightBlock(self, text: str) -> None:
        self.setCurrentBlockState(-1)
        position = 0
        if (open_span := self.previousBlockState()) >= 0:
            position = self._paint_span(text, open_span, 0, 0)
        while token := self._language.token.search(text, position):
            if token.lastgroup == "span":
                span = list(self._language.spans).index(token[0])
                position = self._paint_span(text, span, token.start(), token.end())
            else:
                self._paint(text, token.start(), token.end(), str(token.lastgroup))
                position = token.end()

    def _paint_span(self, text: str, span: int, start: int, inside: int) -> int:
        closer, colour = list(self._language.spans.values())[span]
        if (found := text.find(closer, inside)) < 0:
            self.setCurrentBlockState(span)
        end = len(text) if found < 0 else found + len(closer)
        self._paint(text, start, end, colour)
        return end

    def _paint(self, text: str, start: int, end: int, colour: str) -> None:
        style = QTextCharFormat()
        style.setForeground(QColor(getattr(THEME.colours, colour)))
        self.setFormat(qt_length(text[:start]), qt_length(text[start:end]), style)
