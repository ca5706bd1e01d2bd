"""The Ascon core. Lengths, forgeries and timing are with every version's, in test_ciphers.py."""

import pytest

import ibexlab
from ibexlab import Session, traces
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.gateware.area import areas

ON_THE_CORE = {"IMPL": "coprocessor"}
FILES = {"ascon128": "Ascon128v12_KAT.txt", "aead128": "AsconAEAD128_KAT.txt"}


def test_an_ipv6_packet_is_as_fast_as_promised():
    chosen = {"IMPL": "fastest", "PACKET": "ipv6"}
    result = ibexlab.run("ascon", parameters=chosen, core="ibex+asconcore")
    assert [len(result.inputs[field]) for field in ("ad", "data")] == [40, 1224]
    assert result.match
    assert result.cycles <= 4500


@pytest.mark.slow
@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize("variant", FILES)
def test_the_published_vectors_pass(vectors, variant, direction):
    chosen = ON_THE_CORE | {"VARIANT": variant, "DIRECTION": direction}
    found = ibexlab.verify("ascon", vectors=vectors / FILES[variant], parameters=chosen)
    assert (found.passed, found.failed, found.skipped) == (1089, 0, 0)


@pytest.mark.parametrize("variant", FILES)
def test_the_longest_message_is_right(variant):
    fields = {"ad": bytes(range(256)) * 4, "data": bytes(range(255, -1, -1)) * 16}
    assert ibexlab.run("ascon", fields=fields, parameters=ON_THE_CORE | {"VARIANT": variant}).match


def test_a_message_owes_nothing_to_one_that_was_abandoned(tmp_path):
    main = ibexlab.create_experiment(tmp_path / "copy", "ascon").path / "main.c"
    abandoned = """int main(void) {
        volatile uint8_t *core = (volatile uint8_t *)PROACT_TARGET_ASCON;
        core[PROACT_ASCON_MODE] = PROACT_ASCON_MODE_AEAD128 | PROACT_ASCON_MODE_DECRYPT;
        for (int i = 0; i < 13; i++) core[PROACT_ASCON_AD + i % 4] = 0xa5;
    """
    main.write_text(main.read_text().replace("int main(void) {", abandoned))
    with Session(main.parent, parameters=ON_THE_CORE) as session:
        assert session.run(fields={"ad": b""}).match


@pytest.mark.slow
def test_a_t_test_finds_the_leak_in_its_own_registers(tmp_path):
    others = dict.fromkeys(("registers", "operands", "result", "load", "store", "instruction"), 0)
    plan = traces.CapturePlan(kind="fixed-vs-random", vary="key", weights=others)
    options = traces.CaptureOptions(traces=200, jobs=1)
    captured = traces.capture_traces("ascon", tmp_path / "c", plan, options, parameters=ON_THE_CORE)
    worst = max(traces.t_test(captured.campaign).leaks, key=lambda leak: abs(leak.t))
    assert abs(traces.split_by_signal(captured.campaign, worst.sample)["coprocessor"]) > 10


@pytest.mark.slow
def test_its_area_is_added_to_the_cores():
    plain, with_it = areas([Core.parse("ibex+asconcore")], Progress())
    state, key, output, control, port = 320, 128, 32, 13, 77
    assert with_it.flip_flops - plain.flip_flops == pytest.approx(
        state + key + output + control + port, abs=4
    )
    assert with_it.luts > plain.luts
    assert with_it.gate_equivalents > plain.gate_equivalents + 6 * state
