"""The default inputs reach the lengths, values and forgeries at which programs go wrong."""

import pytest

from ibexlab import Session, TimingPlan
from ibexlab.measure.random_cases import random_cases
from ibexlab.measure.sweep.cell import RANDOM_CHECKS
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import trials_for
from ibexlab.measure.verify import DEFAULT_RANDOM_RUNS, verify

SEALED = """from hashlib import md5
from ibexlab import Rejected
def sealed(text): return {}
def reference(inputs, _):
    data = inputs["input"]
    if data not in (sealed(data[16:]), sealed(data[:-16])): raise Rejected
    return b""
def generator(rng, _): return sealed(rng.randbytes(40))
"""
BOTH = 'reference = "m.py"\ngenerator = "m.py"\n'
EMPTY = "int main(void) {}"


def default_cases(session, count=DEFAULT_RANDOM_RUNS):
    return list(random_cases(session, {}, range(count)))[:count]


@pytest.mark.parametrize(("name", "longest"), [("chacha20-poly1305", 4112), ("aes-ccm", 8208)])
def test_decrypting_gets_the_extreme_and_edge_lengths(name, longest):
    cases = default_cases(Session(name, parameters={"DIRECTION": "decrypt"}))
    accepted = [case.inputs for case in cases if not case.must_fail]
    assert len(accepted) == 50
    assert {len(i["data"]) - 16 for i in accepted} > {0, 1, 112, 255, 256, 257, longest - 16}
    assert {len(i["ad"]) for i in accepted} > {0, 1, 256, 1024}


def test_fixed_size_fields_get_runs_of_zeros_and_ones():
    cases = default_cases(Session("aes", parameters={"MODE": "ctr"}))
    counters = {case.inputs["iv"] for case in cases if len(case.inputs["data"]) > 16}
    whole = {bytes(16), b"\xff" * 16}
    assert whole < counters
    for run in bytes(3), b"\xff" * 3:
        assert any(c.startswith(run) for c in counters - whole)
        assert any(c.endswith(run) for c in counters - whole)


def test_a_reference_may_refuse_a_key_of_zeros(session_of):
    model = "def reference(i, _): return bytes(1 // any(i['key']))"
    manifest = 'reference = "m.py"\ninputs.key.size = 8\noutputs.out.size = 1'
    session = session_of({"main.c": EMPTY, "m.py": model, "experiment.toml": manifest})
    assert verify(session, random=12).ok


@pytest.mark.parametrize(
    ("layout", "tag"),
    [("md5(text).digest() + text", range(16)), ("text + md5(text).digest()", range(40, 56))],
)
def test_a_tag_is_forged_alike_at_either_end(session_of, layout, tag):
    session = session_of({"main.c": EMPTY, "m.py": SEALED.format(layout), "experiment.toml": BOTH})

    def changes(cases):
        pairs = zip(cases[::2], cases[1::2], strict=True)
        values = ((good.inputs["input"], bad.inputs["input"]) for good, bad in pairs)
        return {
            tuple(at for at in range(56) if good[at] != bad[at])
            for good, bad in values
            if len(bad) == 56
        }

    assert changes(default_cases(session, 2 * RANDOM_CHECKS)) > {(tag[0],), (tag[-1],)}
    found = changes(default_cases(session))
    assert found > {(at,) for at in tag}
    assert any(len(places) == 2 and set(places) < set(tag) for places in found)


def test_time_gives_special_values_to_what_a_generator_leaves_out(session_of):
    manifest = 'generator = "m.py"\ninputs.key.size = 8\ninputs.input.size = 2'
    model = "def generator(rng, _): return b'ok'"
    session = session_of({"main.c": EMPTY, "m.py": model, "experiment.toml": manifest})
    rows = list(trials_for(session, TimingPlan(20)).inputs)
    assert {row["key"] for row in rows} > {bytes(8), b"\xff" * 8}
    assert {row["input"] for row in rows} == {b"ok"}


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ("", ""),
        ("if (n == 0) out[n] = 1;", "beyond the length"),
        ("if (n == 16) out[n] = 1;", "beyond the length"),
        ("if (n == 64) out[n + 15] = 1;", "beyond the length"),
        ("if (n == 15) out[0] = 0xee;", ""),
        ("if (n == 15) for (int i = 0; i < n; i++) out[i] = PROACT_IN[i];", "leaves data"),
    ],
)
def test_what_a_run_leaves_in_its_output_gets_a_warning(session_of, work, words):
    main = f"""int main(void) {{
        int n = proact_input_length();
        uint8_t *out = PROACT_OUT;
        {work}
        proact_set_output_length(n == 15 ? 0 : n);
        return n == 15;
    }}"""
    model = """from ibexlab import Rejected
def reference(inputs, _):
    if len(inputs["input"]) == 15: raise Rejected
    return bytes(len(inputs["input"]))"""
    session = session_of({"main.c": main, "m.py": model, "experiment.toml": 'reference = "m.py"'})
    found = verify(session, random=20)
    assert (found.ok, [words in each.cause for each in found.warnings]) == (
        True,
        [True] * bool(words),
    )


@pytest.mark.parametrize(
    ("beyond_a_block", "constant", "words"),
    [
        ("", True, "input had 16 bytes, and 200 in 8 further runs."),
        ('if (PROACT_IN[64] & 1) __asm__ volatile("nop; nop; nop; nop");', False, "Not constant"),
        ("for (;;);", True, "input had 16 bytes. "),
    ],
)
def test_time_names_its_lengths_and_tries_a_longer_one(session_of, beyond_a_block, constant, words):
    session = session_of(f"""int main(void) {{
        Trigger(1);
        if (proact_input_length() > 64) {{ {beyond_a_block} }}
        __asm__ volatile("nop; nop; nop; nop");
        Trigger(0);
    }}""")
    report = time_runs(session, TimingPlan(8, jobs=1)).to_json()
    assert (report["constant"], words in report["verdict"]) == (constant, True)
    if constant:
        assert (report["runs"], report["min"], report["fixed_cycles"]) == (8, report["max"], None)
    assert time_runs(session, TimingPlan(8, input=bytes(16), jobs=1)).constant


def test_verify_reports_the_lengths_that_were_accepted():
    found = verify(Session("chacha20-poly1305", parameters={"DIRECTION": "decrypt"}), random=6)
    assert found.to_json()["lengths"] == {"ad": [0, 1024], "data": [16, 4112]}
