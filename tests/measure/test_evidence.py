"""A verdict says what it rests on, and there is none where that is nothing."""

import csv
import json
import sqlite3

import pytest

import ibexlab as api
from calling import ibexlab
from ibexlab.measure import history

XOR = """int main(void) {
    Trigger(1);
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = PROACT_IN[i] ^ 0x5a;
    Trigger(0);
    return 0;
}"""
XOR_MODEL = "def reference(inputs, _): return bytes(byte ^ 0x5A for byte in inputs['input'])"
CHECKED_XOR = {"main.c": XOR, "model.py": XOR_MODEL, "experiment.toml": 'reference = "model.py"'}


def messages(report):
    return " ".join(warning["message"] for warning in report["warnings"])


def forgetful(outputs):
    """Fills `text` and `sum`, but never sets the length of `text`."""
    main = """int main(void) {
        Trigger(1);
        proact_out.text[0] = PROACT_IN[0];
        Trigger(0);
    #ifdef SUM
        proact_out.sum[0] = PROACT_IN[0];
    #endif
        return 0;
    }"""
    return {"main.c": main, "experiment.toml": f'reference = "host"\n{outputs}'}


def test_an_output_that_is_always_empty_gives_no_verdict_and_no_timing(make_experiment):
    folder = make_experiment(forgetful("outputs.text.max_size = 8"))
    status, report, _ = ibexlab("verify", folder, "--random", 5, "--json")
    assert (status, report["compared_bytes"]) == (2, 0)
    assert "output text was empty" in report["error"]["message"]
    with pytest.raises(api.InputError, match="output text was empty"):
        api.verify(folder, random=5)

    status, report, _ = ibexlab("sweep", folder, "--json")
    (row,) = report["rows"]
    assert (status, row["status"], row["cycles"]) == (2, "error", None)
    assert "output text was empty" in row["error"]["message"]
    assert "No byte was compared" in ibexlab("run", folder)[1]


def test_one_empty_output_beside_another_is_named(make_experiment):
    outputs = 'defines = "SUM"\noutputs.text.max_size = 8\noutputs.sum.size = 1'
    status, report, _ = ibexlab(
        "verify", make_experiment(forgetful(outputs)), "--random", 5, "--json"
    )
    assert (status, report["compared_bytes"]) == (0, 5)
    assert "output text was empty" in messages(report)


def test_a_pass_on_one_input_or_one_output_says_so(make_experiment):
    folder = make_experiment(CHECKED_XOR)
    assert (
        "All 3 runs had the same input" in ibexlab("verify", folder, "--input=00", "--random=3")[1]
    )
    idle = make_experiment(
        {"main.c": "int main(void) {}", "experiment.toml": 'reference="host"\noutputs.x.size=4'},
        "idle",
    )
    assert "Every input gave the same output" in ibexlab("verify", idle, "--random", 16)[1]


def test_bytes_and_answers_are_counted_by_their_origin(make_experiment):
    folder = make_experiment(
        CHECKED_XOR | {"v.csv": "in,out\n0001,5a5b\n", "w.csv": "in\n00\n0102"}
    )
    counts = ("compared_bytes", "from_file", "from_reference")
    answered = ibexlab("verify", folder, "--vectors", folder / "v.csv", "--json")[1]
    assert [answered[key] for key in counts] == [2, 1, 0]
    unanswered = ibexlab("verify", folder, "--vectors", folder / "w.csv", "--json")[1]
    assert [unanswered[key] for key in counts] == [3, 0, 2]
    assert "No answer was read from w.csv" in messages(unanswered)
    assert "2 bytes of output" in ibexlab("verify", folder, "--vectors", folder / "v.csv")[1]


def test_a_file_of_empty_answers_gives_no_verdict(make_experiment):
    folder = make_experiment(forgetful("outputs.text.max_size = 8") | {"v.csv": "in,text\n01,\n"})
    assert ibexlab("verify", folder, "--vectors", folder / "v.csv")[0] == 2


def test_the_right_bytes_in_the_wrong_fields_fail(make_experiment):
    main = "int main(void) { proact_out.a[0] = 7; proact_out.a_length = 1; }"
    manifest = "outputs.a.max_size = 2\noutputs.b.max_size = 2"
    folder = make_experiment(
        {"main.c": main, "experiment.toml": manifest, "v.csv": "in,a,b\n00,,07"}
    )
    status, text, _ = ibexlab("verify", folder, "--vectors", folder / "v.csv")
    assert (status, "a has 1 bytes, and the vector has 0" in text) == (1, True)


def test_a_long_failure_shows_the_bytes_around_the_first_wrong_one(make_experiment):
    files = {
        "main.c": "int main(void) { proact_out.o[9000] = 0xab; }",
        "r.py": "def reference(*_): return bytes(10_000)",
        "experiment.toml": 'reference = "r.py"\ninputs.d.size = 10_000\noutputs.o.size = 10_000',
    }
    folder = make_experiment(files)
    for command in ["verify", "--random", 3], ["run", "--input", "00" * 10_000]:
        status, text, _ = ibexlab(command[0], folder, *command[1:])
        assert (status, len(text) < 3000) == (1, True)
        assert f"from offset 8,976: {'00' * 24}ab00" in text


DIVIDES = """int main(void) {{
    volatile uint32_t sink, divisor = PROACT_IN[0];
    {before}
    Trigger(1);
    {inside}
    Trigger(0);
}}"""
DIVISION = "sink = 1000 / divisor;"


@pytest.mark.parametrize(
    ("before", "inside", "constant", "words"),
    [
        ("", "", None, "the windows hold 0 cycles"),
        (DIVISION, "sink = 0;", None, "the time outside the windows depends on the input"),
        (DIVISION, "sink = 0; sink = 1; sink = 2;", True, "But the time outside the windows"),
        ("", "sink = 0;", True, "Constant"),
        ("", DIVISION, False, "Not constant"),
    ],
)
def test_a_window_without_the_work_is_not_constant(
    make_experiment, before, inside, constant, words
):
    folder = make_experiment({"main.c": DIVIDES.format(before=before, inside=inside)})
    status, report, _ = ibexlab("time", folder, "--runs", 8, "--jobs", 1, "--json")
    assert (status, report["constant"]) == (0 if constant else 1, constant)
    assert words in report["verdict"]


def test_the_warnings_of_runs_reach_every_report_and_export(make_experiment, tmp_path):
    main = """int main(void) {
        volatile uint32_t *odd = (void *)(PROACT_IN + 1);
        __asm__("" : "+r"(odd));
        Trigger(1);
        for (int i = 0; i < 4; i++) PROACT_OUT[i] = *odd;
        Trigger(0);
    }"""
    model = "def reference(i, _): return (i['input'][1:2] * 4).ljust(4, bytes(1))"
    manifest = 'reference = "m.py"\noutputs.output.size = 4'
    folder = make_experiment({"main.c": main, "m.py": model, "experiment.toml": manifest})
    settings = ["--rng", "zero", "--seed", 77, "--flags=-O2"]
    exports = [tmp_path / f"sweep.{suffix}" for suffix in ("csv", "md", "tex", "json", "svg")]
    commands = [
        ["run"],
        ["verify", "--random", 3],
        ["time", "--runs", 4, "--out", tmp_path / "runs.csv"],
        ["sweep", *(f"--out={file}" for file in exports)],
    ]
    texts = []
    for command, *options in commands:
        for form in [], ["--json"]:
            status, report, _ = ibexlab(command, folder, *options, *settings, *form)
            assert status == 0
            texts.append(json.dumps(report))
    for text in [*texts, *(file.read_text() for file in [*exports, tmp_path / "runs.csv"])]:
        assert all(word in text for word in ("misaligned", "zero", "77", "O2")), text


def test_a_sweep_names_its_given_input_and_fixed_parameters(tmp_path):
    table, sheet, key = tmp_path / "t.md", tmp_path / "t.csv", "a5" * 16
    ibexlab("sweep", "aes", "--set=IMPL=opt2", f"--field=key={key}", "--out", table, "--out", sheet)
    assert all(text in table.read_text() for text in (f"key={key}", "KEYSIZE=128", "5 inputs"))
    (row,) = csv.DictReader(sheet.read_text().splitlines())
    assert (row["given"], row["compared bytes"]) == (f"key={key}", "80")


PER_BLOCK = """int main(void) {
    for (size_t at = 0; at < proact_input_length(); at += 4) {
        Trigger(1);
        __asm__ volatile(".rept 10\\n nop\\n .endr");
        Trigger(0);
    }
}"""


@pytest.mark.parametrize(
    ("manifest", "options", "per_block"),
    [
        ('windows = "w"\nmain_window = "w"', [], [10, None]),
        ("", ["--window", 1], [10, None]),
        ('windows = "w"', [], [10, 10]),
    ],
)
def test_one_opening_of_several_gives_no_cost_per_block(
    make_experiment, manifest, options, per_block
):
    folder = make_experiment(
        {"main.c": PER_BLOCK, "experiment.toml": f"block_bytes = 4\n{manifest}"}
    )
    arguments = ["--length=4,12", "--baseline=length=4", *options, "--json"]
    report = ibexlab("sweep", folder, *arguments)[1]
    assert [row["cycles_per_block"] for row in report["rows"]] == per_block
    withheld = None in per_block
    assert report["rows"][1]["change_percent"] == (None if withheld else 200)
    assert ("To count all openings" in " ".join(report["warnings"])) == withheld


@pytest.mark.parametrize(
    "opening",
    [
        "from lib.helper import mask",
        "import sys; sys.path.append(__file__.replace('model.py', 'lib')); from helper import mask",
    ],
)
def test_a_resumed_sweep_sees_an_edit_to_whatever_the_reference_imports(make_experiment, opening):
    model = (
        f"{opening}\ndef reference(i, _): return bytes(b ^ mask(i['input']) for b in i['input'])"
    )
    folder = make_experiment(
        CHECKED_XOR | {"model.py": model, "lib/helper.py": "def mask(data): return 0x5A"}
    )
    plan, options = api.Plan(lengths=[4, 5, 6, 7, 8, 9]), api.SweepOptions(jobs=1)
    stopping = api.Progress(on_step=lambda step: step.done and stopping.cancel())
    (stopped,) = api.sweep(folder, plan, options, stopping)
    assert (stopped.complete, stopped.rows[0].measurement.status) == (False, "ok")
    # The timed inputs keep their answers.
    (folder / "lib/helper.py").write_text("def mask(data): return 0x5A * (len(data) < 1000)")
    (resumed,) = api.sweep(folder, plan, options)
    assert {row.measurement.status for row in resumed.rows} == {"mismatch"}


@pytest.mark.parametrize(
    ("details", "words"), [("{}", "status is missing"), ("[]", "not a record")]
)
def test_a_damaged_run_of_the_history_is_named(make_experiment, details, words):
    ibexlab("run", make_experiment(CHECKED_XOR))
    with sqlite3.connect(history.database_path()) as database:
        database.execute("UPDATE runs SET details = ?", [details])
    status, _, error = ibexlab("history")
    assert (status, "Run 1 of the history" in error, words in error) == (3, True, True)


def test_a_change_is_not_counted_across_random_sources(session_of):
    main = "int main(void) {{ Trigger(1); if (proact_random()) {0}; Trigger(0); }}"
    session_of(main.format('__asm__ volatile("nop")')).run()
    assert session_of(main.format('__asm__ volatile("nop;nop")'), rng="zero").run().change is None


def test_fewer_windows_than_names_give_no_quotient(make_experiment):
    manifest = 'windows = ["a", "b", "c"]\nmain_window = "b"\nblock_bytes = 4'
    folder = make_experiment({"main.c": PER_BLOCK, "experiment.toml": manifest})
    report = ibexlab("sweep", folder, "--length=8,12", "--baseline=length=12", "--json")[1]
    fewer, named = report["rows"]
    assert (fewer["cycles_per_block"], fewer["change_percent"]) == (None, None)
    assert named["cycles_per_block"] == pytest.approx(10 / 3, abs=0.05)
    assert "more or fewer windows" in " ".join(report["warnings"])


def test_profile_and_traces_say_which_opening_they_cover(make_experiment, tmp_path):
    folder = make_experiment({"main.c": PER_BLOCK, "experiment.toml": 'windows = "w"'})
    campaign, words = tmp_path / "campaign", "only opening 1 of 3 (w), with 10 of the 30 cycles"
    capture = "--plan=fixed-vs-random", "--traces=40", "--jobs=1", "--out", campaign
    assert words in ibexlab("profile", folder, "--window=w", "--input", "00" * 12)[1]
    assert "opening" not in ibexlab("profile", folder, "--window=w", "--input", "00" * 4)[1]
    ibexlab("capture", folder, "--input", "00" * 12, *capture)
    assert words in " ".join(ibexlab("analyze", campaign, "ttest", "--json")[1]["warnings"])


def test_an_empty_output_is_no_known_answer(make_experiment):
    folder = make_experiment(forgetful("outputs.text.max_size = 8"))
    arguments = "capture", folder, "--check", "--traces=4", "--jobs=1"
    assert ibexlab(*arguments, "--json")[1]["known_answer"] is None
    assert "matches the reference" not in ibexlab(*arguments)[1]


def test_rejections_by_a_failed_assert_pass_with_a_warning_that_counts_them(make_experiment):
    main = """#include <assert.h>
    int main(void) {
        assert(PROACT_IN[0] % 4 != 1);
        PROACT_OUT[0] = PROACT_IN[0] % 2 ? 0 : PROACT_IN[0];
        return PROACT_IN[0] % 2;
    }"""
    rows = [f"{n:02x},,Fail" if n % 2 else f"{n:02x},{n:02x},Pass" for n in range(256)]
    folder = make_experiment({"main.c": main})

    def checked(rows):
        (file := folder / "v.csv").write_text("\n".join(["in,out,result", *rows]))
        status, report, _ = ibexlab("verify", folder, "--vectors", file, "--json")
        return status, report["rejected"], messages(report)

    status, rejected, said = checked(rows)
    assert (status, rejected) == (0, 128)
    assert said.startswith("Of the rejections, 64 came from abort() or a failed assert")
    del rows[1::4]
    assert checked(rows) == (0, 64, "")
