"""The examples of docs/timing.md, as a reader would save and type them."""

import re
import shlex
from pathlib import Path

from calling import ibexlab

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "timing.md").read_text()


def test_the_commands_end_as_the_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.M | re.S):
        Path(name).write_text(content)
    commands = re.findall(r"^ibexlab (.*?)(?:# exit status (\d))?$", PAGE, re.M)
    assert commands
    for command, expected in commands:
        status, out, err = ibexlab(*shlex.split(command))
        assert (status, "warning" in out + err) == (int(expected or 0), False), command + out + err


def test_the_python_runs(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    exec(code, {})
    assert "operate (leaking.c:7)" in capsys.readouterr().out
