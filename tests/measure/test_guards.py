"""A write past the end of an output fails the run, and names the field."""

import pytest

from calling import ibexlab

# The input is how many bytes to write, their value, their offset, and the exit code.
FILLS = """int main(void) {
    volatile uint8_t *out = (uint8_t *)OUT;
    __asm__("" : "+r"(out));
    Trigger(1);
    for (int i = 0; i < PROACT_IN[0]; i++) out[PROACT_IN[2] + i] = PROACT_IN[1];
    Trigger(0);
    return PROACT_IN[3];
}"""


def files(outputs, start):
    return {"main.c": FILLS.replace("OUT", start), "experiment.toml": outputs}


@pytest.mark.parametrize(
    ("outputs", "start", "size", "values"),
    [
        ("outputs.ct.size = 16", "proact_out.ct", 16, [0x00, 0xAA]),
        ("outputs.ct.size = 8", "proact_out.ct", 8, [0x00, 0xAA]),
        ("outputs.ct.size = 5", "proact_out.ct", 5, [0xAA]),
        ("outputs.ct.max_size = 12", "proact_out.ct", 12, [0x00, 0xAA]),
        ("outputs.ct.size = 3\noutputs.tag.size = 16", "proact_out.ct", 3, [0xAA]),
        ("outputs.output.size = 16", "PROACT_OUT", 16, [0xAA]),
        ("", "(PROACT_OUT + 1000)", 24, [0x00, 0xAA]),
    ],
)
def test_one_byte_too_many_is_caught(session_of, outputs, start, size, values):
    session = session_of(files(outputs, start))
    name = "ct" if "ct" in start else "output"
    for value in values:
        assert session.run(bytes([size, value, 0, 0])).status == "ok"
        for extra in 1, 16:
            result = session.run(bytes([size + extra, value, 0, 0]))
            assert (result.status, result.log, result.warnings) == ("failed", "", ())
            assert f"past the end of the field {name}," in result.error.cause


def test_a_write_that_leaps_over_the_first_words_is_caught(session_of):
    session = session_of(files("outputs.ct.size = 16", "proact_out.ct"))
    assert "field ct" in session.run(bytes([4, 1, 32, 0])).error.cause


def test_an_overrun_is_neither_a_rejection_nor_a_run_to_time(make_experiment):
    table = "in,exit code\n10aa0001,1\n20aa0001,1"
    folder = make_experiment(files("outputs.ct.size = 16", "proact_out.ct") | {"v.csv": table})
    report = ibexlab("verify", folder, "--vectors", folder / "v.csv", "--json")[1]
    assert (report["rejected"], report["failed"]) == (1, 1)
    status, report, _ = ibexlab(
        "time", folder, "--input=20aa0000", "--vary=input[1]", "--runs=4", "--json"
    )
    assert (status, report["faults"], "field ct" in report["error"]["message"]) == (1, 4, True)


def test_an_overrun_that_the_rtl_shares_is_no_pass(make_experiment):
    folder = make_experiment(files("outputs.ct.size = 16", "proact_out.ct"))
    arguments = "--parity", "--random=1", "--input=20aa0000", "--target=model", "--json"
    status, report, _ = ibexlab("verify", folder, *arguments)
    assert (status, report["passed"]) == (1, 0)
    assert "field ct" in report["failures"][0]["message"]


def test_the_log_may_use_the_bytes_behind_the_buffer(session_of):
    main = '#include <stdio.h>\nint main(void) { fputs(&"abcdef"[PROACT_IN[0]], stdout); }'
    results = list(session_of(main).run_batch([bytes([start]) for start in range(7)]))
    assert [(r.status, r.log) for r in results] == [("ok", "abcdef"[n:]) for n in range(7)]
