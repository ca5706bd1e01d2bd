"""The limits are those of the manual, and what lies beyond them is refused with a message."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

import ibexlab as api
from calling import ibexlab
from ibexlab import InputError, Plan, Session, TimingPlan
from ibexlab.base import limits
from ibexlab.experiment.hexdata import read_data
from ibexlab.traces.capture import CaptureOptions

ROOT = Path(__file__).resolve().parents[1]
LIMITS = {name: one for name, one in vars(limits).items() if isinstance(one, limits.Limit)}
MAIN = {"main.c": "int main(void) {}"}


def test_the_manual_gives_every_limit_and_no_other():
    page = (ROOT / "docs" / "limits.md").read_text().partition("## Encodings")[0]
    rows = re.findall(r"^\| (?!What )(.+) \| (.+) \|$", page, re.MULTILINE)
    assert sorted(rows) == sorted((limit.what, str(limit)) for limit in LIMITS.values())


def test_no_limit_is_stated_and_then_unused():
    code = "".join(file.read_text() for file in (ROOT / "app").rglob("*.py"))
    assert set(re.findall(r"\blimits\.([A-Z_]+)\b", code)) == set(LIMITS)


@pytest.mark.parametrize(
    ("name", "limit", "arguments"),
    [
        ("x.bin", "DATA_FILE", "run aes --input @{file}"),
        ("x.hex", "DATA_FILE", "run aes --chunk 16 --input @{file}"),
        ("x.rsp", "VECTOR_FILE", "verify aes --vectors {file}"),
        ("x.csv", "VECTOR_FILE", "time aes --inputs {file}"),
        ("experiment.toml", "MANIFEST", "run {folder}"),
        ("main.c", "SOURCE_FILE", "run {folder}"),
        ("code.vmem", "VMEM_FILE", "run {folder}"),
        ("x.elf", "ELF_FILE", "run {file}"),
    ],
)
def test_a_file_one_byte_too_large_is_refused(tmp_path, name, limit, arguments):
    with (tmp_path / name).open("wb") as file:
        file.truncate(LIMITS[limit].most + 1)  # sparse: it takes no room
    status, _, error = ibexlab(*arguments.format(file=tmp_path / name, folder=tmp_path).split())
    assert status == 2
    assert f"{name} is larger than {LIMITS[limit]}" in error


def test_what_may_never_end_is_not_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, kind in (tmp_path / "pipe", "named pipe"), (Path("/dev/zero"), "device"):
        with pytest.raises(InputError, match=kind):
            read_data(path)


def test_a_pipe_is_counted_as_it_is_read(monkeypatch):
    monkeypatch.setattr(limits, "DATA_FILE", replace(limits.DATA_FILE, most=4))

    def piped(content):
        ours, theirs = os.pipe()
        os.write(theirs, content)
        os.close(theirs)
        with os.fdopen(ours):
            return read_data(Path(f"/dev/fd/{ours}"))

    assert piped(b"0102") == b"\1\2"
    with pytest.raises(InputError, match="larger than"):
        piped(b"0102 ")


@pytest.mark.parametrize(
    ("limit", "arguments", "call"),
    [
        ("SEED", "run aes --seed {}", lambda n: Session("aes", seed=n)),
        ("CYCLE_LIMIT", "run aes --max-cycles {}", lambda n: Session("aes", max_cycles=n)),
        ("RANDOM_INPUTS", "verify aes --random {}", lambda n: api.verify("aes", random=n)),
        ("TIMING_RUNS", "time aes --runs {}", lambda n: TimingPlan(runs=n)),
        ("JOBS", "time aes --jobs {}", lambda n: TimingPlan(jobs=n)),
        ("TRACES", "capture aes --check --traces {}", lambda n: CaptureOptions(traces=n)),
    ],
)
def test_a_count_is_refused_alike_by_command_line_and_api(limit, arguments, call):
    for count in LIMITS[limit].least - 1, LIMITS[limit].most + 1:
        with pytest.raises(InputError, match=f"cannot be {count:,}") as refusal:
            call(count)
        status, _, error = ibexlab(*arguments.format(count).split())
        assert status == 2
        assert refusal.value.cause in error


def test_a_huge_sweep_is_refused_before_it_is_spelt_out():
    with pytest.raises(InputError, match="cells in a sweep cannot be 1,000,000,000"):
        api.sweep("aes", Plan(flags=["-O1"] * 10_000, lengths=range(100_000)))
    with pytest.raises(InputError, match="lengths has more values"):
        Plan(lengths=range(10**15))


def numbered(pattern, count):
    return "".join(pattern.format(n) for n in range(count))


@pytest.mark.parametrize(
    ("limit", "files"),
    [
        ("SOURCES", lambda n: {f"{i}.c": "" for i in range(n - 1)}),
        ("FOLDER_DEPTH", lambda n: {"a/" * n + "x.h": ""}),
        ("FIELDS", lambda n: {"experiment.toml": numbered("outputs.f{}.size = 1\n", n)}),
        ("PARAMETERS", lambda n: {"experiment.toml": numbered("parameters.P{}.values = [1]\n", n)}),
    ],
)
def test_an_experiment_may_reach_a_limit_but_not_pass_it(
    make_experiment, monkeypatch, limit, files
):
    monkeypatch.setattr(limits, limit, replace(LIMITS[limit], most=2))
    assert api.build(make_experiment(MAIN | files(2))).code_bytes
    with pytest.raises(InputError, match="beyond the limit of 2"):
        api.build(make_experiment(MAIN | files(3)))


@pytest.mark.parametrize(
    ("name", "heading", "record"),
    [("v.csv", "data\n", "{0}\n"), ("v.rsp", "", "COUNT=0\nKEY={0}\nPT={0}\nCT={0}\n")],
)
def test_records_may_reach_their_limit_but_not_pass_it(
    tmp_path, monkeypatch, name, heading, record
):
    monkeypatch.setattr(limits, "RECORDS", replace(limits.RECORDS, most=2))
    record = record.format("ab" * 16)
    (tmp_path / name).write_text(heading + record * 2)
    verification = api.verify("aes", vectors=tmp_path / name)
    assert verification.passed + verification.failed == 2
    (tmp_path / name).write_text(heading + record * 3)
    with pytest.raises(InputError, match="limit of 2 for the records"):
        api.verify("aes", vectors=tmp_path / name)


@pytest.mark.parametrize(
    ("line", "what"),
    [(".rept 1000000000\nnop\n.endr", "memory"), (".space 999999999, 1", "output")],
)
def test_a_compiler_that_runs_away_is_stopped(make_experiment, line, what):
    with pytest.raises(InputError, match=rf"main\.S is beyond the limit .* compiler's {what}"):
        api.build(make_experiment({"main.S": f"{line}\n"}))
