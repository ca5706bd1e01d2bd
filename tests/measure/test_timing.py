"""Verdicts on constant time, and the instruction at which two runs part."""

import csv

import pytest

from calling import ibexlab
from ibexlab import InputError, Progress, Session, TimingPlan, library
from ibexlab.base import paths
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import trials_for
from ibexlab.measure.timing.summary import Histogram

TWO_FIELDS = """format = 1
{}
[inputs.key]
size = 16
example = "2b7e151628aed2a6abf7158809cf4f3c"
[inputs.guess]
size = 16
primary = true
example = "3243f6a8885a308d313198a2e0370734"
[outputs.result]
size = 1
"""
LOOP = "for (volatile int n = 0; n < {}; n++);"


def program(window, before="", after=""):
    """The window's statements begin in line 4."""
    return f"""#include <string.h>
    int main(void) {{ {before}
        Trigger(1);
        {window}
        Trigger(0);
        {after}
    }}"""


def assembly(window):
    """The window's statements begin in line 3, with the first input bytes in t0 and t1."""
    start = ".option norvc; .globl main; main: li a1, PROACT_IN; lbu t0, 0(a1); lbu t1, 1(a1)"
    return {"main.S": f"{start}\nTRIGGER_ON\n{window}\nTRIGGER_OFF\nli a0, 0\nret\n"}


def with_fields(source, settings=""):
    return {"main.c": source, "experiment.toml": TWO_FIELDS.format(settings)}


def timed(session, runs=20, jobs=1, **plan):
    return time_runs(session, TimingPlan(runs, jobs=jobs, **plan))


def differing_bytes(divergence):
    one, other = divergence.inputs
    return [(name, i) for name in one for i, byte in enumerate(one[name]) if other[name][i] != byte]


def where(timing):
    return timing.divergence.instruction.line, timing.divergence.why


@pytest.mark.parametrize("example", ["compare", "power", "xtime", "divide"])
def test_each_bundled_leak_is_found_at_its_line_and_each_repair_passes(simulator, example):
    leaking, repaired = (
        Session("timing-leaks", parameters={"EXAMPLE": example, "VERSION": v}, target=simulator)
        for v in ("leaking", "repaired")
    )
    found = timed(leaking)
    culprit = found.divergence.instruction
    assert (found.constant, found.faults) == (False, 0)
    assert culprit.file == paths.EXPERIMENTS / "timing-leaks" / example / "leaking.c"
    assert "the leak" in culprit.file.read_text().split("\n")[culprit.line - 1]
    assert found.divergence.why == ("division" if example == "divide" else "branch")
    assert len(differing_bytes(found.divergence)) == 1
    again = tuple(leaking.run(fields=inputs).cycles for inputs in found.divergence.inputs)
    assert again == found.divergence.cycles
    assert again[0] != again[1]

    report = timed(repaired, 200).to_json()
    assert (report["constant"], report["same_path"], report["faults"]) == (True, True, 0)
    assert (report["divergence"], report["dependent_addresses"]) == (None, [])


def test_aes_is_constant_and_its_table_lookups_are_listed(simulator):
    session = Session("aes", target=simulator)
    by_data, by_key, by_iv = (timed(session, vary=[name]) for name in ("data", "key", "iv"))
    assert (by_data.ok, by_key.ok, by_iv.ok) == (True, True, True)
    assert len(by_data.moving_accesses) == 10 * 16
    assert {access.kind for access in by_data.moving_accesses} <= {"lw", "lbu"}
    assert len(by_key.moving_accesses) > len(by_data.moving_accesses)
    assert by_iv.moving_accesses == []


def test_a_load_that_may_be_misaligned_shows_two_timings_and_is_named(session_of):
    found = timed(session_of(program("*(volatile uint32_t *)(PROACT_IN + (PROACT_IN[0] & 1));")))
    assert sorted(found.total) == [min(found.total), min(found.total) + 1]
    assert where(found) == (4, "misaligned access")
    assert differing_bytes(found.divergence) == [("input", 0)]


def test_the_verdict_does_not_flip_with_the_number_of_runs(session_of):
    session = session_of(program("PROACT_OUT[0] = PROACT_IN[0] * PROACT_IN[1];"))
    for runs in 2, 3, 50, 600:
        report = timed(session, runs).to_json()
        assert (report["runs"], report["constant"]) == (runs, True)
        assert report["min"] == report["median"] == report["max"]
    few, many = (list(trials_for(session, TimingPlan(runs)).inputs) for runs in (10, 100))
    assert many[:10] == few


def test_the_random_source_is_not_taken_for_the_input(session_of):
    assert timed(session_of(program(LOOP.format("(proact_random() & 15)")))).constant


def test_paths_that_cost_the_same_are_reported(session_of):
    found = timed(session_of(assembly("beqz t0, 1f\nnop\nj 2f\n1: nop\n2:")))
    assert (found.constant, found.to_json()["same_path"]) == (True, False)
    assert "paths differ" in found.verdict
    assert where(found) == (3, "branch")


def test_differences_that_cancel_out_are_no_constant_time(session_of):
    """Both bytes are zero or neither is in all five runs, but not on the way between them."""
    session = session_of(assembly("beqz t0, 1f\nnop\n1: bnez t1, 2f\nnop\n2:"))
    found = timed(session, 5, input="0101")
    assert len({trial.cycles for trial in found.trials[:5]}) == 1
    assert (found.constant, len(found.total)) == (False, 2)


def test_windows_that_differ_are_not_hidden_by_their_sum(session_of):
    window = "seqz t1, t0; div t2, a1, t0; TRIGGER_OFF; TRIGGER_ON; div t2, a1, t1"
    found = timed(session_of(assembly(window)), input="01")
    assert (found.constant, len(found.total)) == (False, 1)
    assert "a window's cycle count" in found.verdict


@pytest.mark.parametrize("cycles", [4094, 4095, 4096, 8 * 4096 - 1, 150_000])
def test_a_leak_far_into_a_long_window(session_of, cycles):
    loops, rest = divmod(cycles, 4)  # the last turn is two cycles short, and li takes two
    wait = f"lui t2, %hi({loops}); addi t2, t2, %lo({loops}); 1: addi t2, t2, -1; bnez t2, 1b"
    session = session_of(assembly(f"{wait}; .rept {rest}; nop; .endr\ndiv t2, t2, t0"))
    found = timed(session, 3, input="01")
    assert sorted(found.total) == [cycles + 2, cycles + 37]
    assert where(found) == (4, "division")


def test_a_branch_before_the_window_is_not_blamed_on_an_instruction_in_it(session_of):
    source = """.globl main; main: li a1, PROACT_IN; lbu t0, 0(a1); beqz t0, 1f
        TRIGGER_ON; div t1, a1, a1; TRIGGER_OFF; j 2f
    1:  TRIGGER_ON; nop; TRIGGER_OFF
    2:  li a0, 0; ret\n"""
    assert where(timed(session_of({"main.S": source}), input="01")) == (2, "earlier branch")


def test_a_leak_in_the_library_is_given_the_line_of_its_call(session_of):
    source = program("proact_out.result[0] = !memcmp(proact_in.key, proact_in.guess, 16);")
    session = session_of(with_fields(source), flags="-fno-builtin")
    culprit = timed(session, vary=["guess"]).divergence.instruction
    assert culprit.place == "memcmp (main.c:4)"


def test_a_leak_only_near_equality_with_another_field(session_of):
    before = (
        "int same = 0; for (int i = 0; i < 16; i++) same += proact_in.key[i] == proact_in.guess[i];"
    )
    source = program(LOOP.format("(same == 15)"), before)
    found = timed(session_of(with_fields(source)), vary=["guess"])
    assert found.constant is False


def test_only_the_chosen_bytes_vary(session_of):
    session = session_of(with_fields(program(LOOP.format("proact_in.key[8]"))))
    public = timed(session, vary=["key[0:8]", "key[9:]", "guess"])
    assert (public.constant, {trial.inputs["key"][8] for trial in public.trials}) == (True, {0xAB})
    assert differing_bytes(timed(session, vary=["key[4:9]"]).divergence) == [("key", 8)]
    for wrong in "key[8:17]", "key[4:4]", "kye", "key[":
        with pytest.raises(InputError):
            timed(session, vary=[wrong])


def test_one_byte_changes_reach_the_end_of_a_long_field(session_of):
    plan = TimingPlan(20, input=b"\1" * 1000)
    values = [inputs["input"] for inputs in trials_for(session_of(program("")), plan).inputs]
    assert {bytes(1000), b"\xff" * 1000, b"\1" * 1000} < set(values)
    assert any(value[:-1] == b"\1" * 999 and value[-1] != 1 for value in values)


def test_a_generator_makes_its_fields_and_the_others_vary_too(session_of):
    files = with_fields(program(LOOP.format("proact_in.key[0]")), 'generator = "make.py:make"')
    files["make.py"] = "def make(rng, parameters):\n    return {'guess': b'ok' + rng.randbytes(14)}"
    session = session_of(files)
    found = timed(session)
    assert found.constant is False
    assert {inputs["guess"][:2] for inputs in found.divergence.inputs} == {b"ok"}
    assert timed(session, fields={"key": bytes(16)}).constant


def test_lengths_are_public_and_fitted(session_of):
    window = "li t2, PROACT_TARGET_RUNTIME; lw t2, PROACT_RUNTIME_INPUT_LENGTH(t2)"
    session = session_of(assembly(f"{window}\n1: addi t2, t2, -1; bgez t2, 1b"))
    found = timed(session, lengths=[0, 16, 100])
    assert (found.constant, sorted(found.by_length)) == (True, [0, 16, 100])
    assert found.fit == pytest.approx((4, session.run(b"").cycles))
    assert "1 of 3 lengths had only one input" in found.verdict
    with pytest.raises(InputError, match="too few"):
        timed(session, 3, lengths=[1, 2])


@pytest.mark.parametrize(
    "source",
    [
        "int main(void) {}",
        "int main(void) { Trigger(1); }",
        program("", after='if (!PROACT_IN[0]) __asm__("ecall");'),
        program("", after='while (PROACT_IN[0] == 0xff) __asm__ volatile("");'),
        program("", before="if (!PROACT_IN[0]) return 0;"),
    ],
)
def test_runs_that_were_not_measured_are_never_called_constant(make_experiment, source):
    folder = make_experiment({"main.c": source})
    status, report, _ = ibexlab("time", folder, "--runs", 6, "--max-cycles", 5000, "--json")
    assert (status, report["constant"]) == (1, None)
    assert report["verdict"].startswith("No verdict")
    assert report["error"]["message"]


def test_a_wrong_output_is_no_pass_and_rejections_are_counted(session_of):
    files = with_fields(program(""), 'reference = "model.py:model"')
    wrong = timed(session_of(files | {"model.py": "def model(i, p): return b'x'"}))
    assert (wrong.ok, wrong.faults) == (False, 20)
    rejecting = timed(
        session_of(with_fields(program('__asm__ volatile("nop");', after="return 1;")))
    )
    assert (rejecting.constant, rejecting.failed) == (None, 20)
    assert "every run ended with a non-zero exit code" in rejecting.verdict


def test_the_result_follows_from_the_seed_and_not_from_the_jobs(simulator):
    def report(jobs, seed):
        session = Session(
            "timing-leaks", parameters={"EXAMPLE": "xtime"}, target=simulator, seed=seed
        )
        found = timed(session, 800, jobs)
        return found.trials, found.to_json()

    alone = report(1, 0)
    assert report(3, 0) == alone
    assert report(1, 1)[0] != alone[0]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_stopped_session_keeps_what_it_has(simulator, jobs):
    progress = Progress()
    session = Session("timing-leaks", target=simulator, progress=progress)
    plan = TimingPlan(10**6, jobs=jobs)
    found = time_runs(session, plan, lambda timing: len(timing.trials) > 100 and progress.cancel())
    assert (found.complete, found.constant) == (False, False)
    assert 100 < len(found.trials) == found.total.total() < 2000
    assert found.divergence.cycles[0] != found.divergence.cycles[1]


def test_a_stop_before_the_instruction_is_found_blames_no_simulator(simulator):
    progress = Progress(lambda step: step.title.startswith("Shrinking") and progress.cancel())
    found = timed(Session("timing-leaks", target=simulator, progress=progress))
    assert (found.constant, found.complete) == (False, False)
    assert found.difference.startswith("Let a session finish")
    assert library.entries()[0].verdict.startswith("Incomplete. Not constant")


def test_a_session_that_is_stopped_at_once_has_no_verdict(session_of):
    session = session_of(program(""))
    session.upload()
    session.progress.cancel()
    report = timed(session).to_json()
    assert (report["runs"], report["constant"], report["complete"]) == (0, None, False)


def test_histograms():
    assert Histogram([1, 1, 5]).median == 1
    assert Histogram([1, 1, 4, 9]).median == 2.5
    assert Histogram([7, 900]).binned(2) == [(7, 7, 1), (900, 900, 1)]
    assert Histogram(range(10, 20)).binned(3) == [(10, 13, 4), (14, 17, 4), (18, 21, 2)]


def test_the_command_and_its_csv_which_can_be_run_again(tmp_path):
    saved = tmp_path / "runs.csv"
    status, report, _ = ibexlab("time", "timing-leaks", "--runs", 30, "--out", saved, "--json")
    assert (status, report["runs"], report["constant"]) == (1, 30, False)
    assert {"file", "line", "instruction", "inputs"} < set(report["divergence"])
    rows = list(csv.DictReader(saved.read_text().splitlines()))
    counts = [int(row["cycles"]) for row in rows]
    assert (len(rows), min(counts), max(counts)) == (30, report["min"], report["max"])
    assert [row["operation cycles"] for row in rows] == [row["cycles"] for row in rows]

    status, again, notes = ibexlab("time", "timing-leaks", "--inputs", saved, "--json")
    assert (status, again["histogram"], notes) == (1, report["histogram"], "")
    assert "leaking.c:7" in ibexlab("time", "timing-leaks", "--runs", 5)[1]
    assert ibexlab("time", "timing-leaks", "--runs", 5, "--set", "VERSION=repaired")[0] == 0
    for wrong in ("--runs", 1), ("--jobs", 0), ("--length", 3), ("--inputs", tmp_path / "none"):
        assert ibexlab("time", "timing-leaks", *wrong)[0] == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "00ff\n0102\n"),
        ("list.txt", "\ufeff# two\r\n0x00, 0xFF\r\n\r\n// next\r\n01 02  # last"),
        ("list.txt", "00ff\r0102\r"),
        ("table.CSV", 'Inputs\n\nNo;Input (hex)\n1;"00FF"\n2;0x0102\n'),
    ],
)
def test_files_of_inputs(session_of, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    trials = trials_for(session_of(program("")), TimingPlan(inputs_file=tmp_path / name))
    assert list(trials.inputs) == [{"input": b"\0\xff"}, {"input": b"\1\2"}]


def test_a_file_cannot_seem_to_show_more_than_it_does(tmp_path):
    table = tmp_path / "inputs.csv"
    table.write_text(f"secrte,data\n{'00' * 16},{'00' * 16}\n{'01' * 16},{'01' * 16}\n")
    _, out, notes = ibexlab("time", "timing-leaks", "--inputs", table)
    assert "column secrte" in notes
    assert "values of data in inputs.csv" in out

    table.write_text(f"data\n{'00' * 16}\n{'00' * 16}\n")
    assert ibexlab("time", "timing-leaks", "--inputs", table, "--json")[1]["constant"] is None
    table.write_text(f"data\n{'00' * 16}\n00\n")
    status, report, _ = ibexlab("time", "timing-leaks", "--inputs", table, "--json")
    assert (status, report["error"]["line"]) == (2, 3)
