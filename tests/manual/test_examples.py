"""Every block of the manual is run or parsed; and a page that is wrong does fail."""

import pytest
import typer

from manual.pages import PAGES, Page
from manual.reader import OUT_OF_REACH, Reader

SLOW = {"README.md", "explaining-leaks.md", "scopes.md", "traces.md"}
WITH_EXAMPLES = [
    pytest.param(name, marks=[pytest.mark.slow] if name in SLOW else [])
    for name, page in PAGES.items()
    if any(page.blocks())
]
NOT_RUN = "<!-- not run: to be parsed -->\n"


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_a_reader_can_follow_the_page(name, scratch):
    Reader().follow(PAGES[name])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nibexlab list nothing\n```", "Exit status 2"),
        ("```sh\nibexlab list  # exit status 1\n```", "Exit status 0"),
        ("```sh\nibexlab list nothing && ibexlab list\n```", "Exit status 2"),
        ("```console\n$ ibexlab list\n...\nrot13 ...\n```", "In truth"),
        ("```console\n$ ibexlab list\nname description\n```", "In truth"),
        ("```sh\nibexlab list | head\n```", "not run: REASON"),
        ("```sh\ntrue\n```", "not run: REASON"),
        (NOT_RUN + "```sh\nibexlab run aes --renamed\n```", "unknown option"),
        (NOT_RUN + "```sh\nibexlab run --seed 1\n```", "(?i)missing"),
        (NOT_RUN + "```sh\ntrue && ./ibexlab renamed\n```", "no command"),
        ("`a.c`:\n\n```c\nold\n```\n`a.c`:\n\n```diff\n-other\n+new\n```", "these lines"),
        ("```python\nassert 1 == 2, 'arithmetic'\n```", "arithmetic"),
        ("```toml\nrenamed = 1\n```", "renamed"),
        ("```rust\n```", "Nothing checks"),
    ],
)
def test_a_wrong_page_fails(text, complaint, scratch):
    (scratch / "page.md").write_text(text)
    with pytest.raises((AssertionError, ValueError, typer.TyperException), match=complaint):
        Reader().follow(Page(scratch / "page.md"))


@pytest.mark.parametrize(
    "text",
    [
        "ibexlab run aes --target pynq:HOST",
        "ibexlab.connect('serial:PORT')",
        "ibexlab capture aes --scope chipwhisperer",
        "CaptureOptions(scheduler=address)",
        "./ibexlab bitstream ulx3s",
        "./ibexlab  # the window",
    ],
)
def test_what_needs_hardware_is_recognised_before_it_runs(text):
    assert OUT_OF_REACH.search(text)
