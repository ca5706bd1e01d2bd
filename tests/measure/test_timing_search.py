"""`time` follows the varied data, and searches for the input that sampling misses."""

import pytest

import ibexlab
from ibexlab import TimingPlan
from ibexlab.base.presentation import Tone

FIELDS = """
inputs.data = { size = 8, primary = true, example = "1112131415161718" }
inputs.tag = { size = 8, example = "0000000000000000" }
outputs.result.size = 1
"""
PROGRAM = """#include <string.h>
volatile uint32_t sink, words[4];
static uint32_t hash(uint32_t x) {
    for (int i = 0; i < 3; i++) x = (x ^ x >> 15) * 0x2c1b3c6d + 77;
    return x ^ x >> 16; }
int main(void) {
    uint32_t *in = (uint32_t *)proact_in.data, *tag = (uint32_t *)proact_in.tag;
    Trigger(1); uint32_t d = in[0]; sink = d; sink = tag[0];
%s
    Trigger(0);
    return 0;
}"""
LINE = 9
RARE = "if ((uint16_t)d == 0xbeef) sink += d;"
HASHED = "if (hash(d) == 0x12345678) sink += d;"
ACCEPTED = '[accepted]\nmain = "Known"\n'


@pytest.fixture
def timed(make_experiment):
    def time(body, manifest=FIELDS, python="", core="ibex", **plan):
        files = {"main.c": PROGRAM % body, "experiment.toml": manifest, "r.py": python}
        return ibexlab.time(make_experiment(files), TimingPlan(20, jobs=1, **plan), core=core)

    return time


@pytest.mark.parametrize(
    "body",
    [
        RARE,
        "if (__builtin_bswap32(d) == 0xcafe1234) sink += d;",
        "if (d * 0x9e3779b1 + 5 == 0xcafe1234) sink += d;",
        "if (d - 0x70001000 < 3) sink += d;",
        "if (hash(d) == tag[0] && hash(in[1]) == tag[1]) sink += d;",
        "if (!((hash(d) ^ tag[0]) | (hash(in[1]) ^ tag[1]))) sink += d;",
        "uint32_t mac[2] = {hash(d), hash(in[1])}; sink = memcmp(mac, tag, 8);",
        "sink = 1000 / (d ^ 0xcafe1234);",
        'uint32_t x; __asm__ volatile("lw %0, 0(%1)" : "=r"(x) : "r"((char *)words + '
        "((d & d >> 8 & d >> 16 & d >> 20 & d >> 27) & 1)));",
        "Trigger(0); sink = 1; if (d == 0xcafe1234) sink = 9; Trigger(1); while (sink) sink--;",
    ],
)
def test_a_rare_way_is_found(timed, body):
    timing = timed(body)
    assert timing.constant is False and not timing.ok
    assert len(set(timing.divergence.cycles)) == 2


def test_the_pair_is_confirmed_and_repeatable(timed):
    first, second = timed(RARE), timed(RARE)
    assert first.followed.found_pair and "the RTL confirms" in str(first.verdict)
    assert first.divergence.inputs == second.divergence.inputs
    assert first.divergence.inputs[1]["data"][:2] == b"\xef\xbe"
    assert first.divergence.instruction.line == LINE and not first.suspects


def test_a_branch_on_a_hash_is_a_suspect_that_heads_the_verdict(timed):
    timing = timed(HASHED)
    report = timing.to_json()
    assert report["constant"] and "Suspects" in timing.tables()
    assert report["verdict"].startswith("Suspect: ") and timing.verdict.tone == Tone.WARNING
    assert [(each["kind"], each["line"]) for each in report["suspects"]] == [("branch", LINE)]


def test_a_clean_program_costs_no_search(timed):
    timing = timed("sink = hash(d);")
    assert timing.ok and timing.followed.runs and not timing.followed.tries


def test_only_what_may_vary_is_changed(timed, tmp_path):
    for vary in ["tag", "data[2:8]"], ["data[1:8]"]:  # the first byte is not 0xef
        timing = timed(RARE, vary=vary)
        assert timing.ok and not timing.suspects
    (rows := tmp_path / "rows.txt").write_text("0000000000000000\n0100000000000000\n")
    timing = timed(RARE, inputs_file=rows)
    assert timing.suspects and not timing.followed.tries


@pytest.mark.parametrize(("mask", "constant"), [(0x7F, True), (0xFF, False)])
def test_only_the_generators_inputs_count(timed, mask, constant):
    python = f"""def make(rng, parameters, draft):
        return {{"data": bytes(byte & {mask} for byte in draft["data"])}}"""
    assert timed(RARE, 'generator = "r.py:make"' + FIELDS, python).constant is constant


@pytest.mark.parametrize(
    ("release", "manifest"), [("", FIELDS + ACCEPTED), ("PROACT_PUBLIC(&d, 4);", FIELDS)]
)
def test_an_excuse_covers_a_suspect_but_no_measured_difference(timed, release, manifest):
    timing = timed(release + HASHED, manifest)
    assert timing.ok and len(timing.followed.excused) == 1 and not timing.suspects
    assert timed(release + RARE, manifest).constant is False


def test_a_core_without_a_model_says_that_nothing_was_followed(timed):
    timing = timed(RARE, core="ibex+vec32")
    assert timing.constant and "not followed through the code" in str(timing.verdict)


def test_a_comparison_that_rejects_every_sampled_input(timed):
    timing = timed("if (hash(d) != tag[0] || hash(in[1]) != tag[1]) { Trigger(0); return 1; }")
    assert timing.constant is False and timing.failed == len(timing.trials)


def test_a_branch_whose_ways_cost_the_same_is_listed_and_passes(timed):
    timing = timed(
        '__asm__ volatile(".balign 4; .option push; .option norvc; beq %0, %1, 1f; nop; nop; 1:'
        '.option pop" :: "r"(d), "r"(0xcafe1234));'
    )
    assert timing.ok and [each["turned"] for each in timing.to_json()["suspects"]] == [True]


def test_a_field_that_the_generator_keeps_fixed_is_no_suspect(timed):
    python = 'def make(rng, parameters): return {"data": bytes(8)}'
    timing = timed(HASHED, 'generator = "r.py:make"' + FIELDS, python)
    assert timing.ok and not timing.suspects
