"""What verify reports, and its exit statuses."""

import pytest

from calling import ibexlab
from ibexlab.base.progress import Progress
from ibexlab.measure.verify import verify

# Copies its input. A first byte of 1 is rejected with exit code 3, and one of 2 traps.
ECHO = """int main(void) {
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = PROACT_IN[i];
    if (PROACT_IN[0] == 2) __builtin_trap();
    return PROACT_IN[0] == 1 ? 3 : 0;
}"""


@pytest.fixture
def check(make_experiment):
    def run(table, *options):
        folder = make_experiment({"main.c": ECHO, "v.csv": table})
        return ibexlab("verify", folder, "--vectors", folder / "v.csv", *options)

    return run


def test_a_failure_shows_its_record_and_first_wrong_byte(check):
    table = "Title\nin,out\naabb,aabb\n\naabbccdd,aabb00ee\n"
    status, report, _ = check(table, "--json")
    assert (status, report["passed"], report["failed"], report["skipped"]) == (1, 1, 1, 0)
    (failure,) = report["failures"]
    assert (failure["record"], failure["line"], failure["first_difference"]) == ("row 2", 5, 2)
    assert (failure["inputs"], failure["expected"]) == ({"input": "aabbccdd"}, "aabb00ee")
    text = check(table)[1]
    assert "row 2, line 5" in text
    assert "offset 2: cc, where the vector has 00" in text


def test_only_the_right_ending_passes(check):
    rows = {
        "01,,3": None,
        "00,00,0": None,
        "01,,4": "exit code is 3",
        "00,,3": "must reject",
        "02,,3": "main.c",
        "01,01,": "3",
        "0000,00,": "has 2 bytes",
        "00,0000,": "has 1 bytes",
    }
    _, report, _ = check("in,out,exit_code\n" + "\n".join(rows), "--json")
    assert (report["passed"], report["rejected"]) == (2, 1)
    messages = [failure["message"] for failure in report["failures"]]
    for message, wanted in zip(messages, filter(None, rows.values()), strict=True):
        assert wanted in message


@pytest.mark.parametrize(
    ("table", "options", "status", "counts"),
    [
        ("in,out\n00,00", [], 0, [1, 0, 0]),
        (f"in,out\n00,00\n{'00' * 1025},00", [], 0, [1, 0, 1]),
        ("in\n00", [], 2, [0, 0, 1]),
        ("in,out\n", [], 2, [0, 0, 0]),
        ("", [], 2, [None] * 3),
        ("in,out\n0,00", [], 2, [None] * 3),
        ("in,out\n00,00", ["--random", 1], 2, [None] * 3),
    ],
    ids=lambda value: str(value)[:16],
)
def test_exit_status_and_counts(check, table, options, status, counts):
    found, report, _ = check(table, *options, "--json")
    assert (found, [report.get(key) for key in ("passed", "failed", "skipped")]) == (status, counts)
    assert bool(report["error"]) == (status == 2)


def test_a_folder_without_parameters_is_told_to_declare_the_files_fields(make_experiment):
    folder = make_experiment({"main.c": ECHO, "v.rsp": "COUNT = 0\nKEY = 00\nPT = 00\nCT = 00\n"})
    status, _, error = ibexlab("verify", folder, "--vectors", folder / "v.rsp")
    assert (status, "has key" in error, "as inputs in experiment.toml" in error) == (2, True, True)


def test_random_inputs_need_a_reference_and_a_count(make_experiment):
    assert "no reference" in ibexlab("verify", make_experiment({"main.c": ECHO}))[2]
    assert ibexlab("verify", "aes", "--random", 0)[0] == 2
    status, report, _ = ibexlab("verify", "aes", "--random", 7, "--seed", 4, "--json")
    assert (status, report["passed"], report["provenance"]["seed"]) == (0, 7, 4)


def test_a_stopped_verification_is_no_pass(session_of, tmp_path):
    (tmp_path / "v.csv").write_text("in,out\n" + "00,00\n" * 50)
    progress = Progress(on_step=lambda step: step.title == "Verifying" and progress.cancel())
    found = verify(session_of(ECHO, progress=progress), vectors=tmp_path / "v.csv")
    assert (found.complete, found.ok, found.failed) == (False, False, 0)
    assert 0 < found.passed < 50
