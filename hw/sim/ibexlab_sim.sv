// The chip as the simulator sees it: its pins, and a few signals that no board has.
module ibexlab_sim (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        axi_awvalid_i,
  output logic        axi_awready_o,
  input  logic [15:0] axi_awaddr_i,
  input  logic        axi_wvalid_i,
  output logic        axi_wready_o,
  input  logic [31:0] axi_wdata_i,
  input  logic [3:0]  axi_wstrb_i,
  output logic        axi_bvalid_o,
  input  logic        axi_bready_i,
  output logic [1:0]  axi_bresp_o,
  input  logic        axi_arvalid_i,
  output logic        axi_arready_o,
  input  logic [15:0] axi_araddr_i,
  output logic        axi_rvalid_o,
  input  logic        axi_rready_i,
  output logic [31:0] axi_rdata_o,
  output logic [1:0]  axi_rresp_o,

  input  logic        uart_rx_i,
  output logic        uart_tx_o,
  output logic        trigger_o,
  output logic        running_o,
  output logic        busy_o,

  output logic [15:0] uart_divisor_o,
  output logic        at_rest_o,  // nothing will happen until a pin changes

  // The observation port: the target in the cycle that has just ended. It is copied only while
  // observe_i is high, and so costs a simulation nothing otherwise.
  input  logic        observe_i,
  output logic        seen_counting_o,  // the timer counted it
  output logic [31:0] seen_window_o,
  output logic [63:0] seen_offset_o,  // the window's cycles before this one
  output logic [31:0] seen_pc_o,
  output logic        seen_begins_o,
  output logic        seen_waiting_o,
  output logic        seen_accesses_o,
  output logic [31:0] seen_address_o,
  output logic        seen_compressed_o,
  output logic        seen_stores_o,
  output logic [3:0]  seen_byte_enables_o,
  output logic [31:0] seen_register_flips_o,  // the bits that a write to the register file changes
  output logic [7:0]  seen_vector_flips_o,  // how many bits of the vector registers change
  output logic [15:0] seen_coprocessor_flips_o,  // and of a co-processor's registers
  output logic [31:0] seen_operand_a_o,
  output logic [31:0] seen_operand_b_o,
  output logic [31:0] seen_result_o,  // of the ALU, the multiplier or an extension
  output logic [31:0] seen_ibex_result_o,  // without extensions: a sum where one is at work
  output logic [31:0] seen_load_bus_o,
  output logic [31:0] seen_store_bus_o,
  output logic [31:0] seen_instruction_o
);

  ibexlab_soc #(.Simulated(1'b1)) u_soc (.*);

  assign uart_divisor_o = u_soc.u_controller.u_uart.divisor_q;
  assign at_rest_o      = !u_soc.controller_awake && u_soc.target_idle &&
                          !u_soc.u_controller.sending;

  // After a taken branch, Ibex still latches the next instruction and its PC, but as invalid.
  logic executing;
  assign executing = u_soc.u_target.u_core.u_ibex.instr_valid_id;

`ifdef IBEXLAB_VECTOR
  `define IBEXLAB_REGISTERS u_soc.u_target.u_core.gen_vector.u_vector.u_registers

  function automatic logic [7:0] vector_flips();
    ibexlab_vector_pkg::pair_t changes;
    changes = `IBEXLAB_REGISTERS.written_data ^
              `IBEXLAB_REGISTERS.pairs[`IBEXLAB_REGISTERS.written_pair];
    for (int i = 0; i < ibexlab_vector_pkg::GroupBytes; i++) begin
      if (!`IBEXLAB_REGISTERS.written_bytes[i]) changes[i] = '0;
    end
    return 8'($countones(changes));
  endfunction

  `undef IBEXLAB_REGISTERS
`endif

`ifdef IBEXLAB_COPROCESSOR
  ibexlab_coprocessor_probe u_probe (.clk_i, .observe_i, .flips_o(seen_coprocessor_flips_o));
`else
  assign seen_coprocessor_flips_o = '0;
`endif

  always_ff @(posedge clk_i) begin
    if (observe_i) begin
      if (executing) seen_pc_o <= u_soc.u_target.pc;
      seen_counting_o <= running_o && u_soc.u_target.counting;
      seen_window_o   <= u_soc.u_target.window_count;
      seen_offset_o   <= u_soc.u_target.u_timer.cycles_q;
      seen_begins_o   <= executing && u_soc.u_target.u_core.u_ibex.instr_new_id;
      seen_waiting_o  <= !executing;
      seen_accesses_o <= u_soc.u_target.bus.req;
      seen_address_o  <= u_soc.u_target.u_core.u_ibex.alu_adder_result_ex;

      seen_compressed_o   <= u_soc.u_target.u_core.u_ibex.instr_is_compressed_id;
      seen_stores_o       <= u_soc.u_target.bus.we;
      seen_byte_enables_o <= u_soc.u_target.bus.req ? u_soc.u_target.bus.be : '0;

      seen_register_flips_o <= '0;
      if (u_soc.u_target.rf_we && u_soc.u_target.rf_waddr != '0) begin
        seen_register_flips_o <= u_soc.u_target.rf_wdata ^
                                 u_soc.u_target.u_core.u_registers.mem[u_soc.u_target.rf_waddr];
      end
      seen_operand_a_o   <= u_soc.u_target.u_core.u_ibex.alu_operand_a_ex;
      seen_operand_b_o   <= u_soc.u_target.u_core.u_ibex.alu_operand_b_ex;
      seen_result_o      <= u_soc.u_target.u_core.u_ibex.id_stage_i.result_ex_i;
      seen_ibex_result_o <= u_soc.u_target.u_core.u_ibex.result_ex;
      seen_load_bus_o    <= u_soc.u_target.rdata;
      seen_store_bus_o   <= u_soc.u_target.bus.wdata;
      seen_instruction_o <= u_soc.u_target.u_core.u_ibex.instr_rdata_id;

`ifdef IBEXLAB_VECTOR
      seen_vector_flips_o <= vector_flips();
      if (u_soc.u_target.vector_access) begin
        seen_address_o <= u_soc.u_target.u_core.gen_vector.u_vector.u_memory.address;
      end
`else
      seen_vector_flips_o <= '0;
`endif
    end
  end

endmodule
