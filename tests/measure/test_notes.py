"""The first wrong value, as `run` and `verify` name it."""

from dataclasses import replace

import pytest

from calling import ibexlab
from ibexlab import InputError, Session
from ibexlab.base import limits
from ibexlab.experiment.starters import create_experiment
from ibexlab.gateware.model import NotModelledError
from ibexlab.measure import replay
from ibexlab.measure.verify import verify

PROGRAM = """int main(void) {
    uint32_t x = PROACT_IN[0];
    Trigger(1);
    for (int round = 0; round < ROUNDS; round++) {
        x = x * 5 + round;
        PROACT_NOTE("mixed", x);
        x ^= (x >> 3) + BUG;
        PROACT_NOTE("state", x);
    }
    Trigger(0);
    PROACT_OUT[0] = x + LATE;
    proact_set_output_length(1);
    return 0;
}
"""
REFERENCE = """import ibexlab
def reference(inputs, parameters):
    x = inputs["input"][0]
    for round in range(6):
        x = x * 5 + round
        ibexlab.note("mixed", x)
        x ^= x >> 3
        ibexlab.note("state", x)
    return bytes([x % 256])
"""
MANIFEST = 'reference = "reference.py:reference"\n[inputs.input]\nsize = 1\nexample = "07"\n'
IN_ROUND_3 = "(round == 3)"


def cipher(bug=0, rounds=6, late=0, reference=REFERENCE):
    source = PROGRAM.replace("BUG", str(bug)).replace("ROUNDS", str(rounds))
    return {
        "main.c": source.replace("LATE", str(late)),
        "reference.py": reference,
        "experiment.toml": MANIFEST,
    }


def states(x):
    for round in range(6):
        x = x * 5 + round
        x ^= x >> 3
        yield x


def said(result):
    return " ".join(result.remarks())


def test_a_right_program_has_notes_and_no_wrong_one(session_of):
    result = session_of(cipher()).run()
    assert [note.value for note in result.notes if note.name == "state"] == list(states(7))
    assert result.passed
    assert result.to_json()["first_wrong_note"] is None
    assert said(result) == "12 notes compared with the reference, and none differs."


def test_run_names_the_first_wrong_value(make_experiment):
    folder = make_experiment(cipher(IN_ROUND_3))
    status, reply, _ = ibexlab("run", folder, "--json")
    assert status == 1
    wrong, note = reply["first_wrong_note"], reply["notes"][7]
    assert (wrong["name"], wrong["index"], wrong["expected"]) == ("state", 3, list(states(7))[3])
    assert (wrong["file"], wrong["line"]) == (str(folder / "main.c"), 8)
    assert wrong == note
    assert note["value"] != note["expected"]

    text = ibexlab("run", folder)[1]
    assert 'The first wrong value is "state" in round 3, at main.c:8' in text
    assert 'The last right one is "mixed" in round 3, at main.c:6' in text
    assert f"--cycle {wrong['cycle']}" in text


def test_verify_names_it_for_a_failing_record(session_of):
    outcome = verify(session_of(cipher("(round == 4 && PROACT_IN[0] & 1)")), random=30)
    assert 0 < outcome.failed < 30
    failure = outcome.failures[0]
    wrong = failure.to_json()["first_wrong_note"]
    assert wrong["expected"] == list(states(failure.result.inputs["input"][0]))[4]
    assert outcome.to_json()["first_wrong_note"] == wrong
    assert '"state" in round 4' in str(outcome)
    assert outcome.tables()["Failures"].points[0].cycle == wrong["cycle"]


def test_a_host_reference_gives_its_own_notes(session_of):
    files = cipher("BUG") | {"experiment.toml": 'reference = "host"\n'}
    bug = f"#ifdef __riscv\n#define BUG {IN_ROUND_3}\n#else\n#define BUG 0\n#endif\n"
    wrong = session_of(files | {"main.c": bug + files["main.c"]}).run(b"\7").first_wrong_note
    assert (wrong.name, wrong.index, wrong.expected) == ("state", 3, list(states(7))[3])


def test_too_few_rounds_and_too_many(session_of):
    result = session_of(cipher(rounds=5)).run()
    wrong = result.first_wrong_note
    assert (wrong.name, wrong.index, wrong.value) == ("mixed", 5, None)
    assert wrong.cycle == result.notes[-1].cycle
    assert "passes it 5 times, and the reference 6." in said(result)

    result = session_of(cipher(rounds=7)).run()
    wrong = result.first_wrong_note
    assert (wrong.name, wrong.index, wrong.expected) == ("mixed", 6, None)
    assert "passes it 7 times, and the reference 6." in said(result)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (cipher(late=1), 'after the last: "state" at main.c:8'),
        (cipher(reference=REFERENCE.replace('"state"', '"State"')), 'the reference\'s "State"?'),
        (cipher(reference=REFERENCE.replace('"mixed"', '"y"')), 'the reference has the note "y"'),
        (cipher(1, reference=REFERENCE.replace("ibexlab.note", "")), "give the same names"),
        (
            cipher(reference=REFERENCE.replace('"state", x', '"state", b"x"')),
            "The reference failed after 1 note: ",
        ),
    ],
)
def test_no_note_is_blamed_without_a_difference(session_of, files, words):
    result = session_of(files).run()
    assert result.first_wrong_note is None
    assert words in said(result)


def test_a_wrong_note_does_not_fail_a_right_output(session_of):
    result = session_of(cipher(reference=REFERENCE.replace('"mixed", x', '"mixed", -x'))).run()
    assert result.passed
    assert result.first_wrong_note.expected == 2**32 - 35
    assert "all the same" in said(result)


def test_a_reference_that_differs_from_the_expectation_is_doubted(session_of):
    assert "The reference itself differs" in said(session_of(cipher()).run(expect="00"))


@pytest.mark.slow
def test_notes_beyond_the_limit_are_not_taken_for_missing(session_of):
    source = """int main(void) {
        for (int i = 0; i < 100005; i++) PROACT_NOTE("i", i);
        return 0;
    }"""
    result = session_of({"main.c": source, "experiment.toml": 'reference = "host"'}).run(b"\0")
    assert len(result.notes) == limits.NOTES.most
    assert result.first_wrong_note is None
    assert "The program passes more than 100,000 notes" in said(result)
    assert "The reference passes more than 100,000 notes" in said(result)


def test_notes_before_a_trap_are_compared_but_none_is_missed(session_of):
    result = session_of(cipher("(round == 2 ? *(volatile int *)4 : 0)")).run()
    assert (result.status, len(result.notes), result.first_wrong_note) == ("trap", 5, None)


def test_of_chunks_the_first_wrong_one_is_explained(session_of):
    result = session_of(cipher("(round == 1 && PROACT_IN[0] == 9)")).run("07 09 08", chunk=1)
    assert result.first_wrong_note.expected == list(states(9))[1]
    assert result.explanation.point.inputs == {"input": b"\x09"}
    assert "that of chunk 2" in said(result)


def test_a_replay_explains_the_rtl_too(session_of, rtl_target):
    session = session_of(cipher(IN_ROUND_3))
    result = session.on(rtl_target).run()
    assert result.notes == session.run().notes
    assert "a replay on the model, which ends as the run did" in said(result)


def test_a_board_that_differs_from_the_model_gets_no_note_blamed(session_of):
    session = session_of(cipher())
    right = session.run()
    board = replace(right.provenance, engine=None, simulated=False)
    glitched = session.check(replace(right, provenance=board, fields={"output": b"?"}))
    result = session.explain(glitched)
    assert (result.notes, result.first_wrong_note) == ((), None)
    assert "a replay on the model gives the expected output" in said(result)


def test_a_core_that_only_the_rtl_runs_says_why_there_are_none(session_of, monkeypatch):
    def refuse(*_):
        raise NotModelledError("it has a co-processor")

    monkeypatch.setattr(replay, "ReplayLink", refuse)
    result = session_of(cipher()).run()
    assert (result.passed, result.notes) == (True, ())
    assert "There can be no notes" in said(result)
    assert "it has a co-processor" in said(result)


def test_a_run_of_another_program_is_not_explained(session_of):
    result = session_of(cipher()).run()
    with pytest.raises(InputError, match="not a single run"):
        session_of(cipher(1)).explain(result)


@pytest.mark.parametrize(("template", "notes", "cycles"), [("c", 16, 76), ("asm", 4, 20)])
def test_the_starters_show_notes(tmp_path, template, notes, cycles):
    create_experiment(tmp_path / "mine", template)
    with Session(tmp_path / "mine") as session:
        result = session.run()
    assert [note.value == note.expected for note in result.notes] == [True] * notes
    assert result.cycles == cycles
