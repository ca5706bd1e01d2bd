"""`taint`: what it finds, what it lets pass, and where it gives no verdict."""

import io
import sys

import pytest

import ibexlab
from ibexlab import InputError, Session, TaintPlan
from ibexlab.cli.console import print_report
from ibexlab.experiment.ranges import ByteRange
from ibexlab.measure.taint.engine import follow_secrets
from ibexlab.measure.taint.following import SecretFollower
from ibexlab.targets.taint import Use

FIELDS = """
inputs.key = { size = 8, secret = true, example = "0102030405060708" }
inputs.data = { size = 8, primary = true, example = "1112131415161718" }
outputs.result.size = 8
"""
PROGRAM = """#include <stdio.h>
#include <string.h>
volatile uint32_t sink, words[300]; volatile uint8_t bytes[300];
int main(void) {
    uint32_t k = *(volatile uint32_t *)proact_in.key, d = *(volatile uint32_t *)proact_in.data;
    Trigger(1); PROACT_PIN(k); sink = k + d;
%s
    Trigger(0);
%s
    return 0;
}"""
FIRST_LINE = 7


@pytest.fixture
def program(make_experiment):
    def make(body, after="", manifest=FIELDS):
        return make_experiment({"main.c": PROGRAM % (body, after), "experiment.toml": manifest})

    return make


def once(experiment, *secret, **options):
    return ibexlab.taint(experiment, TaintPlan(secret, runs=1), **options)


def kinds(result):
    return [(finding.kind, finding.leaks_here) for finding in result.findings]


@pytest.mark.parametrize("example", ["compare", "power", "xtime", "divide"])
def test_each_bundled_leak_is_found_from_one_input(example):
    leaking, repaired = (
        once("timing-leaks", parameters={"EXAMPLE": example, "VERSION": version})
        for version in ("leaking", "repaired")
    )
    assert not leaking.clean and leaking.runs == 1
    assert {leak.place.file.name for leak in leaking.leaks} == {"leaking.c"}
    assert repaired.clean


@pytest.mark.parametrize(
    "name", ["aes", "aes-ccm", "ascon", "chacha20-poly1305", "masking", "present", "sha256"]
)
def test_bundled_ciphers_are_clean(name):
    result = once(name)
    assert result.clean and not result.accepted


@pytest.mark.parametrize("name", ["ascon", "chacha20-poly1305"])
def test_a_decryption_branches_only_once_on_its_tag(name):
    """An acceptance covers a whole function, and must not hide an early exit in it."""
    result = ibexlab.taint(name, parameters={"DIRECTION": "decrypt"})
    assert result.clean and 0 < result.failed_runs < result.runs
    assert [each.count for each in result.accepted] == [result.runs]


FOUND = [
    ("if (k == 0x12345678) sink = 1;", [("branch", True)]),
    ("sink = d / k;", [("division", True)]),
    ("sink = d / (k | 1);", [("division", False)]),
    ("sink = d / (k + (k == 0));", [("division", False)]),
    ("sink = d / (k | -(k == 0));", [("division", False)]),
    ("sink = d / (k | -(k == 1));", [("division", True)]),
    ("sink = d / (k | -(k != 0));", [("division", True)]),
    ("sink = d / (k >> 1 | -(k == 0));", [("division", True)]),
    ("sink = k % (d | 1);", [("division", False)]),
    ("sink = words[k & 255];", [("address", False)]),
    ("sink = *(volatile uint32_t *)((uintptr_t)words + (k & 7));", [("misaligned", True)]),
    ('asm volatile("la t0, 1f; add t0, t0, %0; jr t0; 1: .word 0x13" :: "r"(k & 4) : "t0");',
     [("jump", True)]),
    ("sink = k << 8; if (sink & 255) sink = 1;", []),
    ("sink = k & 15; if (sink > 15) sink = 1;", []),
    ('asm volatile("xor %0, %0, %0" : "+r"(k)); if (k) sink = 1;', []),
    ("if (proact_random() & 1) sink = 1;", []),
    ("if ((k ^ proact_random()) == 5) sink = 1;", [("branch", True)]),
    ("bytes[k & 15] = 1; if (bytes[16]) sink = 1;", [("address", False)]),
    ("bytes[k & 15] = 1; if (bytes[15]) sink = 1;", [("branch", True), ("address", False)]),
    ("PROACT_PUBLIC(&k, 4); if (k == 5) sink = 1;", []),
    ("PROACT_PUBLIC(&k, 3); if (k >> 24 == 5) sink = 1;", [("branch", True)]),
]  # fmt: skip
NOT_LOST = [
    "sink = 7; memcpy((char *)bytes + 1, proact_in.key, sink); if (bytes[7] == 9) sink = 1;",
    "sink = 8; memset((char *)bytes, k, sink); if (bytes[7] == 9) sink = 1;",
    "memset((char *)bytes, 0, k & 15);",
    'asm volatile("" ::: "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10",'
    '"s11"); slow(); if (k == 5) sink = 1;',
    "handlers[k & 1]();",
    "words[k & 3] = 1; if (words[2]) sink = 1;",
    'asm volatile("csrw mscratch, %0; csrr %0, mscratch" : "+r"(k)); if (k == 5) sink = 1;',
    "Trigger(0); Trigger(1); if (k == 5) sink = 1;",
    "for (int i = 0; i < 40; i++) { Trigger(0); Trigger(1); } if (k == 5) sink = 1;",
    "sink = 8; sink = memcmp(proact_in.key, proact_in.data, sink);",
    "sink = strlen((char *)proact_in.key);",
    "sink = ((uint64_t)d << 32) / (k | 1);",
    "Trigger(k & 1); sink = 1; sink = 2;",
]
BODIES = [*dict(FOUND), *NOT_LOST]
HEAD = """#include <string.h>
volatile uint32_t sink, words[300]; volatile uint8_t bytes[300];
__attribute__((noipa)) void quick(void) {}
__attribute__((noipa)) void slow(void) { sink += 1; }
void (*volatile handlers[2])(void) = {quick, slow};
#define OPEN uint32_t k = *(volatile uint32_t *)proact_in.key, \\
    d = *(volatile uint32_t *)proact_in.data; Trigger(1); PROACT_PIN(k); sink = k + d;
"""


@pytest.fixture(scope="module")
def followed(tmp_path_factory, simulator):
    """One program has a function for each body, on a line of its own. A public field chooses."""
    folder, numbers = tmp_path_factory.mktemp("bodies"), range(len(BODIES))
    lines = [
        f"__attribute__((noipa)) void f{n}(void) {{ OPEN {BODIES[n]} Trigger(0); }}"
        for n in numbers
    ]
    lines.append(f"void (*const all[])(void) = {{{', '.join(f'f{n}' for n in numbers)}}};")
    lines.append("int main(void) { all[proact_in.which[0]](); return 0; }")
    (folder / "main.c").write_text(HEAD + "\n".join(lines))
    (folder / "experiment.toml").write_text(FIELDS + "inputs.which.size = 1")
    session = Session(folder, target=simulator)
    return lambda body: follow_secrets(
        session, TaintPlan(runs=1, fields={"which": bytes([BODIES.index(body)])})
    )


@pytest.mark.parametrize(("body", "expected"), FOUND)
def test_what_is_found(followed, body, expected):
    result, line = followed(body), HEAD.count("\n") + BODIES.index(body) + 1
    assert kinds(result) == expected
    assert result.clean == (not any(leaks for _, leaks in expected))
    assert all(finding.place.line == line for finding in result.findings)


@pytest.mark.parametrize("body", NOT_LOST)
def test_a_secret_is_not_lost_on_the_way(followed, body):
    assert followed(body).leaks


def test_every_place_has_its_count_and_its_path(program):
    lines = ["words[0] = k * 3;", "words[1] = d;", "words[2] = words[0] ^ 5;"]
    lines += ["for (words[3] = 0; words[3] < 3; words[3]++) if (words[2] == 9) sink = 1;"]
    lines += ["if (memcmp(proact_in.key, proact_in.data, words[3])) sink = 2;"]
    first, second, *_ = ibexlab.taint(program("\n".join(lines)), TaintPlan(runs=2)).findings
    assert (first.count, first.secret) == (6, "key")
    assert [step.line for step in first.path] == [5, 7, 9, 10]
    assert (second.instruction.function, second.place.line) == ("memcmp", 11)


def test_only_the_named_bytes_are_secret(program):
    experiment = program(
        "if (k >> 24 == 5) sink = 1;", manifest=FIELDS.replace("true, e", '"0:3", e', 1)
    )
    assert once(experiment).clean
    assert not once(experiment, "key[3]").clean
    assert once(experiment, "key[0:2]", "key[1:3]").secrets == ("key[0:3]",)


def test_an_acceptance_is_repeated_and_one_without_effect_is_named(program):
    manifest = FIELDS + 'accepted = { main = "It is sent anyway", mian = "A slip" }'
    result = once(program("if (k == 5) sink = 1;", manifest=manifest))
    assert result.clean and not result.findings
    assert "apart from 1 accepted place" in result.verdict
    assert "It is sent anyway" in str(result) and "findings in mian, but there is none" in str(
        result
    )


def test_outside_the_windows_only_the_users_code_is_remarked_on(program):
    result = once(program("", 'printf("%lx", k);\nif (k == 5) sink = 1;'))
    assert result.clean and len(result.outside) > 1
    (remark,) = result.remarks()
    assert "Outside the windows" in remark and remark.places[0].line == 10


def test_code_that_never_ran_is_listed(program):
    result = once(program("if (d == 5) {\nsink = d / k; }"))
    assert result.clean and "never ran" in result.verdict
    assert FIRST_LINE + 1 in result.never_ran[0].lines


@pytest.mark.parametrize(
    ("body", "secret", "reason"),
    [
        ("", "key[4:8]", "never read key[4:8]"),
        ("*(volatile int *)4 = 1;", "key", "No verdict"),
        ("for (;;);", "key", "No verdict"),
    ],
)
def test_no_verdict(program, body, secret, reason):
    result = once(program(body), secret, max_cycles=10_000)
    assert not result.clean and reason in result.verdict and result.to_json()["no_verdict"]


@pytest.mark.parametrize(
    ("manifest", "secret", "core", "reason"),
    [
        (FIELDS, ["kye"], "ibex", "no input field"),
        (FIELDS, ["key[4:9]"], "ibex", "no part of the field"),
        (FIELDS, ["key[3:3]"], "ibex", "no part of the field"),
        (FIELDS.replace("secret = true", "secret = false"), [], "ibex", "No input is secret"),
        (FIELDS.replace("secret = true", 'secret = "yes"'), [], "ibex", "range of bytes"),
        (FIELDS + 'accepted.main = " "', [], "ibex", "accepted"),
        (FIELDS, [], "ibex+vec32", "cannot be replayed on the model"),
    ],
)
def test_refusals(program, manifest, secret, core, reason):
    with pytest.raises(InputError, match=reason):
        once(program("", manifest=manifest), *secret, core=core)


def test_one_run_gives_the_values_that_were_compared(program):
    with Session(program("if (k == d) sink = 1;")) as session:
        inputs = session.inputs()
        with SecretFollower(session, [ByteRange("key", 0, 2)]) as follower:
            assert not follower.follow(inputs, 0).sites  # the public bytes already differ
            (site,) = follower.follow(inputs | {"data": bytes([9, 9, 3, 4] * 2)}, 0).sites
    (execution,) = site.executions
    assert site.use is Use.BRANCH and site.outcomes == {execution.outcome}
    assert {execution.a, execution.b} == {(0x04030201, 0xFFFF), (0x04030909, 0)}


def test_an_acceptance_that_covers_several_leaks_is_remarked_on(program):
    manifest = FIELDS + 'accepted.main = "The verdict is sent anyway"'
    result = once(program("if (k == 5) sink = 1;\nsink = d / k;", manifest=manifest))
    (remark,) = result.remarks()
    assert "One reason accepts 2 places in main" in remark


def test_the_headline_owns_up_to_a_leak_between_windows(program):
    body = "Trigger(0); sink = 1; if (k == 5) sink = 9; Trigger(1); while (sink) sink--;"
    assert "apart from 1 place outside the windows" in once(program(body)).verdict.headline


def test_a_path_is_printed_on_a_terminal_without_arrows(program, monkeypatch):
    result = once(program("if (k == 5) sink = 1;"))
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    print_report(result.present())
    terminal.seek(0)
    assert "key \\u2192 main.c" in terminal.read()
