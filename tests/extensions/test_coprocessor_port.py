"""The co-processor port, with units of a user's: the starter, and one made to try the probe."""

import numpy as np
import pytest

import ibexlab
from ibexlab import Session, traces
from ibexlab.traces.plan import CORE_SIGNALS

MANIFEST = """
extensions = ["gadget", "asconcore"]
own_extensions.gadget = { kind = "coprocessor", module = "gadget.sv" }
"""
# A store to word 0 to 6 goes to one kind of register. Word 7 gives the last store's byte enables.
GADGET = """
module ibexlab_unit_gadget (
  input logic clk_i, rst_ni, req_i, we_i, input logic [3:0] be_i, input logic [8:0] addr_i,
  input logic [31:0] wdata_i, output logic [31:0] rdata_o
);
  typedef struct packed { logic [2:0] high; logic [1:0] low; } pair_t;
  typedef logic [7:0] row_t [3:1];
  logic [6:0] chosen;
  assign chosen = 7'(req_i && we_i) << addr_i[8:2];

  logic [31:0] plain__q, inverse, scratch, blocking_q;
  logic [7:0] memory_q [100], lanes [2];
  logic [3:0] be_q;
  row_t grid_q [2];
  pair_t pair_q;
  assign inverse = ~plain__q;

  always_ff @(posedge clk_i or negedge rst_ni)
    if (!rst_ni) begin
      {plain__q, pair_q, be_q} <= '0;
      for (int i = 0; i < 100; i++) memory_q[i] <= '0;
      grid_q <= '{default: '{default: '0}};
    end else begin
      if (chosen[0]) plain__q <= wdata_i;
      if (chosen[1]) memory_q[99] <= wdata_i[7:0];
      if (chosen[2]) grid_q[1][3] <= wdata_i[7:0];
      if (chosen[3]) pair_q <= wdata_i[4:0];
      if (chosen[6]) be_q <= be_i;
    end

  always @(posedge clk_i) begin
    scratch = wdata_i ^ blocking_q;
    if (!rst_ni) blocking_q = '0;
    else if (chosen[4]) blocking_q = scratch;
  end

  for (genvar i = 0; i < 2; i++) begin : gen_lane
    lane u_lane (.clk_i, .rst_ni, .en_i(chosen[5]), .d_i(wdata_i[8*i+:8]), .q_o(lanes[i]));
  end

  assign rdata_o = addr_i == 0 ? ~inverse : addr_i == 28 ? 32'(be_q) : 32'(addr_i);
endmodule

module lane (input logic clk_i, rst_ni, en_i, input logic [7:0] d_i, output logic [7:0] q_o);
  logic [7:0] inner_q;
  always_ff @(posedge clk_i)
    if (!rst_ni) {q_o, inner_q} <= '0;
    else if (en_i) {q_o, inner_q} <= {d_i, d_i};
endmodule
"""
UNIT = "#define UNIT ((volatile uint32_t *)PROACT_TARGET_COPROCESSOR)\n"


@pytest.fixture
def gadget(make_experiment):
    def folder(body):
        main = f"{UNIT}int main(void) {{ {body} }}"
        return make_experiment({"experiment.toml": MANIFEST, "gadget.sv": GADGET, "main.c": main})

    return folder


def test_the_probe_counts_each_kind_of_register_in_the_cycle_of_its_change(gadget, tmp_path):
    stores = "".join(f'"sw %0, -1024 + 4 * {word}(x0)\\n"' for word in (0, 1, 2, 3, 4, 5, 0))
    folder = gadget(f"""
        uint32_t ones;
        Trigger(1);
        __asm__ volatile("li %0, -1\\n" {stores} "nop\\nnop" : "=r"(ones));
        Trigger(0);
        return 0;""")
    plan = traces.CapturePlan(noise=0, input=b"1234", weights=dict.fromkeys(CORE_SIGNALS, 0))
    options = traces.CaptureOptions(traces=2, jobs=1)
    campaign = traces.capture_traces(folder, tmp_path / "campaign", plan, options).campaign
    for trace in traces.load_traces(campaign)["traces"]:
        # li, and then two cycles a store, in the second of which the unit takes it
        assert trace[:15].tolist() == [0, 0, 32, 0, 8, 0, 8, 0, 5, 0, 32, 0, 32, 0, 0]
        assert not np.any(trace[15:])

    (folder / "gadget.sv").unlink()  # the campaign has its own copy
    more = traces.resume_capture(tmp_path / "campaign", traces.CaptureOptions(traces=3, jobs=1))
    assert more.campaign.rows == 3


def test_each_unit_has_its_own_addresses_and_is_reset_before_a_run(gadget):
    folder = gadget("""
        volatile uint32_t *ascon = (volatile uint32_t *)PROACT_TARGET_ASCON;
        uint32_t *out = (uint32_t *)PROACT_OUT;
        out[0] = UNIT[0];
        UNIT[0] = 0x12345678;
        ascon[PROACT_ASCON_MODE / 4] = 0;
        ascon[PROACT_ASCON_START / 4] = 0;
        out[1] = ascon[PROACT_ASCON_BUSY / 4];
        out[2] = UNIT[0];
        out[3] = ((volatile uint8_t *)UNIT)[1];
        ((volatile uint16_t *)UNIT)[13] = 0;
        out[4] = UNIT[7];
        out[5] = UNIT[127];
        proact_set_output_length(24);
        return 0;""")
    with Session(folder) as session:
        for _ in range(2):
            words = np.frombuffer(session.run(b"").output, "<u4").tolist()
            assert words == [0, 1, 0x12345678, 0x56, 0b1100, 508]


def test_a_unit_that_never_finishes_ends_at_the_cycle_limit(gadget):
    folder = gadget("while (PROACT_IN[0] && !UNIT[0]) {} return 0;")
    with Session(folder, max_cycles=5000) as session:
        assert [session.run(given).status for given in (b"\1", b"\0")] == ["timeout", "ok"]


def test_beyond_its_range_is_a_trap(gadget):
    assert "0xfffffe00" in ibexlab.run(gadget("return UNIT[128];"), b"").error.cause


@pytest.mark.parametrize(("name", "word"), [("ASCON", "asconcore"), ("COPROCESSOR", "own_ext")])
def test_without_the_unit_the_trap_names_what_is_missing(session_of, name, word):
    result = session_of(f"int main(void) {{ return *(volatile int *)PROACT_TARGET_{name}; }}").run()
    assert result.status == "trap"
    assert word in result.error.remedy


def test_the_starter_gives_specks_published_vector_and_verifies(tmp_path):
    experiment = ibexlab.create_experiment(tmp_path / "mine", "coprocessor")
    result = ibexlab.run(experiment)
    assert (result.output.hex(), result.match) == ("8b024e4548a56f8c", True)
    assert (result.provenance.core, result.provenance.engine) == ("ibex+speck", "rtl")
    assert ibexlab.verify(experiment, random=20).passed == 20
