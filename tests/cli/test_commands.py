"""The command line's contract: JSON keys and exit statuses, and never a traceback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab.cli import main
from ibexlab.measure.session import Session

ROOT = Path(__file__).resolve().parents[2]
RUN_KEYS = {"status", "exit_code", "log", "output", "fields", "cycles", "ns", "windows", "match"}
SOURCE = r"""#include <stdio.h>
int main(void) {
    Trigger(1); __asm__ volatile("nop; nop; nop; nop; nop"); Trigger(0);
    PROACT_OUT[0] = PROACT_IN[0] + 1;
    puts("[bold]\x1b[2J");
    if (PROACT_IN[0] == 2) __builtin_trap();
    while (PROACT_IN[0] == 3) {}
    return PROACT_IN[0] == 1;
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("mon expérience")
    (place / "main.c").write_text(SOURCE)
    return place


def test_aes_gives_the_answer_of_fips_197():
    key, block = bytes(range(16)).hex(), "00112233445566778899aabbccddeeff"
    status, report, _ = ibexlab("run", "aes", "--field", f"key={key}", "--input", block, "--json")
    assert (status, report["match"]) == (0, True)
    assert report["output"] == "69c4e0d86a7b0430d8cdb78070b4c55a"


def test_a_good_run_has_every_key(folder):
    status, report, _ = ibexlab("run", folder, "--input", "0x10", "--json")
    assert (status, report["error"]) == (0, None)
    assert {key: report[key] for key in RUN_KEYS} == {
        "status": "ok",
        "exit_code": 0,
        "log": "[bold]\x1b[2J\n",
        "output": "11",
        "fields": {"output": "11"},
        "cycles": 5,
        "ns": 100,
        "windows": [{"name": "window 1", "cycles": 5}],
        "match": None,
    }


@pytest.mark.parametrize(
    ("data", "verdict", "line"), [("01", "failed", None), ("02", "trap", 6), ("03", "timeout", 7)]
)
def test_a_negative_verdict_is_status_1_and_saves_nothing(folder, tmp_path, data, verdict, line):
    options = ["--input", data, "--max-cycles", 9000, "--save", tmp_path / "out"]
    status, report, _ = ibexlab("run", folder, *options, "--json")
    assert (status, report["status"], report["error"]["line"]) == (1, verdict, line)
    assert report.keys() >= RUN_KEYS
    assert not (tmp_path / "out").exists()
    assert report["error"]["message"] in ibexlab("run", folder, *options)[1]


def test_files_in_and_out_and_a_comparison(folder, tmp_path):
    (tmp_path / "in é.bin").write_bytes(b"\x10\x20")
    options = ["run", folder, "--input", f"@{tmp_path}/in é.bin", "--chunk", 1, "--secure-send"]
    assert ibexlab(*options, "--save", tmp_path / "out.txt")[0] == 0
    assert (tmp_path / "out.txt").read_text() == "1121\n"
    assert ibexlab(*options, "--expect", f"@{tmp_path}/out.txt", "--json")[1]["match"] is True
    status, text, _ = ibexlab(*options, "--expect", "11 22")
    assert (status, "offset 1: 21" in text) == (1, True)
    assert "[bold]" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "EXP"),
        ("frobnicate", "frobnicate"),
        ("run nowhere", "no folder, file or bundled experiment"),
        ("run ~nobody-at-all/x", "no folder, file or bundled experiment"),
        (f"run {'x' * 300}", "xxx"),
        ("run .", "no .c, .S or .s file"),
        ("run EXP/main.c", "is a source file"),
        ("run EXP --bogus", "--bogus"),
        ("run EXP --input 0g", "column 2"),
        ("run EXP --input @missing", "Cannot read missing"),
        ("run EXP --input @", "@"),
        ("run EXP --input @.", "Cannot read"),
        (f"run EXP --input @{'x' * 300} --chunk 1", "Cannot read"),
        ("run EXP --input 00 --field input=00", "twice"),
        ("run EXP --field key", "NAME=VALUE"),
        ("run EXP --field key=00", "no input field"),
        ("run EXP --expect z", "expected output"),
        ("run EXP --set A=1", "no parameter"),
        ("run EXP --seed -1", "seed"),
        ("run EXP --max-cycles 0", "cycle limit"),
        ("run EXP --max-cycles many", "--max-cycles"),
        ("run EXP --chunk -4", "Chunks of -4"),
        ("run EXP --core arm", "no core"),
        ("run EXP --target moon", "no target"),
        ("run EXP --save no/where", "no folder"),
        ("run EXP --save EXP/main.c/x", "no folder"),
        (f"run EXP --save {'x' * 300}", "Cannot write"),
        ("run EXP --waves x.png", ".vcd or .fst"),
        ("build EXP --out EXP/main.c", "Cannot create"),
        ("build EXP --flags=-S", "-S"),
        ("build EXP --flags=-march=rv64gc", "ABI"),
        ("new EXP", "already exists"),
        ("new ~nobody-at-all/x --template rust", "no template"),
        ("list nowhere", "nowhere"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_arguments_are_status_2(folder, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    words = [word.replace("EXP", str(folder)) for word in arguments.split()]
    status, report, err = ibexlab(*words, "--json")
    assert (status, report["error"].keys() >= {"message", "file", "line"}) == (2, True)
    assert message in report["error"]["message"]
    assert message in err


def test_a_compiler_error_has_its_file_and_line(make_experiment):
    broken = make_experiment({"main.c": "int main(void) {\nreturn oops;\n}"})
    status, report, err = ibexlab("run", broken, "--json")
    assert (status, report["error"]["line"]) == (2, 2)
    assert report["error"]["file"] == str(broken / "main.c")
    assert "return oops" in err


def test_new_build_list_and_run(tmp_path):
    assert ibexlab("new", tmp_path / "é", "--template", "asm")[0] == 0
    status, report, _ = ibexlab("build", tmp_path / "é", "--out", tmp_path / "out", "--json")
    assert (status, set(map(Path, report["files"]))) == (0, set((tmp_path / "out").iterdir()))
    assert report["data_bytes"] < report["code_bytes"]
    assert ibexlab("run", tmp_path / "out", "--json")[1]["cycles"] == 4 * (2 + 1 + 2)
    assert "aes" in [each["name"] for each in ibexlab("list", "--json")[1]["experiments"]]
    assert "input key" in ibexlab("list", "aes")[1]


@pytest.mark.parametrize(
    ("hidden", "package"), [("riscv", "gcc-riscv64-unknown-elf"), ("srec_cat", "srecord")]
)
def test_a_missing_tool_is_status_3_with_the_command_that_installs_it(
    folder, monkeypatch, hidden, package
):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if hidden in str(name) else which(name))
    status, report, _ = ibexlab("run", folder, "--json")
    assert (status, f"apt-get install {package}" in report["error"]["message"]) == (3, True)
    status, text, _ = ibexlab("doctor")
    assert (status, f"apt-get install {package}" in text) == (3, True)


def test_doctor_finds_this_machine_healthy():
    status, report, _ = ibexlab("doctor", "--json")
    assert (status, report["ok"]) == (0, True)
    assert set(report["checks"][0]) == {"name", "ok", "detail", "remedy", "required"}
    assert report["verdict"].startswith("All ")
    assert ibexlab("doctor")[1].startswith(report["verdict"])


def test_the_help_gives_a_switch_no_type():
    text = ibexlab("cache", "--help")[1]
    assert "--clear" in text and "bool" not in text


def test_a_cache_that_cannot_be_written_is_status_3(folder, monkeypatch):
    monkeypatch.setenv("IBEXLAB_CACHE", str(folder / "main.c"))
    status, _, err = ibexlab("build", folder)
    assert (status, "IBEXLAB_CACHE" in err) == (3, True)


def test_a_bug_leaves_its_traceback_in_a_file(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("IBEXLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(Session, "build", lambda _: 1 / 0)
    with pytest.raises(SystemExit):
        main(["run", str(folder), "--json"])
    out, err = capsys.readouterr()
    assert "ZeroDivisionError" in json.loads(out)["error"]["message"]
    assert "Traceback" not in err
    assert "Traceback" in (tmp_path / "last-error.txt").read_text()


def test_waves_show_the_trigger_and_change_no_count(folder, tmp_path):
    status, report, _ = ibexlab("run", folder, "--waves", tmp_path / "é.vcd", "--json")
    assert (status, report["cycles"]) == (0, 5)
    header, _, changes = (tmp_path / "é.vcd").read_text().partition("$enddefinitions")
    code = next(line.split()[3] for line in header.splitlines() if " trigger_o " in line)
    levels = [line[0] for line in changes.splitlines() if line[1:] == code and line[0] in "01"]
    assert levels == ["0", "1", "0"]


@pytest.mark.slow
@pytest.mark.parametrize("target", ["model", "rtl"])
def test_ctrl_c_ends_an_endless_loop_and_says_where_it_was(
    make_experiment, target, simulator, rtl_target
):
    endless = make_experiment({"main.c": "int main(void) {\nfor (;;);\n}"})
    # The signal is sent when the simulator has been running the program for a while.
    script = """if True:
        import sys
        from ibexlab import Progress
        from ibexlab.cli import main
        step = Progress.step
        def announce(progress, title, *others):
            if title == "Running, cycles so far":
                Progress.step = step
                print("running", file=sys.stderr, flush=True)
        Progress.step = announce
        main()
    """
    command = [sys.executable, "-c", script, "run", endless, "--json", "--target", target]
    command += ["--max-cycles", str(1 << 50)]
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "app")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        assert process.stderr.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    report = json.loads(out)
    assert (process.returncode, report["status"], report["error"]["line"]) == (130, "stopped", 2)
    assert "Traceback" not in err


def test_a_folder_in_place_of_a_command_is_pointed_to_the_window(tmp_path):
    status, _, error = ibexlab(tmp_path)
    assert (status, "put 'gui' before it" in error) == (2, True)
