"""The real GDB on `ibexlab debug --gdb`."""

import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import ibexlab

MAIN = Path(__file__).resolve().parents[2] / "main.py"
SUMS = """int total;
__attribute__((noinline)) int twice(int x) {
    total += x;
    return 2 * x;
}
int main(void) {
    int sum = 0;
    Trigger(1);
    for (int i = 0; i < 4; i++) {
        sum += twice(PROACT_IN[i]);
    }
    Trigger(0);
    PROACT_OUT[0] = sum;
    return 0;
}"""


def gdb_command(folder, *options):
    target = shlex.join([sys.executable, str(MAIN), "debug", str(folder), "--gdb", *options])
    return ["gdb-multiarch", "-nx", "-q", "-ex", f"target remote | {target}"]


def transcript(folder, commands, *options):
    """What GDB says to each command."""
    typed = "".join(f"{command}\n" for command in commands)
    said = subprocess.run(
        gdb_command(folder, *options),
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        check=True,
    ).stdout
    return said.split("(gdb) ")


def assert_dialogue(folder, dialogue, *options):
    _, *answers = transcript(folder, [command for command, _ in dialogue], *options)
    for (command, expected), answer in zip(dialogue, answers, strict=False):
        assert re.search(expected, answer, re.DOTALL), f"{command}: {answer}"
    assert len(answers) > len(dialogue)


def test_break_watch_step_and_finish_both_ways(make_experiment):
    folder = make_experiment({"main.c": SUMS})
    result = ibexlab.run(folder, "01020304", flags="-Og")
    end = f"cycle {result.elapsed_cycles}, of which {result.cycles} in windows"
    dialogue = [
        ("monitor cycles", "cycle 3, of which 0 in windows"),
        ("break twice if x == 3", "line 3"),
        ("continue", r"twice \(x=3\)"),
        ("backtrace", r"#1 .* in main \(\)\s+at .*main.c:10"),
        ("print $window", "= 1"),
        ("finish", r"Value returned is \$\d = 6"),
        ("watch total", "Hardware watchpoint"),
        ("continue", "Old value = 6\nNew value = 10"),
        ("reverse-continue", "Old value = 10\nNew value = 6"),
        ("reverse-continue", "Old value = 6\nNew value = 3"),
        ("reverse-continue", r"Breakpoint 1, twice \(x=3\)"),
        ("reverse-finish", r"10\t.*sum \+="),
        ("print sum", "= 6"),
        ("delete", ""),
        ("step", r"twice \(x=3\)"),
        ("watch total", ""),
        ("next", "Old value = 3\nNew value = 6"),
        ("reverse-next", "Old value = 6\nNew value = 3"),
        ("delete", ""),
        ("set var total = 9", "Cannot access memory"),
        ("monitor writer nothing", "no register called"),
        ("continue", f"exits with code 0: {end}"),
        ("monitor output", f"output {result.output.hex()}"),
        ("monitor writer 0x0800f800", "At cycle"),
        ("maintenance flush register-cache", ""),
        ("frame", r"13\t.*PROACT_OUT\[0\] = sum"),
        ("reverse-continue", r"No more reverse-execution history.*_start"),
        ("continue", end),
        ("continue", "exited normally"),
    ]
    assert_dialogue(folder, dialogue, "--input", "01020304", "--flags=-Og")


def test_a_trap_stops_at_its_instruction_and_can_be_undone(make_experiment):
    source = ".globl main\nmain: li a1, 64\nnop\nlw a0, 0(a1)\nret"
    dialogue = [
        ("continue", r"traps, with mcause 5.*SIGSEGV.*4\tlw a0"),
        ("reverse-step", r"3\tnop"),
        ("monitor writer a1", "At cycle"),
        ("maintenance flush register-cache", ""),
        ("frame", r"2\tmain: li a1"),
    ]
    assert_dialogue(make_experiment({"main.S": source}), dialogue)


def test_a_run_is_repeated_by_its_seed_from_a_cycle(make_experiment):
    source = "uint32_t word; int main(void) { word = proact_random(); return word & 0x7f; }"
    folder = make_experiment({"main.c": source})
    *_, result = ibexlab.Session(folder).run_batch([b"", b"", b""])
    seed = result.to_json()["run_seed"]
    dialogue = [("print word & 0x7f", f"= {result.exit_code}\n")]
    assert_dialogue(folder, dialogue, "--run-seed", seed, "--cycle", str(result.elapsed_cycles))


def test_an_endless_loop_can_be_interrupted(make_experiment):
    folder = make_experiment({"main.S": ".globl main\nmain: addi a0, a0, 1\nj main"})
    command = [*gdb_command(folder, "--max-cycles", str(10**15)), "-ex", "set debug remote on"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as gdb:
        print("continue", file=gdb.stdin, flush=True)
        next(line for line in gdb.stdout if "Sending packet: $c#" in line)
        gdb.send_signal(signal.SIGINT)
        next(line for line in gdb.stdout if "received signal SIGINT" in line)
        said, _ = gdb.communicate("set debug remote off\nreverse-stepi\nprint 6 * 7\n", timeout=300)
    assert "= 42" in said
    assert "error" not in said.lower()


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"main.c": "int main(void) { return oops; }"}, [], "oops"),
        ({"main.c": SUMS}, ["--core", "ibex+vec32"], "vec32 holds state"),
        ({"main.c": SUMS}, ["--run-seed", "xyz"], "not the seed of a run"),
    ],
)
def test_what_cannot_be_debugged_is_said_in_gdb(make_experiment, files, options, cause):
    assert cause in transcript(make_experiment(files), [], *options)[0]
