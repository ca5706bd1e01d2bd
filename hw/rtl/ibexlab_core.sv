`include "ibexlab_assert.svh"

// Ibex as both cores use it: RV32IMC with the fast multiplier and the prefetch buffer, and without
// writeback stage, branch predictor, cache or PMP.
//
// Every request is granted at once and answered in the next cycle. The error inputs belong to the
// cycle of the request, the read data to the one after it.
module ibexlab_core import ibexlab_pkg::*; #(
  parameter logic [31:0] BootAddr = '0,
  parameter logic [31:0] HartId   = '0  // only hart 0 has extensions
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  // Instructions
  output logic        fetch_req_o,
  output logic [31:0] fetch_addr_o,
  input  logic        fetch_err_i,
  input  logic [31:0] fetch_rdata_i,

  // Loads and stores
  output bus_t        data_o,
  input  logic        data_err_i,
  input  logic [31:0] data_rdata_i,
  output logic        vector_access_o,  // the request is the vector unit's
  output logic        vector_split_o,   // and begins a misaligned element

  // Sleep
  input  logic        irq_i,
  output logic        busy_o,

  // The instruction being executed, and the register it writes
  output logic [31:0] pc_o,
  output logic        rf_we_o,
  output logic [4:0]  rf_waddr_o,
  output logic [31:0] rf_wdata_o
);

  logic data_req, fetch_rvalid_q, fetch_err_q, data_rvalid_q, data_err_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      fetch_rvalid_q <= 1'b0;
      fetch_err_q    <= 1'b0;
      data_rvalid_q  <= 1'b0;
      data_err_q     <= 1'b0;
    end else begin
      fetch_rvalid_q <= fetch_req_o;
      fetch_err_q    <= fetch_req_o && fetch_err_i;
      data_rvalid_q  <= data_req;  // Ibex's own, not the vector unit's
      data_err_q     <= data_o.req && data_err_i;
    end
  end

  logic                  data_we;
  logic [3:0]            data_be;
  logic [31:0]           data_addr, data_wdata;
  logic [4:0]            rf_raddr_a, rf_raddr_b;
  logic [31:0]           rf_rdata_a, rf_rdata_b;
  ibex_pkg::crash_dump_t crash_dump;
  ibex_pkg::ibex_mubi_t  busy;

  logic [ibex_pkg::IC_TAG_SIZE-1:0]  no_cache_tags [ibex_pkg::IC_NUM_WAYS];
  logic [ibex_pkg::IC_LINE_SIZE-1:0] no_cache_lines[ibex_pkg::IC_NUM_WAYS];
  assign no_cache_tags  = '{default: '0};
  assign no_cache_lines = '{default: '0};

`ifdef IBEXLAB_VECTOR
  // The handshake of hw/extensions/patches/2-handshake.patch.
  logic        unit_valid, unit_match, unit_done, unit_we, unit_load_err, unit_store_err;
  logic [31:0] unit_instr, unit_result;
`endif

  ibex_core #(
    .RV32M          (ibex_pkg::RV32MFast),
    .RV32B          (ibex_pkg::RV32BNone),
    .BranchTargetALU(1'b0),
    .WritebackStage (1'b0),
    .BranchPredictor(1'b0),
    .ICache         (1'b0),
    .PMPEnable      (1'b0)
  ) u_ibex (
    .clk_i,
    .rst_ni,
`ifdef IBEXLAB_VECTOR
    .unit_valid_o          (unit_valid),
    .unit_instr_o          (unit_instr),
    .unit_match_i          (unit_match),
    .unit_done_i           (unit_done),
    .unit_we_i             (unit_we),
    .unit_result_i         (unit_result),
    .unit_load_err_i       (unit_load_err),
    .unit_store_err_i      (unit_store_err),
`endif
    .hart_id_i             (HartId),
    .boot_addr_i           (BootAddr),

    .instr_req_o           (fetch_req_o),
    .instr_gnt_i           (1'b1),
    .instr_rvalid_i        (fetch_rvalid_q),
    .instr_addr_o          (fetch_addr_o),
    .instr_rdata_i         (fetch_rdata_i),
    .instr_err_i           (fetch_err_q),

    .data_req_o            (data_req),
    .data_gnt_i            (1'b1),
    .data_rvalid_i         (data_rvalid_q),
    .data_we_o             (data_we),
    .data_be_o             (data_be),
    .data_addr_o           (data_addr),
    .data_wdata_o          (data_wdata),
    .data_rdata_i          (data_rdata_i),
    .data_err_i            (data_err_q),

    .dummy_instr_id_o      (),
    .dummy_instr_wb_o      (),
    .rf_raddr_a_o          (rf_raddr_a),
    .rf_raddr_b_o          (rf_raddr_b),
    .rf_waddr_wb_o         (rf_waddr_o),
    .rf_we_wb_o            (rf_we_o),
    .rf_wdata_wb_ecc_o     (rf_wdata_o),
    .rf_rdata_a_ecc_i      (rf_rdata_a),
    .rf_rdata_b_ecc_i      (rf_rdata_b),

    .ic_tag_req_o          (),
    .ic_tag_write_o        (),
    .ic_tag_addr_o         (),
    .ic_tag_wdata_o        (),
    .ic_tag_rdata_i        (no_cache_tags),
    .ic_data_req_o         (),
    .ic_data_write_o       (),
    .ic_data_addr_o        (),
    .ic_data_wdata_o       (),
    .ic_data_rdata_i       (no_cache_lines),
    .ic_scr_key_valid_i    (1'b0),
    .ic_scr_key_req_o      (),

    .irq_software_i        (1'b0),
    .irq_timer_i           (1'b0),
    .irq_external_i        (irq_i),
    .irq_fast_i            ('0),
    .irq_nm_i              (1'b0),
    .irq_pending_o         (),

    .debug_req_i           (1'b0),
    .crash_dump_o          (crash_dump),
    .double_fault_seen_o   (),

    .fetch_enable_i        (ibex_pkg::IbexMuBiOn),
    .alert_minor_o         (),
    .alert_major_internal_o(),
    .alert_major_bus_o     (),
    .core_busy_o           (busy)
  );

  ibex_register_file_fpga u_registers (
    .clk_i,
    .rst_ni,
    .test_en_i       (1'b0),
    .dummy_instr_id_i(1'b0),
    .dummy_instr_wb_i(1'b0),
    .raddr_a_i       (rf_raddr_a),
    .rdata_a_o       (rf_rdata_a),
    .raddr_b_i       (rf_raddr_b),
    .rdata_b_o       (rf_rdata_b),
    .waddr_a_i       (rf_waddr_o),
    .wdata_a_i       (rf_wdata_o),
    .we_a_i          (rf_we_o),
    .err_o           ()
  );

  bus_t own_bus;
  assign own_bus = '{req: data_req, we: data_we, be: data_be, addr: data_addr, wdata: data_wdata};

`ifdef IBEXLAB_VECTOR
  if (HartId == '0) begin : gen_vector
    bus_t vector_bus;
    logic vector_owns_bus;

    ibexlab_vector #(.Width(`IBEXLAB_VECTOR)) u_vector (
      .clk_i,
      .rst_ni,
      .valid_i    (unit_valid),
      .instr_i    (unit_instr),
      .rs1_i      (rf_rdata_a),
      .rs2_i      (rf_rdata_b),
      .match_o    (unit_match),
      .done_o     (unit_done),
      .we_o       (unit_we),
      .result_o   (unit_result),
      .load_err_o (unit_load_err),
      .store_err_o(unit_store_err),
      .owns_bus_o (vector_owns_bus),
      .bus_o      (vector_bus),
      .split_o    (vector_split_o),
      .bus_err_i  (data_err_q),
      .rdata_i    (data_rdata_i)
    );

    assign data_o          = vector_owns_bus ? vector_bus : own_bus;
    assign vector_access_o = vector_bus.req;

    `IBEXLAB_ASSERT(OneMasterAtATime_A, own_bus.req |-> !vector_owns_bus, !rst_ni)
  end else begin : gen_no_vector
    assign {unit_match, unit_done, unit_we, unit_result} = '0;
    assign {unit_load_err, unit_store_err, vector_access_o, vector_split_o} = '0;
    assign data_o = own_bus;

    logic unused_unit;
    assign unused_unit = ^{unit_valid, unit_instr};
  end
`else
  assign {vector_access_o, vector_split_o} = '0;
  assign data_o = own_bus;
`endif

  assign busy_o = busy != ibex_pkg::IbexMuBiOff;
  assign pc_o   = crash_dump.current_pc;

  logic unused_crash_dump;
  assign unused_crash_dump = ^crash_dump;

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(AccessesWithinWords_A, data_o.req |-> data_o.addr[1:0] == '0, !rst_ni)
  `IBEXLAB_ASSERT(FetchIsAnsweredNext_A, fetch_req_o |=> fetch_rvalid_q, !rst_ni)
  `IBEXLAB_ASSERT(AccessIsAnsweredNext_A, data_req |=> data_rvalid_q, !rst_ni)

endmodule
