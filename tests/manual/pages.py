"""The manual's pages, read as Markdown. docs/architecture.md describes the marks."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]

_NOT_RUN = re.compile(r"<!-- not run: .+ -->")
_FILE_NAME = re.compile(r"`([\w./-]+\.(?:c|h|S|toml|py|csv|rsp|hex|vmem))`:$")


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    file: str | None
    """The file that the paragraph before it names, in which a reader is to save it."""
    runs: bool


class Page:
    def __init__(self, path):
        self.path = path
        self.text = path.read_text()
        self._tokens = MarkdownIt("commonmark").enable("table").parse(self.text)

    def blocks(self):
        before = ""
        for token in self._tokens:
            if token.type == "fence":
                named = _FILE_NAME.search(before) if token.info not in ("sh", "console") else None
                place = f"{self.path.name}:{token.map[0] + 1}"
                runs = not _NOT_RUN.fullmatch(before)
                yield Block(place, token.info, token.content, named and named[1], runs)
            if token.content:
                before = token.content.strip()

    def section(self, heading):
        """The text below a heading, up to the next."""
        return re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", self.text, re.M | re.S)[1]

    def code_spans(self):
        return [token.content for token in self._inline() if token.type == "code_inline"]

    def links(self):
        kinds = {"link_open": "href", "image": "src"}
        return [token.attrs[kinds[token.type]] for token in self._inline() if token.type in kinds]

    def anchors(self):
        """Those that GitHub gives the headings."""
        return {
            re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-")
            for opening, title in zip(self._tokens, self._tokens[1:], strict=False)
            if opening.type == "heading_open"
        }

    def _inline(self):
        return (child for token in self._tokens for child in token.children or ())


PAGES = {path.name: Page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
