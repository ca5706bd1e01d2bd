"""--verbose logs what goes to the tools and to the chip."""

import pytest

from calling import ibexlab


@pytest.mark.parametrize("arguments", [["run", "aes", "--verbose"], ["--verbose", "run", "aes"]])
def test_tool_calls_and_requests_go_to_standard_error(arguments):
    status, report, log = ibexlab(*arguments, "--json")
    assert (status, report["match"]) == (0, True)
    assert "main.c" in log
    assert "exit status 0" in log
    assert "sim: request [" in log
    assert ibexlab("run", "aes")[2] == ""
