"""Indenting and commenting. Each edit is one step for Undo."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from PySide6.QtGui import QTextBlock, QTextCursor, QTextDocument

from ibexlab.gui.editor.brackets import CLOSERS, OPENERS, Bracket, TooFarError, unmatched
from ibexlab.gui.editor.languages import ASSEMBLY, DIRECTIVE, SYSTEMVERILOG, Language
from ibexlab.gui.editor.syntax import code_of, column_of, cursor_in

TAB_COLUMNS = 4
_SAMPLED_LINES, _MOST_BLOCK_LINES = 500, 2000


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent(cursor: QTextCursor, language: Language) -> None:
    step = step_of(cursor.document(), language)
    with _one_step(cursor):
        for block in _selected_lines(cursor):
            if block.text() or not cursor.hasSelection():
                QTextCursor(block).insertText(step)


def unindent(cursor: QTextCursor, language: Language) -> None:
    step = step_of(cursor.document(), language)
    one_step = re.compile(f" {{0,{len(step.expandtabs(TAB_COLUMNS)) - 1}}}[ \t]")
    with _one_step(cursor):
        for block in _selected_lines(cursor):
            if found := one_step.match(block.text()):
                cursor_in(block, 0, found.end()).removeSelectedText()


def break_line(cursor: QTextCursor, language: Language) -> None:
    """The new line is indented as the last, and further if that opens a block."""
    with _one_step(cursor):
        cursor.removeSelectedText()
        _align(cursor, language)
        block, column = cursor.block(), column_of(cursor)
        before, after = block.text()[:column], block.text()[column:]
        if not before.strip():
            # The line moves down as it is, and leaves no spaces behind.
            QTextCursor(block).insertText("\n")
            return
        code, margin = code_of(block, language)[:column].rstrip(), margin_of(before)
        opens = re.search(language.opens, code) or _is_head(code, language)
        if code.endswith(("{", ";")):
            margin = _statement_margin(Bracket(block, len(code) - 1), language)
        head = block.previous()
        while code.endswith(";") and _is_head(code_of(head, language), language):
            margin, head = min(margin, margin_of(head.text()), key=len), head.previous()
        cursor_in(block, column, column + len(margin_of(after))).removeSelectedText()
        cursor.insertText("\n" + margin + (step_of(cursor.document(), language) if opens else ""))
        if opens and CLOSERS.get(code[-1]) == after.lstrip()[:1]:
            inside = cursor.position()
            cursor.insertText("\n" + margin)
            cursor.setPosition(inside)


def close_block(cursor: QTextCursor, closer: str, language: Language) -> bool:
    """Type a bracket that starts its line, below the statement that it closes. False if not."""
    block, column = cursor.block(), column_of(cursor)
    if closer not in OPENERS or cursor.hasSelection() or block.text()[:column].strip():
        return False
    in_a_comment = block.previous().userState() >= 0
    with suppress(TooFarError):
        opener = unmatched(OPENERS[closer], Bracket(block, column), language)
        if opener and not in_a_comment:
            with _one_step(cursor):
                cursor_in(block, 0, column).insertText(_statement_margin(opener, language) + closer)
            return True
    return False


def erase_step(cursor: QTextCursor, language: Language) -> bool:
    """Backspace in a margin of spaces goes back a whole step. False anywhere else."""
    column = column_of(cursor)
    if cursor.hasSelection() or set(cursor.block().text()[:column]) != {" "}:
        return False
    width = len(step_of(cursor.document(), language))
    cursor_in(cursor.block(), (column - 1) // width * width, column).removeSelectedText()
    return True


def toggle_comment(cursor: QTextCursor, language: Language) -> None:
    """Uncomment the selected lines if all are comments, and else comment them all."""
    if not language.comment:
        return
    lines = [block for block in _selected_lines(cursor) if block.text().strip()]
    marks = f"(?!{DIRECTIVE})[ \t]*(//|#) ?" if language is ASSEMBLY else ""
    mark = re.compile(marks or f"[ \t]*({language.comment}) ?")
    found = [mark.match(block.text()) for block in lines]
    with _one_step(cursor):
        if lines and all(found):
            for block, match in zip(lines, filter(None, found), strict=True):
                cursor_in(block, match.start(1), match.end()).removeSelectedText()
            return
        column = min((len(margin_of(block.text())) for block in lines), default=column_of(cursor))
        for block in lines or [cursor.block()]:
            cursor_in(block, column).insertText(f"{language.comment} ")


def step_of(content: QTextDocument, language: Language) -> str:
    """That by which the file is indented most often."""
    blocks = map(content.findBlockByNumber, range(min(content.blockCount(), _SAMPLED_LINES)))
    margins = [margin_of(text) for block in blocks if (text := block.text()).strip()]
    pairs = itertools.pairwise(["", *margins])
    steps = Counter(inner[len(outer) :] for outer, inner in pairs if inner.startswith(outer))
    usual = "  " if language is SYSTEMVERILOG else " " * TAB_COLUMNS
    return max([usual, "\t", "    ", "  ", "   ", " " * 8], key=steps.__getitem__)


def _is_head(code: str, language: Language) -> bool:
    return bool(re.fullmatch(language.heads, code.strip())) and code.count("(") == code.count(")")


def _align(cursor: QTextCursor, language: Language) -> None:
    """Move a line back below the one to which it belongs. Until Return, it may become another."""
    block = cursor.block()
    typed, owner = code_of(block, language)[: column_of(cursor)].strip(), None
    if re.fullmatch(language.labels, typed):
        owner = _earlier_label(block, language)
    elif typed == "{" and _is_head(code_of(block.previous(), language), language):
        owner = Bracket(block.previous(), 0)
    elif language.block_words and re.match(f"{language.block_words[1]}|{language.divides}", typed):
        owner = _opening_word(block, language, *language.block_words)
    margin = margin_of(block.text())
    if owner and len(wanted := _statement_margin(owner, language)) < len(margin):
        cursor_in(block, 0, len(margin)).insertText(wanted)


def _lines_above(block: QTextBlock, language: Language) -> Iterator[tuple[QTextBlock, str]]:
    """Those with code, and that code."""
    for _ in range(min(block.blockNumber(), _MOST_BLOCK_LINES)):
        if (code := code_of(block := block.previous(), language).rstrip()) and code[0] != "#":
            yield block, code


def _earlier_label(block: QTextBlock, language: Language) -> Bracket | None:
    """None if the user has moved the line back already."""
    depth = len(margin_of(block.text()))
    for distance, (earlier, code) in enumerate(_lines_above(block, language)):
        if (its := len(margin_of(earlier.text()))) < depth:
            return Bracket(earlier, 0) if code.endswith(":") else None
        if its > depth and not distance:
            break
    return None


def _opening_word(
    block: QTextBlock, language: Language, opener: str, closer: str
) -> Bracket | None:
    depth = 0
    for earlier, code in _lines_above(block, language):
        for word in [*re.finditer(f"({opener})|{closer}", code)][::-1]:
            depth += -1 if word[1] else 1
            if depth < 0:
                return Bracket(earlier, word.start())
    return None


def _statement_margin(end: Bracket, language: Language) -> str:
    """That of the line on which a statement starts, whose parentheses may span several."""
    block, code = end.block, code_of(end.block, language)[: end.column]
    if code.count(")") > code.count("("):
        with suppress(TooFarError):
            opener = unmatched("(", Bracket(block, code.rindex(")")), language)
            block = opener.block if opener else block
    return margin_of(block.text())


def _selected_lines(cursor: QTextCursor) -> list[QTextBlock]:
    content = cursor.document()
    first = content.findBlock(cursor.selectionStart()).blockNumber()
    last = content.findBlock(cursor.selectionEnd() - cursor.hasSelection()).blockNumber()
    return [content.findBlockByNumber(number) for number in range(first, last + 1)]


@contextmanager
def _one_step(cursor: QTextCursor) -> Iterator[None]:
    cursor.beginEditBlock()
    try:
        yield
    finally:
        cursor.endEditBlock()
