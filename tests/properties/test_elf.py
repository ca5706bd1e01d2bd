"""An ELF file with any damage is read, or refused as bad input."""

import contextlib

from hypothesis import given
from hypothesis import strategies as st

from ibexlab import InputError, Session
from ibexlab.toolchain.elf import read_elf

# The file's header and those of the segments are at the start, those of the sections at the end.
changes = st.dictionaries(st.integers(-900, 200), st.integers(0, 255), min_size=1, max_size=12)


def test_damage_is_never_a_crash(tmp_path):
    whole, path = Session("present").build().elf.read_bytes(), tmp_path / "damaged.elf"

    @given(changes, st.none() | st.integers(0, len(whole)))
    def read_damaged(changes, size):
        damaged = bytearray(whole)
        for position, value in changes.items():
            damaged[position] = value
        path.write_bytes(damaged[:size])
        with contextlib.suppress(InputError):
            assert all(len(s.content or "") in (0, s.size) for s in read_elf(path).sections)

    read_damaged()
