"""What the editor knows of each language: its colours, its comments and what opens a block."""

from __future__ import annotations

import functools
import keyword
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ibexlab.experiment.sources import CXX_SUFFIXES

COMMENT, STRING = "muted", "string"
NO_SPAN = -1


class Token(NamedTuple):
    start: int
    end: int
    colour: str
    """Named as in theme.Colours."""


@dataclass(frozen=True, eq=False)
class Language:
    rules: dict[str, str] = field(default_factory=dict)
    """A pattern for each colour. The earliest that matches wins."""
    spans: dict[str, tuple[str, str]] = field(default_factory=dict)
    """What may run over several lines: its opener, then its closer and colour."""
    comment: str = ""
    """What starts a comment that ends with the line."""
    opens: str = r"[{(\[]$"
    """Is found in the code of a line after which the next is indented."""
    block_words: tuple[str, str] | None = None
    """Patterns for the words that open a block, and for those that close one."""
    divides: str = "(?!)"
    """A word that stands below its block's opener, and leaves the block open."""
    labels: str = "(?!)"
    """A line that ends the part after an earlier colon, and so stands below that line."""
    heads: str = "(?!)"
    """A line after which one statement is indented, without any brace."""
    lexer: str = ""
    """That of Pygments, which knows the keywords that the rules do not."""

    @functools.cached_property
    def _pattern(self) -> re.Pattern[str]:
        rules = {"span": "|".join(map(re.escape, self.spans)), **self.rules}
        rules["word"] = r"[A-Za-z_]\w*" if self.lexer else ""
        groups = (f"(?P<{name}>{rule})" for name, rule in rules.items() if rule)
        return re.compile("|".join(groups) or "(?!)")

    def scan(self, line: str, span: int) -> tuple[list[Token], int]:
        """Takes the index of the span that is open before the line, and gives that after it."""
        tokens, start, position = list[Token](), 0, 0
        while True:
            if span != NO_SPAN:
                closer, colour = list(self.spans.values())[span]
                if (found := line.find(closer, position)) < 0:
                    return [*tokens, Token(start, len(line), colour)], span
                position, span = found + len(closer), NO_SPAN
                tokens.append(Token(start, position, colour))
            if not (token := self._pattern.search(line, position)):
                return tokens, NO_SPAN
            (start, position), kind = token.span(), str(token.lastgroup)
            if kind == "span":
                span = list(self.spans).index(token[0])
            elif colour := _colour_of_word(self.lexer, token[0]) if kind == "word" else kind:
                tokens.append(Token(start, position, colour))

    def code(self, line: str, span: int) -> str:
        """The line with spaces in place of its comments, and quotes in place of its strings."""
        return _code(self, line, span)


@functools.lru_cache(maxsize=8192)
def _code(language: Language, line: str, span: int) -> str:
    characters = list(line)
    for start, end, colour in language.scan(line, span)[0]:
        if colour in (COMMENT, STRING):
            characters[start:end] = (" " if colour == COMMENT else '"') * (end - start)
    return "".join(characters)


@functools.lru_cache(maxsize=8192)
def _colour_of_word(lexer: str, word: str) -> str:
    from pygments import lexers, token  # it takes a while, and most experiments do without

    _, kind, text = next(lexers.get_lexer_by_name(lexer).get_tokens_unprocessed(f"{word} "))
    if text.strip() == word and kind in token.Keyword.Type:
        return "type"
    is_keyword = kind in token.Keyword or kind in token.Operator.Word
    return "keyword" if text.strip() == word and is_keyword else ""


def _words(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split())})\b"


_IN_QUOTES = r'"(?:\\.|[^"\\])*"'
_STRING = _IN_QUOTES + r"|'(?:\\.|[^'\\])*'"
_NUMBER = r"\b\d[\w.]*"
DIRECTIVE = r"^\s*#\s*" + _words(
    "include define undef if ifdef ifndef elif else endif error pragma"
)
_CHIP = _words(r"Trigger TRIGGER_ON TRIGGER_OFF PROACT_\w+ proact_\w+")
_COMMENT_SPAN = {"/*": ("*/", COMMENT)}
_STRING_SPANS = {quotes: (quotes, STRING) for quotes in ('"""', "'''")}

C = Language(
    {
        COMMENT: r"//.*",
        STRING: _STRING + r"|(?<=include )<[^>]*>",
        "keyword": DIRECTIVE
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
    comment="//",
    opens=r"[{(\[]$|^\s*(?:case\b.*|default\s*):$",
    labels=r"(?:case\b.*|default\s*):",
    heads=r"(?:}\s*)?else|(?:(?:}\s*)?else\s+)?(?:if|for|while)\s*\(.*\)",
)
CXX = replace(C, lexer="cpp")
ASSEMBLY = Language(
    {
        "info": rf"{DIRECTIVE}|{_CHIP}|^\s*[\w.$]+:",
        COMMENT: r"(?://|#).*",
        STRING: _STRING,
        "keyword": r"(?:^|(?<=[:;]))\s*\.?[a-z][\w.]*",
        "type": _words(r"zero ra sp gp tp fp [xast]\d\d?"),
        "number": _NUMBER,
    },
    _COMMENT_SPAN,
    comment="//",  # after a #, the preprocessor would take "if" or "error" for a directive
    opens=r"^[\w.$\\]+:$|^\s*\.(?:macro|rept|irpc?|if\w*|else\w*)\b",
    block_words=(r"\.(?:macro|rept|irpc?|if\w*)\b", r"\.end(?:m|r|if)\b"),
    divides=r"\.else\w*",
    labels=r"[\w.$\\]+:",
)
PLAIN_ASSEMBLY = replace(ASSEMBLY, comment="#")  # only the preprocessor knows //
TOML = Language(
    {
        COMMENT: r"#.*",
        "keyword": r"^\s*\[\[?[\w.-]+\]\]?",
        STRING: _STRING,
        "type": r"\b[\w.-]+(?=\s*=)",
        "number": _NUMBER + "|" + _words("true false"),
    },
    _STRING_SPANS,
    comment="#",
)
PYTHON = Language(
    {
        COMMENT: r"#.*",
        STRING: _STRING,
        "keyword": _words(" ".join(keyword.kwlist)),
        "type": _words("bool bytearray bytes dict int list str tuple"),
        "info": r"(?<=def )\w+|(?<=class )\w+",
        "number": _NUMBER,
    },
    _STRING_SPANS,
    comment="#",
    opens=r"[{(\[:]$",
    labels=r"(?:else|elif|except|finally)\b.*:",
)
SYSTEMVERILOG = Language(
    {
        COMMENT: r"//.*",
        STRING: _IN_QUOTES,
        "info": r"[`$]\w+",
        "number": r"(?:\b\d[\d_]*)?'(?:[sS]?[bodhBODH][\da-fA-FxXzZ?_]+|[01xXzZ]\b)|\b\d[\w.]*",
    },
    _COMMENT_SPAN,
    comment="//",
    opens=r"[{(\[]$|\bbegin(?:\s*:\s*\w+)?$|\bcase[xz]?\s*\(.*\)$|^\s*(?:function|task)\b",
    block_words=(
        _words("begin case[xz]? function task generate module package"),
        _words("end endcase endfunction endtask endgenerate endmodule endpackage"),
    ),
    lexer="systemverilog",
)
PLAIN = Language()

_BY_SUFFIX = {
    **dict.fromkeys((".c", ".h"), C),
    **dict.fromkeys((*CXX_SUFFIXES, ".hpp"), CXX),
    **dict.fromkeys((".S", ".inc"), ASSEMBLY),
    ".s": PLAIN_ASSEMBLY,
    **dict.fromkeys((".sv", ".svh", ".v"), SYSTEMVERILOG),
    ".toml": TOML,
    ".py": PYTHON,
}
C_FAMILY = (C, CXX)
ASSEMBLIES = (ASSEMBLY, PLAIN_ASSEMBLY)
PROGRAMS = (*C_FAMILY, *ASSEMBLIES)


def language_of(file: Path) -> Language:
    return _BY_SUFFIX.get(file.suffix) or _BY_SUFFIX.get(file.suffix.lower(), PLAIN)


def expects_member(language: Language, before: str) -> bool:
    """Whether the name after this start of a line is that of a struct's member."""
    return language in C_FAMILY and before.rstrip().endswith((".", "->"))
