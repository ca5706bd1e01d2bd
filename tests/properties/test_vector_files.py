"""Vectors in any style are read back, and damage never passes for other vectors."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibexlab import InputError, open_experiment
from ibexlab.experiment.vectors.cases import Case, read_cases

CIPHER = """
inputs.key = { size = 2, example = "eeee" }
inputs.data = { max_size = 8, primary = true }
outputs.result = { max_size = 8, length_of = "data" }
"""

hex_key = st.binary(min_size=2, max_size=2).map(bytes.hex)
hex_data = st.binary(max_size=8).map(bytes.hex)
all_rows = st.lists(st.tuples(hex_key, hex_data, hex_data), min_size=1, max_size=5)


def as_rsp(rows, rng):
    spell = rng.choice([str.upper, str.lower, str.title])
    equals, lines = rng.choice(["=", " = ", "\t=  "]), ["# A remark", ""] * rng.randrange(2)
    for index, (key, data, result) in enumerate(rows):
        own = [f"pt{equals}{data}", f"ct{equals}{result}"]
        if rng.randrange(2):
            lines += ["[encrypt]", f"[part{equals}{index}]", f"key{equals}{key}"]
        else:
            own.append(f"key{equals}{key}")
        lines += [f"count{equals}{index}", *rng.sample(own, len(own)), *[""] * rng.randrange(3)]
    return rng.choice(["\n", "\r\n", "\r", " \n"]).join(map(spell, lines))


def as_table(rows, rng):
    order, text = rng.sample(range(3), 3), io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    writer = csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerows([["Vectors, by key; version 2"]] * rng.randrange(2))
    guard = rng.choice(["{}", "'{}", '="{}"'])
    guarded = [[guard.format(cell) for cell in row] for row in rows]
    for row in [("Key", "PlainText", " EXPECTED "), *guarded]:
        writer.writerows([[row[index] for index in order], *[[""] * 3] * rng.randrange(2)])
    return text.getvalue()


each_format = pytest.mark.parametrize("write", [as_rsp, as_table])
styles = st.randoms(use_true_random=True)  # seeded by Hypothesis


@pytest.fixture
def read(make_experiment):
    """The records that would be run, as rows, and how many would be skipped."""
    folder = make_experiment({"experiment.toml": CIPHER})
    setup = open_experiment(folder).configure()

    def read(text, encoding="utf-8"):
        (folder / "v.txt").write_bytes(text.encode(encoding))
        entries = read_cases(folder / "v.txt", setup, setup.interface, {})
        rows = [
            tuple(value.hex() for value in (*case.inputs.values(), *case.expected.values()))
            for case in entries
            if isinstance(case, Case)
        ]
        return rows, len(entries) - len(rows)

    return read


@each_format
@given(all_rows, styles, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_what_is_written_in_any_style_is_read_back(read, write, rows, style, encoding):
    assert read(write(rows, style), encoding) == (rows, 0)


@each_format
@given(all_rows, styles, st.sampled_from("gO?\u0663\ufffd"))
def test_a_mistyped_digit_is_refused_with_its_line(read, write, rows, style, wrong):
    index = style.randrange(len(rows))
    rows[index] = (f"a{wrong}0b", *rows[index][1:])
    text = write(rows, style)
    lines = text.lower().splitlines()
    line = next(n for n, content in enumerate(lines, 1) if f"a{wrong.lower()}0b" in content)
    with pytest.raises(InputError, match=f"v.txt, line {line}: key"):
        read(text)


@each_format
@given(all_rows, styles, st.lists(st.sampled_from(["", *"\0\n\"'=[],;#0x\u0663"]), max_size=4))
def test_damage_gives_whole_records_or_a_message(read, write, rows, style, damage):
    text = list(write(rows, style))
    for character in damage:
        text[style.randrange(len(text))] = character
    try:
        found, refusal = read("".join(text[: style.choice([None, len(text) // 2])]))[0], "v.txt"
    except InputError as error:
        found, refusal = [], error.cause
    assert "v.txt" in refusal
    assert len(found) <= len(rows) + len(damage)
    assert all(len(key) == 4 and len(data) <= 16 for key, data, *_ in found)
