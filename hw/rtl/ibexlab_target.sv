`include "ibexlab_assert.svh"

// The core that runs the user's program, its memories, and the instruments around it.
//
// Nothing ever stalls this core. The controller reaches the memories only between runs.
module ibexlab_target import ibexlab_pkg::*, ibexlab_map_pkg::*; #(
  parameter int unsigned CodeBytes = 65536,
  parameter int unsigned DataBytes = 65536
) (
  input  logic         clk_i,
  input  logic         rst_ni,

  // Runs
  input  run_request_t run_i,
  input  logic         controller_awake_i,
  output logic         idle_o,
  output logic         running_o,
  output logic         trigger_o,

  // The controller's view of the memories and of the record of the last run
  input  bus_t         controller_i,
  output logic [31:0]  code_rdata_o,
  output logic [31:0]  data_rdata_o,
  output logic [31:0]  image_rdata_o,
  output logic [31:0]  record_rdata_o
);

  localparam int unsigned CodeBits = $clog2(CodeBytes);
  localparam int unsigned DataBits = $clog2(DataBytes);

  //////////
  // Core //
  //////////

  logic clk_core, active, starting;

  ibexlab_clock_gate u_gate (.clk_i, .en_i(active), .clk_o(clk_core));

  logic        fetch_req, rf_we, vector_access, vector_split;
  logic [4:0]  rf_waddr;
  logic [31:0] fetch_addr, fetch_rdata, rdata, pc, rf_wdata;
  bus_t        bus;

  // In a memory that goes on above the buffers, the stack lies there. Once it has overflowed, the
  // rest of data memory answers with errors, but for the words in which the trap is noted.
  logic sp_low_q, overflowed;

  always_ff @(posedge clk_core) begin
    if (starting) begin
      sp_low_q <= 1'b0;
    end else if (rf_we && rf_waddr == StackPointer) begin
      sp_low_q <= rf_wdata >= TargetCode && rf_wdata < TargetHighData;
    end
  end

  assign overflowed = DataBytes > TargetHighData - TargetData && run_i.high_stack && sp_low_q &&
                      bus.addr[31:5] != TargetRuntime[31:5];

  logic in_code, in_data, in_ports, in_unit;
  assign in_code  = bus.addr[31:CodeBits] == TargetCode[31:CodeBits] && !bus.we;
  assign in_data  = bus.addr[31:DataBits] == TargetData[31:DataBits] && !overflowed;
  assign in_ports = bus.addr[31:5] == TargetPorts[31:5];

  ibexlab_core #(.BootAddr(TargetCode)) u_core (
    .clk_i          (clk_core),
    .rst_ni         (running_o),
    .fetch_req_o    (fetch_req),
    .fetch_addr_o   (fetch_addr),
    .fetch_err_i    (fetch_addr[31:CodeBits] != TargetCode[31:CodeBits]),
    .fetch_rdata_i  (fetch_rdata),
    .data_o         (bus),
    .data_err_i     (!(in_code || in_data || in_ports || in_unit)),
    .data_rdata_i   (rdata),
    .vector_access_o(vector_access),
    .vector_split_o (vector_split),
    .irq_i          (1'b0),
    .busy_o         (),
    .pc_o           (pc),
    .rf_we_o        (rf_we),
    .rf_waddr_o     (rf_waddr),
    .rf_wdata_o     (rf_wdata)
  );

  //////////////
  // Memories //
  //////////////

  logic [3:0] device;
  logic       restoring;
  bus_t       owner_bus, code_bus, data_bus;

  assign device    = controller_i.addr[27:24];
  assign owner_bus = active ? bus : controller_i;
  assign code_bus  = route(owner_bus, active ? in_code : device == ControllerCode[27:24]);
  assign data_bus  = route(owner_bus, active ? in_data : device == ControllerData[27:24]);
  assign idle_o    = !active && !restoring;

  // On the free clock: what hangs on a gate must fit in one clock region of a Xilinx part, which
  // holds less than 128 KB of block RAM.
  ibexlab_ram #(.Bytes(CodeBytes)) u_code (
    .clk_i,
    .bus_i      (code_bus),
    .rdata_o    (code_rdata_o),
    .read_req_i (active && fetch_req),
    .read_addr_i(fetch_addr),
    .read_data_o(fetch_rdata)
  );

  ibexlab_data_memory #(.Bytes(DataBytes)) u_data (
    .clk_i,
    .rst_ni,
    .live_i       (data_bus),
    .live_rdata_o (data_rdata_o),
    .image_i      (route(controller_i, device == ControllerImage[27:24])),
    .image_rdata_o,
    .restore_i    (run_i.restore),
    .busy_o       (restoring)
  );

  ///////////
  // Ports //
  ///////////

  logic [4:0]  port;
  logic        port_write, random_read, from_code_q, from_ports_q;
  logic [31:0] random_word, port_rdata_q, base_rdata;

  assign port        = bus.addr[4:0];
  assign port_write  = bus.req && in_ports && bus.we;
  assign random_read = bus.req && in_ports && !bus.we && port == PortRandom[4:0];

  ibexlab_random u_random (
    .clk_i,
    .load_i(run_i.start),
    .seed_i(run_i.seed),
    .step_i(starting || random_read),
    .word_o(random_word)
  );

  always_ff @(posedge clk_core) begin
    if (bus.req && !bus.we) begin
      from_code_q  <= in_code;
      from_ports_q <= in_ports;
      port_rdata_q <= random_read && !run_i.zero_random ? random_word : '0;
    end
  end

  assign base_rdata = from_ports_q ? port_rdata_q : from_code_q ? code_rdata_o : data_rdata_o;

`ifdef IBEXLAB_COPROCESSOR
  logic        from_unit_q;
  logic [31:0] unit_rdata;

  ibexlab_coprocessors u_coprocessors (
    .clk_i    (clk_core),
    .rst_ni   (running_o),
    .bus_i    (bus),
    .claimed_o(in_unit),
    .rdata_o  (unit_rdata)
  );

  always_ff @(posedge clk_core) begin
    if (bus.req && !bus.we) from_unit_q <= in_unit;
  end

  assign rdata = from_unit_q ? unit_rdata : base_rdata;
`else
  assign in_unit = 1'b0;
  assign rdata   = base_rdata;
`endif

  /////////////////
  // Instruments //
  /////////////////

  // A board's clock gate may be a wire, so it is `running_o` that keeps the record after a run.

  logic [1:0]  ending;
  logic        window_open, counting, pin, disturbed_q;
  logic [31:0] end_value, end_pc, window_count, short_pc, misaligned, misaligned_pc, lowest_sp;
  logic [63:0] elapsed, window_sum, window_cycles;

  ibexlab_sequencer u_sequencer (
    .clk_i,
    .rst_ni,
    .start_i   (run_i.start),
    .halt_i    (run_i.halt),
    .limit_i   (run_i.limit),
    .controller_awake_i,
    .exit_i    (port_write && port == PortExit[4:0]),
    .trap_i    (port_write && port == PortTrap[4:0]),
    .value_i   (bus.wdata),
    .pc_i      (pc),
    .active_o  (active),
    .starting_o(starting),
    .running_o,
    .ending_o  (ending),
    .value_o   (end_value),
    .pc_o      (end_pc),
    .elapsed_o (elapsed)
  );

  ibexlab_timer u_timer (
    .clk_i          (clk_core),
    .clear_i        (starting),
    .running_i      (running_o),
    .on_i           (port_write && port == PortTriggerOn[4:0]),
    .off_i          (port_write && port == PortTriggerOff[4:0]),
    .pc_i           (pc),
    .pin_window_i   (run_i.pin_window),
    .open_o         (window_open),
    .counting_o     (counting),
    .pin_o          (pin),
    .sum_o          (window_sum),
    .count_o        (window_count),
    .short_pc_o     (short_pc),
    .window_i       (controller_i.addr[3+:$clog2(ChipWindows)]),
    .window_cycles_o(window_cycles)
  );

  ibexlab_monitor #(.DataBytes(DataBytes)) u_monitor (
    .clk_i          (clk_core),
    .clear_i        (starting),
    .running_i      (running_o),
    .pc_i           (pc),
    .data_req_i     (bus.req && !vector_access),
    .vector_split_i (vector_split),
    .rf_we_i        (rf_we),
    .rf_waddr_i     (rf_waddr),
    .rf_wdata_i     (rf_wdata),
    .misaligned_o   (misaligned),
    .misaligned_pc_o(misaligned_pc),
    .lowest_sp_o    (lowest_sp)
  );

  // A window that was left open must not hold the pin high after the run.
  assign trigger_o = pin && running_o;

  always_ff @(posedge clk_core) begin
    if (starting) disturbed_q <= 1'b0;
    else if (counting && controller_awake_i) disturbed_q <= 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (controller_i.req && device == ControllerRecord[27:24]) begin
      case (controller_i.addr[7:0])
        RecordEnding[7:0]: begin
          record_rdata_o <= 32'(ending) | (window_open ? FlagWindowOpen : '0) |
                                          (disturbed_q ? FlagDisturbed : '0);
        end
        RecordValue[7:0]:         record_rdata_o <= end_value;
        RecordPc[7:0]:            record_rdata_o <= end_pc;
        RecordLowestSp[7:0]:      record_rdata_o <= lowest_sp;
        RecordMisaligned[7:0]:    record_rdata_o <= misaligned;
        RecordMisalignedPc[7:0]:  record_rdata_o <= misaligned_pc;
        RecordElapsedLow[7:0]:    record_rdata_o <= elapsed[31:0];
        RecordElapsedHigh[7:0]:   record_rdata_o <= elapsed[63:32];
        RecordSumLow[7:0]:        record_rdata_o <= window_sum[31:0];
        RecordSumHigh[7:0]:       record_rdata_o <= window_sum[63:32];
        RecordShortWindowPc[7:0]: record_rdata_o <= short_pc;
        RecordWindowCount[7:0]:   record_rdata_o <= window_count;
        default:                  record_rdata_o <= window_cycles[32*controller_i.addr[2]+:32];
      endcase
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(MemoriesOnlyBetweenRuns_A,
                  controller_i.req && !idle_o |-> device != ControllerCode[27:24] &&
                  device != ControllerData[27:24] && device != ControllerImage[27:24])
  `IBEXLAB_ASSERT(OneJobAtATime_A, run_i.start || run_i.restore |-> idle_o)
  `IBEXLAB_ASSERT(SettingsHoldDuringRun_A,
                  active |-> $stable({run_i.seed, run_i.limit, run_i.zero_random, run_i.high_stack,
                                      run_i.pin_window}))
  `IBEXLAB_ASSERT(SilentAfterRun_A, $fell(running_o) |-> !(fetch_req || bus.req || rf_we))
  `IBEXLAB_ASSERT(RecordHoldsBetweenRuns_A,
                  !active |=> $stable({window_open, disturbed_q, window_sum, window_count, short_pc,
                                       misaligned, misaligned_pc, lowest_sp}))

endmodule
