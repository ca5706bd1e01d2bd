"""The history: what it tells, and that trouble with it never costs a result."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab.base.progress import Progress
from ibexlab.measure import history

SCHEMA_1 = Path(__file__).with_name("history_schema_1.sql")


def program(nops, exit_code=0):
    window = f'Trigger(1); __asm__ volatile(".rept {nops}; nop; .endr"); Trigger(0);'
    return f"int main(void) {{ {window} return {exit_code}; }}"


def execute(script):
    history.database_path().parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(history.database_path())) as database:
        database.executescript(script)


def test_the_change_is_against_the_previous_build_that_passed(session_of):
    def change(source, data=b"", **options):
        found = session_of(source).run(data, **options).change
        return found and found.cycles

    assert change(program(10)) is None
    assert change(program(10)) is None
    assert change(program(14)) == 4
    assert change(program(14)) == 4
    assert change(program(30, exit_code=1)) is None
    assert change(program(20), expect=b"x") is None
    assert change(program(20), b"another input") is None
    assert change(program(10)) == -4
    status, report, _ = ibexlab("history", "--limit", 2, "--json")
    assert (status, [run["cycles"] for run in report["runs"]]) == (0, [10, 20])
    assert ibexlab("history", "aes", "--json")[1] == {"runs": []}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: execute("PRAGMA user_version = 99"), "later release"),
        (lambda: execute("CREATE TABLE runs (other)"), "Move the file aside"),
        (lambda: (execute(""), history.database_path().write_text("x" * 999)), "not a database"),
    ],
    ids=["newer", "foreign", "damaged"],
)
def test_an_unusable_history_is_left_alone(session_of, spoil, message):
    spoil()
    before, notes = history.database_path().read_bytes(), []
    assert session_of(program(10), progress=Progress(on_note=notes.append)).run().cycles == 10
    assert any(message in note for note in notes)
    status, _, error = ibexlab("history")
    assert (status, message in error) == (3, True)
    assert history.database_path().read_bytes() == before


def test_a_damaged_entry_costs_only_the_change(session_of):
    session_of(program(10)).run()
    execute("UPDATE runs SET details = '{'")
    result = session_of(program(14)).run()
    assert (result.cycles, result.change) == (14, None)
    assert ibexlab("history")[0] == 3


def test_a_read_only_history_can_be_shown(session_of, monkeypatch):
    session_of(program(10)).run()
    connect, notes = sqlite3.connect, []
    # File permissions would not hold back root.
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **o: connect(f"{path.as_uri()}?mode=ro", uri=True, **o)
    )
    assert session_of(program(14), progress=Progress(on_note=notes.append)).run().cycles == 14
    assert any("readonly" in note for note in notes)
    assert [entry.details["cycles"] for entry in history.recent()] == [10]


def test_writers_that_start_together_lose_nothing(session_of):
    session = session_of(program(10), keep_history=False)
    run = session.run(), session.configuration, session.program, Progress()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: history.remember(*run), range(40)))
    assert len(history.recent(limit=99)) == 40


def test_the_first_schema_keeps_opening(session_of):
    execute(SCHEMA_1.read_text())
    status, text, _ = ibexlab("history")
    assert (status, "1,486" in text, "IMPL=opt2" in text) == (0, True, True)
    session_of(program(10)).run()
    assert [entry.details["cycles"] for entry in history.recent()] == [10, 1486]
