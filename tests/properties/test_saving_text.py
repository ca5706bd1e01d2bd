"""Whatever a file is made of, the editor saves the bytes that were not edited as they were."""

import codecs
import re
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ibexlab import InputError
from ibexlab.gui.model.documents import Document

pytestmark = pytest.mark.usefixtures("qapp")

MARKS = {
    b"": "utf-8",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
AWKWARD = "a \t\xa0é€\U0001f511\u2028\u2029\ufdd0\ufeff\ufffe\ufffd\r\n"
ENDINGS = st.sampled_from(["\n", "\r\n", "\r"])


def saved(raw, edit=str):
    """The text goes through Qt's own document, which changes or drops some characters."""
    document = Document(Path("main.c"), raw, None)
    document.replace_text(edit(document.text))
    return document.format.encode(document.text)


@given(st.sampled_from(list(MARKS)), st.text(AWKWARD))
def test_unedited_text_is_saved_as_it_was(mark, text):
    raw = mark + text.encode(MARKS[mark])
    assert saved(raw) == raw


@given(st.sampled_from(list(MARKS)), st.binary())
def test_any_bytes_are_refused_or_saved_as_they_were(mark, content):
    try:
        assert saved(mark + content) == mark + content
    except InputError:
        assert b"\0" in content or (mark + content).startswith((b"\xff\xfe", b"\xfe\xff"))


@given(st.sampled_from(list(MARKS)), st.data())
def test_an_edit_changes_its_own_bytes_and_no_others(mark, data):
    """In UTF-8, each line may be Latin-1 instead, and each has an ending of its own."""
    codec = MARKS[mark]
    codecs_used = st.sampled_from([codec, "cp1252"] if codec == "utf-8" else [codec])
    parts = data.draw(st.lists(st.tuples(st.text("a é€ü"), ENDINGS, codecs_used), min_size=1))
    lines = [f"{n}:{text}{ending}".encode(used) for n, (text, ending, used) in enumerate(parts)]
    assume(not any(used == "cp1252" and "é€€" in text for text, _, used in parts))  # it is UTF-8
    changed = data.draw(st.sets(st.integers(0, len(lines) - 1)))
    removed = data.draw(st.sets(st.integers(0, len(lines) - 1))) if not changed else ()

    def edit(text):
        shown = enumerate(text.split("\n"))
        return "\n".join("//" * (n in changed) + line for n, line in shown if n not in removed)

    kept = [(n, line) for n, line in enumerate(lines) if n not in removed]
    expected = b"".join("//".encode(codec) * (n in changed) + line for n, line in kept)
    assert saved(mark + b"".join(lines), edit) == mark + expected


@given(st.text("a\r\n"), st.text("ab\n"))
def test_what_is_saved_reads_back_as_it_was_typed(original, typed):
    raw = saved(original.encode(), lambda _: typed)
    assert re.sub(r"\r\n?", "\n", raw.decode()) == typed


def test_a_new_line_gets_the_commonest_ending():
    def edit(text):
        return text.replace("b\n", "b\nnew\n")

    assert saved(b"a\r\n\r\nb\n\nc\r\n", edit) == b"a\r\n\r\nb\nnew\r\n\nc\r\n"
