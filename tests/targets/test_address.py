"""Addresses are parsed, and what a target can do follows from its kind."""

import pytest

from ibexlab import InputError
from ibexlab.targets import is_exclusive, observer_of
from ibexlab.targets.address import Address


@pytest.mark.parametrize(
    ("text", "place", "exclusive"),
    [
        ("sim", "", False),
        ("serial:/dev/x@115200", "/dev/x@115200", True),
        ("pynq:u@h:22", "u@h:22", True),
    ],
)
def test_an_address_gives_its_kind_and_place(text, place, exclusive):
    address = Address.parse(text)
    assert (str(address), address.place, is_exclusive(text)) == (text, place, exclusive)
    assert observer_of(text) == "sim"


@pytest.mark.parametrize("text", ["", "simulator", "sim:", "sim:1", "serial", "serial:", "jtag"])
def test_anything_else_is_no_board(text):
    for ask in Address.parse, is_exclusive:
        with pytest.raises(InputError, match="There is no target called"):
            ask(text)
