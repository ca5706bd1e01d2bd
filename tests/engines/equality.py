"""Runs a program on two simulators, finds any difference, and shrinks the program around it."""

import random
import subprocess
import tempfile

from engines.programs import DATA_WINDOW
from ibexlab.base.progress import Progress
from ibexlab.chip import protocol
from ibexlab.chip.memory_map import Controller, Observation, Target
from ibexlab.toolchain.compiler import binutil

LIMIT = 4000  # some programs never end
EVERYTHING = 1 << 62
SIGNALS = ("registers", "operands", "result", "load", "store", "instruction", *["coprocessor"] * 2)


def upload(target, program):
    last = Controller.CODE + program.core.code_bytes - len(program.last_bytes)
    commands = [
        *protocol.write(Controller.CODE, program.code + bytes(8)),
        *protocol.write(last, program.last_bytes),
        *protocol.write(Controller.IMAGE + program.data_offset, program.data),
    ]
    target.send(commands, Progress())


def clear(target):
    sizes = target.identity
    commands = [
        protocol.clear(Controller.CODE, sizes.code_bytes),
        protocol.clear(Controller.IMAGE, sizes.data_bytes),
    ]
    target.send(commands, Progress())


def remove(target, program):
    """Far quicker than clearing all of both memories."""
    commands = [
        protocol.clear(Controller.CODE, protocol.padded(len(program.code))),
        protocol.clear(Controller.IMAGE + program.data_offset, 2 * DATA_WINDOW),
    ]
    target.send(commands, Progress())


def run(target, program, limit=LIMIT, observation=(Observation.NONE,), with_memory=False):
    """The run's record, what was observed, and the parts of memory that a program may write."""
    ranges = [(program.data_offset, 2 * DATA_WINDOW), (0, 8), (program.core.data_bytes - 8, 8)]
    ranges += [(Target.RUNTIME - Target.DATA - 8, 48), (Target.HIGH_DATA - Target.DATA - 8, 8)]
    ranges *= with_memory
    commands = [protocol.RESTORE, protocol.run(program.seed, limit, program.options)]
    commands += [protocol.checksum(Controller.DATA + start, size) for start, size in ranges]
    with target.observing(*observation) as observed:
        answers = target.send(commands, Progress())
        seen = observed() if observation[0] else b""
    return answers.record(), seen, [answers.word() for _ in ranges]


def trials(program, record):
    """The model works differently for each observer, span and limit, so each is tried."""
    rng = random.Random(program.seed)
    windows = min(record.window_count + 1, 3)
    for window in range(windows):
        yield {"observation": (Observation.PROBE, window, 0, EVERYTHING, 0)}
    first = rng.randrange(record.window_sum + 1)
    span = rng.randrange(windows), first, first + rng.randrange(1, 200)
    yield {"observation": (Observation.PROBE, *span, rng.getrandbits(1))}
    kind = rng.choice([Observation.PROFILE, Observation.FINGERPRINT, Observation.ADDRESSES])
    yield {"observation": (kind, 0, 0, EVERYTHING)}
    # Not before the registers are set: until then they hold what earlier runs left.
    for observation in (Observation.NONE,), (Observation.PATH, 0, 1, LIMIT):
        limit = rng.randint(70, max(70, record.elapsed + 1))
        yield {"limit": limit, "observation": observation, "with_memory": True}


def described(trial, ours, theirs):
    (record, seen, _), (true_record, true_seen, _) = ours, theirs
    if trial.get("observation", [None])[0] == Observation.PROBE:
        for index, (got, wanted) in enumerate(zip(seen[8:], true_seen[8:], strict=False)):
            if got != wanted:
                cycle, signal = divmod(index, len(SIGNALS))
                return (
                    f"{trial}: in cycle {cycle}, {SIGNALS[signal]} flips {got} bits, not {wanted}"
                )
    if record != true_record:
        return f"{trial}: the record is\n  {record}, and not\n  {true_record}"
    return f"{trial}: {'the observation' if seen != true_seen else 'memory'} differs"


def difference(model, rtl, program):
    """The first thing in which the two differ, or None. Both must have been cleared."""
    for target in model, rtl:
        upload(target, program)
    try:
        plain = [run(target, program, with_memory=True) for target in (model, rtl)]
        for trial in trials(program, plain[1][0]):
            ours, theirs = (run(target, program, **trial) for target in (model, rtl))
            if ours != theirs:
                return described(trial, ours, theirs)
        return None if plain[0] == plain[1] else described({}, *plain)
    finally:
        for target in model, rtl:
            remove(target, program)


def shrunk(program, fails):
    """Drops ever smaller runs of pieces, for as long as the program still fails."""
    step = len(program.pieces)
    while step := step // 2:
        for start in reversed(range(0, len(program.pieces), step)):
            if fails(smaller := program.without(start, start + step)):
                program = smaller
    return program


def listing(program):
    with tempfile.NamedTemporaryFile() as file:
        file.write(program.body)
        file.flush()
        start = Target.CODE + len(program.prologue)
        command = [binutil("objdump"), "-D", "-b", "binary", "-m", "riscv:rv32", "-M", "numeric"]
        text = subprocess.check_output([*command, f"--adjust-vma={start}", file.name], text=True)
    return text.partition("<.data>:\n")[2]


def report(model, rtl, program):
    """None if they agree. Else the difference, in a program as short as it can be made."""
    if not difference(model, rtl, program):
        return None
    short = shrunk(program, lambda smaller: difference(model, rtl, smaller))
    found = difference(model, rtl, short)
    return f"Program {program.seed} on {program.core.name}, {found}\n{listing(short)}"
