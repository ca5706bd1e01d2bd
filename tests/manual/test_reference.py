"""The reference pages name all that the product offers, and nothing that it lacks."""

import re

import pytest

import ibexlab
from ibexlab import library, traces
from ibexlab.experiment import manifest
from manual import shell
from manual.pages import PAGES

COMMANDS = shell.COMMAND_LINE.commands


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", text))


def options_in_rows(start):
    rows = PAGES["command-line.md"].text.splitlines()
    return options_in("".join(row for row in rows if re.match(rf"\| \[?`{start}", row)))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_a_row_with_its_options(name):
    assert re.search(rf"^\| \[?`{name}\b", PAGES["command-line.md"].text, re.MULTILINE)
    own, shared = options_in_rows(rf"{name}\b"), options_in_rows("--")
    offered = shell.options_of(COMMANDS[name])
    assert offered - own - shared == set()
    assert own - offered == set()


def test_the_other_options_are_described_and_exist():
    described = options_in(PAGES["command-line.md"].text) - {"--help"}
    general = shell.options_of(shell.COMMAND_LINE)
    assert general <= described
    assert described <= general.union(*map(shell.options_of, COMMANDS.values()))


@pytest.mark.parametrize("name", PAGES)
def test_the_commands_in_sentences_exist(name):
    for span in PAGES[name].code_spans():
        if re.match(r"(\./)?ibexlab ", span):
            shell.check_names(span.split()[1:])


@pytest.mark.parametrize(
    "package", [ibexlab, traces, library], ids=lambda package: package.__name__
)
def test_every_public_name_is_described(package):
    page = PAGES["api.md"]
    code = " ".join([*page.code_spans(), *(block.text for block in page.blocks())])
    assert set(package.__all__) - set(re.findall(r"\w+", code)) == set()


def test_every_key_of_the_manifest_is_described():
    text = "".join(
        PAGES[f"{name}.md"].text for name in ("experiments", "verify-and-sweep", "vectors")
    )
    tables = "Manifest Parameter InputField OutputField Vectors Sweep ManifestCase Forbid"
    keys = {key for table in tables.split() for key in getattr(manifest, table).model_fields}
    assert {key for key in keys if not re.search(rf"`\[*{key}\b", text)} == set()
