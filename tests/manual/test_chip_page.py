"""The chip's page has the addresses and codes from which the RTL is generated."""

import re

import pytest

from ibexlab.chip import memory_map
from manual.pages import PAGES

TABLES = {
    "The target's map": memory_map.Target,
    "The target's ports": memory_map.Port,
    "The controller's map": memory_map.Controller,
    "The identity block": memory_map.IdentityWord,
    "Commands": memory_map.Command,
    "Replies": memory_map.Reply,
    "The record of a run": memory_map.Record,
    "The host port": memory_map.Host,
    "The serial link": memory_map.Frame,
}
WITHOUT_A_ROW = {"BYTES", "ELAPSED_HIGH", "SUM_HIGH"}


@pytest.mark.parametrize(("heading", "group"), TABLES.items())
def test_a_table_is_its_part_of_the_memory_map(heading, group):
    rows = re.findall(r"^\| `?(\d\w*)`? \| `(\w+)` \|", PAGES["chip.md"].section(heading), re.M)
    assert {name: int(number, 0) for number, name in rows} == {
        member.name: member.value for member in group if member.name not in WITHOUT_A_ROW
    }


def test_the_ascon_cores_registers_are_those_of_the_memory_map():
    section = PAGES["coprocessors.md"].section("The Ascon core")
    rows = re.findall(r"^\| `(0x\w+)` \| `(\w+)` \|", section, re.M)
    assert {name: int(number, 0) for number, name in rows} == dict(memory_map.Ascon.__members__)
