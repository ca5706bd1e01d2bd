"""Sources that were pasted, saved elsewhere or written for another processor."""

import re
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab import InputError

MAIN = {"main.c": "int main(void) {}"}
INCLUDING = '.include "step.inc"\n.globl main\nmain: li a0, 1\n{}\nret\n'


def test_arm_assembly_gives_a_short_error_and_the_line_that_cures_it(make_experiment):
    folder = make_experiment(MAIN | {"m4/aes.S": "eor r0, r1, r2\nadd r1, r0, r0\n" * 1000})
    status, report, error = ibexlab("build", folder, "--json")
    assert status == 2
    assert "`eor r0,r1,r2'. If aes.S is meant for another" in report["error"]["message"]
    assert len(error.splitlines()) < 40
    whole = Path(re.search("lines are in (.+)[.]", error)[1]).read_text()
    assert "aes.S:2000: Error: illegal operands" in whole
    (folder / "experiment.toml").write_text(error.splitlines()[-1])
    assert ibexlab("build", folder)[0] == 0


def test_one_slip_of_the_pen_is_not_taken_for_another_processor(session_of):
    with pytest.raises(InputError, match="unrecognized opcode") as caught:
        session_of({"main.S": "nop\nadi a0, a0, 1\n"}).build()
    assert not caught.value.remedy


def test_a_flood_of_warnings_is_cut_but_kept_in_the_json(make_experiment):
    folder = make_experiment({"main.c": "#warning look\n" * 100 + MAIN["main.c"]})
    _, report, notes = ibexlab("build", folder, "--json")
    assert (len(report["warnings"]), notes.count("look")) == (100, 30)
    assert "70 more" in notes


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"main.S": "li\xa0a0, 1\nli\xa0a1, 2\n"}, "Column 3 holds .*no-break space"),
        ({"main.c": "int main(void) { return 2 \u2212 1; }"}, "minus sign"),
        (
            {"main.c": '#include "h.h"\n', "h.h": "int x;".encode("utf-16")},
            "h.h is saved as UTF-16",
        ),
        ({"main.S": INCLUDING.format(""), "step.inc": "\ufeffnop\n"}, "byte order mark"),
        ({"main.S": INCLUDING.format(""), "step.inc": "# one\rnop\r"}, "CR alone"),
        ({"main.S": INCLUDING.format("up"), "step.inc": "#\r.macro up\r.endm\r"}, "CR alone"),
    ],
)
def test_what_the_compiler_cannot_read_is_named(session_of, files, message):
    with pytest.raises(InputError, match=message):
        session_of(files).build()


def test_an_invisible_character_that_turns_an_ifdef_off_is_warned_of(session_of):
    source = "#define FAST\n#ifdef FAST\u200b\n#endif\n" + MAIN["main.c"]
    [warning] = session_of(source).build().diagnostics
    assert (warning.line, "zero width space" in warning.message) == (2, True)


@pytest.mark.parametrize(
    ("start", "encoding"), [("", "utf-8-sig"), ("# coding: latin-1\n", "latin-1")]
)
def test_a_reference_is_decoded_as_python_would(session_of, start, encoding):
    text = start + "def reference(*_):  # é\n    return bytes([ord('é')])\n"
    files = {
        "main.c": "int main(void) { PROACT_OUT[0] = 0xe9; }",
        "experiment.toml": 'reference = "r.py"',
        "r.py": text.replace("\n", "\r\n").encode(encoding),
    }
    assert session_of(files).run("00").match
    for wrong in "utf-16", "latin-1":
        with pytest.raises(InputError, match="Save it as UTF-8"):
            session_of(files | {"r.py": text.removeprefix(start).encode(wrong)}).run("00")
