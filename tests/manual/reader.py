"""A reader who does all that a page says, from top to bottom, in the current folder."""

import functools
import json
import os
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

import ibexlab
from calling import ibexlab as call
from ibexlab.experiment.manifest import Manifest
from ibexlab.traces import SavedSetup
from manual import shell

# What an example must not do here: reach a board, a scope or a host, serve, or synthesize.
OUT_OF_REACH = re.compile(
    r"""(serial|pynq):\S | \w:// | \b(scope|scheduler)[ =](?!.?(sim|demo)\b)
    | --area\b | _bitstream\(
    | ibexlab\ +(area|bitstream|load|simulate|gui)\b | ^\S*ibexlab\ *(\#|$)""",
    re.VERBOSE | re.MULTILINE,
)
HOW_TO_MARK = "cannot run in a test: put <!-- not run: REASON --> above the block"
FILE_TOOLS = ("cat", "cp", "head", "ls", "mkdir")


@functools.cache
def has_the_manuals_compiler():
    return " 12.2." in ibexlab.build("aes").description.compiler


class Reader:
    def __init__(self):
        self._namespace = {}

    def follow(self, page):
        for block in page.blocks():
            try:
                self._follow(block)
            except Exception as error:
                error.add_note(f"In the block at {block.place}")
                raise

    def _follow(self, block):
        match block.language:
            case "diff":
                edit(Path(block.file), block.text)
            case _ if block.file:
                Path(block.file).parent.mkdir(parents=True, exist_ok=True)
                Path(block.file).write_text(block.text)
            case "sh" | "console" if block.runs:
                for line in shell.lines_of(block):
                    run_line(line)
            case "sh" | "console":
                for line in shell.lines_of(block):
                    parse_line(line)
            case "python":
                code = compile(block.text, block.place, "exec")
                if block.runs:
                    assert not OUT_OF_REACH.search(block.text), f"This {HOW_TO_MARK}"
                    exec(code, self._namespace)
            case "c" | "asm":
                try_program(block)
            case "toml":
                content = tomllib.loads(block.text)
                if "scope" in content:
                    Path("documented.toml").write_text(block.text)
                    SavedSetup.load("documented.toml")
                elif "project" not in content:  # a piece of somebody's pyproject.toml
                    Manifest.model_validate(content)
            case "json":
                json.loads(block.text)
            case language:
                assert language in ("text", ""), f"Nothing checks a block of {language}"


def edit(path, diff):
    lines = [line.ljust(1) for line in diff.splitlines()]
    old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] != sign) for sign in "+-")
    text = path.read_text()
    assert text.count(old) == 1, f"{path} does not have these lines once:\n{old}"
    path.write_text(text.replace(old, new))


def parse_line(line):
    for words in filter(shell.is_ours, line.commands):
        shell.parse(words[1:])


def run_line(line):
    assert line.operators <= {"&&"}, f"{line.text} {HOW_TO_MARK}"
    assert not OUT_OF_REACH.search(line.text), f"{line.text} {HOW_TO_MARK}"
    status, printed = 0, ""
    for words in line.commands:
        if status == 0:
            status, text = run_command(words)
            printed += text
    transcript = f"$ {line.text}\n{printed}"
    assert status == line.exit_status, f"Exit status {status}:\n{transcript}"
    if line.output:
        shown, exact = "\n".join(line.output), has_the_manuals_compiler()
        assert shell.is_printed(shown, printed, exact_numbers=exact), f"In truth:\n{transcript}"
    else:
        assert "warning" not in printed, f"The page does not show this warning:\n{transcript}"


def run_command(words):
    """The exit status, and what a terminal would show: notes come before the report."""
    if shell.is_ours(words):
        status, out, err = call(*words[1:])
        return status, err + (out if isinstance(out, str) else json.dumps(out))
    if words[0] == "cd":
        os.chdir(words[1])
        return 0, ""
    assert words[0] in FILE_TOOLS, f"{words[0]} {HOW_TO_MARK}"
    ended = subprocess.run(words, capture_output=True, text=True, check=False)
    return ended.returncode, ended.stderr + ended.stdout


def try_program(block):
    """A whole program must run, and a fragment must compile, both without a warning."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "example.c" if block.language == "c" else "example.S").write_text(block.text)
        if not re.search(r"\bmain\b", block.text):
            Path(folder, "main.c").write_text("int main(void) { return 0; }\n")
        assert not ibexlab.build(folder).diagnostics
        assert ibexlab.run(folder, bytes(16)).passed
