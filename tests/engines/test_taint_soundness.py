"""Whenever changing only the secret changes a bit, `taint` has called that bit secret.

Two models run the same random program side by side, with different secrets.
"""

import collections
import contextlib
import random
from dataclasses import replace

import pytest

from engines import equality
from engines.programs import (
    DATA,
    FREE,
    LOAD,
    LOOPS,
    OP,
    SCRATCH,
    constant,
    i_type,
    r_type,
    random_program,
)
from ibexlab import create_experiment
from ibexlab.base.progress import Progress
from ibexlab.chip import protocol
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Controller, Target
from ibexlab.targets import Target as Connection
from ibexlab.targets.replay import ReplayLink
from ibexlab.targets.taint import MarkedBytes, TaintTracker, Use

SECRET_BYTES = 128
PROLOGUE_CYCLES = 2 * 31 + 2 + 2  # the registers, a load and the trigger
EXTENDED = "ibex+zkn+zks+xascon+xaes+xaddr"


def some_bits(rng):
    """Rules go wrong where only a few bits of a word are secret."""
    start, width = rng.randrange(32), rng.randint(1, 8)
    return rng.choice([(1 << width) - 1, (1 << width) - 1 << start, 1 << start, 1 << 31, -1])


def with_secrets(program):
    """It first mixes secret bits into most registers, and at last reads memory back."""
    rng, start = random.Random(program.seed), b""
    for number in rng.sample(FREE[1:], 18):
        start += constant(LOOPS, some_bits(rng) & 0xFFFFFFFF)
        start += i_type(LOAD, 2, SCRATCH, DATA, 4 * number)
        start += r_type(7, 0, SCRATCH, SCRATCH, LOOPS) + r_type(4, 0, number, number, SCRATCH)
    start += constant(SCRATCH, 0) + constant(LOOPS, 0)
    pieces = list(program.pieces)
    for _ in range(3):  # a table at any address, with a secret index
        size = rng.randrange(3)
        index = i_type(0x13, 7, SCRATCH, rng.choice(FREE), rng.choice([1, 2, 4, 12, 60]))
        access = rng.choice(
            [
                i_type(LOAD, size, rng.choice(FREE), SCRATCH, -rng.randrange(128)),
                i_type(0x23, size, rng.randrange(32), SCRATCH, -128 | rng.choice(FREE)),
            ]
        )
        pieces.append(index + r_type(0, 0, SCRATCH, SCRATCH, DATA, OP) + access)
    end = b"".join(i_type(LOAD, 2, SCRATCH, DATA, at) for at in range(-128, 128, 4))
    return replace(program, pieces=(start, *pieces, end))


@contextlib.contextmanager
def model(core):
    link = ReplayLink(core, Progress())
    with contextlib.closing(Connection("model", link)) as target:
        equality.clear(target)
        yield link, target, TaintTracker(link.library)


def compare(models, program, seen):
    rng, address = random.Random(program.seed), program.registers[DATA]
    secrets = [rng.choice([bytes(SECRET_BYTES), rng.randbytes(SECRET_BYTES)])]
    secrets.append(rng.choice([b"\xff" * SECRET_BYTES, rng.randbytes(SECRET_BYTES)]))
    for (link, target, tracker), secret in zip(models, secrets, strict=True):
        equality.upload(target, program)
        write = protocol.write(address - Target.DATA + Controller.DATA, secret)
        run = protocol.run(program.seed, equality.LIMIT, program.options)
        tracker.start(
            link.accept([protocol.RESTORE, *write, run]), [MarkedBytes(address, SECRET_BYTES)]
        )
    ours, theirs = trackers = [tracker for *_, tracker in models]
    for tracker in trackers:  # until then, registers hold what the last program left
        tracker.advance(PROLOGUE_CYCLES)
        assert tracker.state.pc == Target.CODE + len(program.prologue)
    a, lag = ours.state, 0
    while not any([ours.advance(1), theirs.advance(1)]):
        before, a, b = a.pc, ours.state, theirs.state
        if a.pc != b.pc or a.cycle - b.cycle != lag:
            uses = {site.use for site in ours.so_far().sites if site.address == before}
            may_trap = Use.ADDRESS in uses and Target.CODE in (a.pc, b.pc)
            assert may_trap or any(use.leaks_here for use in uses), (
                f"program {program.seed}: the runs part at {before:#x}, with no finding"
            )
            seen.update(uses)
            lag = a.cycle - b.cycle
            if a.pc != b.pc:
                break
        registers = zip(a.registers, b.registers, a.secret_bits, b.secret_bits, strict=True)
        for number, (x, y, secret_in_x, secret_in_y) in enumerate(registers):
            if x != y:
                seen["changed"] += 1
                assert not (x ^ y) & ~(secret_in_x & secret_in_y), (
                    f"program {program.seed}: x{number} before {a.pc:#x} is {x:#x} and {y:#x}, "
                    f"with the secret bits {secret_in_x:#x} and {secret_in_y:#x}"
                )
    for _, target, tracker in models:
        tracker.stop()
        equality.remove(target, program)


def assert_sound(core, seeds):
    seen = collections.Counter()
    with model(core) as first, model(core) as second:
        for seed in seeds:
            compare([first, second], with_secrets(random_program(seed, core)), seen)
    return seen


@pytest.mark.parametrize(
    ("core", "seeds"),
    [
        ("ibex", range(120)),
        (EXTENDED, range(120, 240)),
        pytest.param("ibex", range(1000, 2500), marks=pytest.mark.slow),
        pytest.param(EXTENDED, range(2500, 4000), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_every_bit_that_changes_is_secret(core, seeds):
    seen = assert_sound(Core.parse(core), seeds)
    assert seen["changed"] > 100 * len(seeds)
    assert seen[Use.BRANCH] and seen[Use.MISALIGNED]


@pytest.mark.slow
def test_with_a_users_instruction(tmp_path):
    experiment = create_experiment(tmp_path / "mine", "extension")
    assert assert_sound(experiment.core("ibex+xmine"), range(200))["changed"]
