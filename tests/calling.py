"""The command line, called in this process."""

import contextlib
import io
import json

import pytest

from ibexlab.cli import main


def ibexlab(*arguments):
    """The exit status, standard output (parsed after --json) and standard error."""
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main([str(argument) for argument in arguments])
    assert "Unexpected" not in err.getvalue()
    text = out.getvalue()
    return ended.value.code, json.loads(text) if "--json" in arguments else text, err.getvalue()
