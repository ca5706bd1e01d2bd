"""A driver's options, the drawing of its wires, and saved set-ups."""

import random
from dataclasses import dataclass
from typing import Annotated
from xml.etree import ElementTree

import pytest

from calling import ibexlab
from ibexlab.base.errors import InputError
from ibexlab.base.options import SwitchOption
from ibexlab.traces import CapturePlan, SavedSetup, save_wiring
from ibexlab.traces.saved_setup import overridden
from ibexlab.traces.scopes import driver_named, drivers, parsed
from ibexlab.traces.scopes.catalogue import option_rows
from ibexlab.traces.scopes.rigol import Rigol
from ibexlab.traces.wiring import Wire, drawing
from manual.pages import PAGES
from scopes.test_setup import lab_package  # noqa: F401


@pytest.mark.parametrize("name", drivers())
def test_the_manuals_table_is_the_declaration(name):
    parts = PAGES["scopes.md"].text.split("\nOptions of ")[1:]
    (table,) = (part.split("\n\n")[1] for part in parts if f"`{name}`" in part.split(":")[0])
    rows = [tuple(line.replace("`", "")[2:-2].split(" | ")) for line in table.splitlines()[2:]]
    assert rows == option_rows(driver_named(name).declared_options())


def test_the_command_lists_options_past_a_broken_driver(lab_package):  # noqa: F811
    report = ibexlab("scopes", "--json")[1]
    assert report["scopes"]["chipwhisperer"]["gain"]["unit"] == "dB"
    assert report["scopes"]["mylab"] is None and set(report["broken"]) == {"broken", "odd"}
    assert "-20 to 60 dB" in ibexlab("scopes", "demo")[1]


def test_a_dialect_that_takes_options_of_its_own_declares_none():
    class Older(Rigol):
        def __init__(self, address, options):
            super().__init__(address, {k: v for k, v in options.items() if k != "probe"})

    assert Older.declared_options() is None


def test_a_switch_is_on_or_off():
    @dataclass
    class Declared:
        filtered: Annotated[bool, SwitchOption("")] = True

    assert not parsed(Declared, {"filtered": "Off"}).filtered
    with pytest.raises(InputError, match="filtered cannot be 'no'"):
        parsed(Declared, {"filtered": "no"})


@pytest.mark.parametrize("text", ["2.5", "0", "17", "nan", "many", ""])
def test_a_value_outside_the_declaration_is_refused(text):
    with pytest.raises(InputError, match="samples_per_cycle cannot be"):
        driver_named("demo")("", {"samples_per_cycle": text})


def test_each_wire_is_drawn_between_its_two_ends(tmp_path):
    wires = save_wiring(file := tmp_path / "w.svg", "ulx3s", "rigol", {"trigger": "ext"})
    root = ElementTree.parse(file).getroot()
    heights = [int(path.get("d").split()[1].split("H")[0]) for path in root.findall("{*}path")]
    for wire, height in zip(wires, heights, strict=True):
        near = [text for text in root.findall("{*}text") if abs(int(text.get("y")) - height) < 26]
        for end, anchor in (wire.board, "end"), (wire.scope, "start"):
            assert " ".join(each.text for each in near if each.get("text-anchor") == anchor) == end
    odd = ElementTree.fromstring(drawing([Wire("power", "a", "<b>&")], "board", "scope"))
    assert "<b>&" in odd.itertext()
    assert ibexlab("wiring", "--board", "ulx3s", "--scope", "demo", "--out", file)[0] == 2


@pytest.mark.slow
def test_a_saved_set_up_comes_back_whatever_its_texts(lab_package, tmp_path):  # noqa: F811
    rng = random.Random(0)

    def text():
        return "".join(rng.choices("01.-e\"\\'#[]ä\x7f😀x", k=rng.randint(1, 6)))

    for _ in range(200):
        options = {text(): text() for _ in range(3)}
        plan = CapturePlan(
            scope=f"mylab:{text()}", scope_options=options, window=text(), vary=[text()]
        )
        (saved := SavedSetup(plan, rng.randint(1, 9999), "ulx3s")).save(tmp_path / "s.toml")
        assert SavedSetup.load(tmp_path / "s.toml") == saved


def test_a_file_of_inputs_moves_with_its_set_up_and_no_key_is_saved(tmp_path):
    (tmp_path / "a").mkdir()
    inputs, secret = tmp_path / "a" / "in.txt", {"key": "c0ffee"}
    plan = CapturePlan(inputs_file=inputs, fields=secret, noise=0.1, weights={"load": 2.5})
    SavedSetup(plan).save(tmp_path / "a" / "s.toml")
    moved = (tmp_path / "a").rename(tmp_path / "b")
    again = CapturePlan(inputs_file=moved / "in.txt", noise=0.1, weights={"load": 2.5})
    assert SavedSetup.load(moved / "s.toml").plan == again
    assert "c0ffee" not in (moved / "s.toml").read_text()


def test_flags_override_the_file(tmp_path):
    file = tmp_path / "s.toml"
    options = "--scope-option", "gain=10", "--scope-option", "samples_per_cycle=2"
    saving = "--scope", "demo", *options, "--cycles", "10:60", "--traces", 7, "--save-setup", file
    assert ibexlab("capture", "aes", *saving)[0] == 0
    command = "capture", "aes", "--setup", file, "--out", tmp_path / "c", "--json"
    report = ibexlab(*command, "--scope-option", "gain=12")[1]
    assert (report["traces"], report["samples"], report["scope"]["gain"]) == (7, 100, "12")
    assert ibexlab(*command, "--resume")[0] == 2, "its gain is not the campaign's"
    assert (
        ibexlab(*command, "--resume", "--scope-option", "gain=12", "--traces", 9)[1]["traces"] == 9
    )
    typed = {"scope": "sim", "function": "f"}
    assert overridden(file, typed) == {"traces": 7, **typed}


@pytest.mark.parametrize(
    ("text", "said", "line"),
    [
        ("format = 2", "reads format 1", 1),
        ('scope = "demo"', "has no format", None),
        ('format = 1\nscop = "demo"', "no such key", 2),
        ("format = 1\ntraces = 1.5", "whole number", 2),
        ("format = 1\ncycles = [1, 2]", "neither text nor a number", 2),
        ("format = 1\nscope_options = 3", "it is a table", 2),
        ('format = 1\nscope = "demo"\n[scope_options]\ntraces = 5', "no option called", None),
        ('format = 1\nboard = "arty"', "arty", None),
        ("format = 1\nscope = demo", "not valid TOML", 2),
    ],
)
def test_a_mistake_names_its_place(tmp_path, text, said, line):
    (file := tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=said) as caught:
        SavedSetup.load(file)
    assert (caught.value.file, caught.value.line) == (file, line)
