`include "ibexlab_assert.svh"

// The core that serves the host, with its firmware, memory, UART and registers.
//
// Its clock stops while it waits in a WFI, so it adds nothing to a power trace. All its inputs
// end in flip-flops on that clock, which also lets a simulator skip it while it sleeps.
module ibexlab_controller import ibexlab_pkg::*, ibexlab_map_pkg::*; #(
  parameter identity_t   Identity    = '0,
  parameter logic [15:0] UartDivisor = 16'd434
) (
  input  logic         clk_i,
  input  logic         rst_ni,

  input  logic         uart_rx_i,
  output logic         uart_tx_o,

  // Devices outside: each picks its own accesses from the bus
  output bus_t         bus_o,
  input  logic [31:0]  code_rdata_i,
  input  logic [31:0]  data_rdata_i,
  input  logic [31:0]  image_rdata_i,
  input  logic [31:0]  record_rdata_i,
  input  logic [31:0]  request_rdata_i,

  // Mailbox
  input  logic         request_i,
  input  logic         stop_i,
  input  logic [15:0]  request_length_i,
  output logic         respond_o,
  output logic [15:0]  response_length_o,

  // Target
  input  logic         target_idle_i,
  output run_request_t run_o,
  output logic         awake_o
);

  ///////////
  // Sleep //
  ///////////

  logic       clk_core, busy, wake, irq_q, received, sending;
  logic [7:0] events, wake_on_q;

  assign events = (request_i     ? EventRequest[7:0]  : '0) |
                  (stop_i        ? EventStop[7:0]     : '0) |
                  (target_idle_i ? EventIdle[7:0]     : '0) |
                  (received      ? EventReceived[7:0] : '0) |
                  (!sending      ? EventSent[7:0]     : '0);
  assign wake   = |(events & wake_on_q);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) awake_o <= 1'b1;
    else         awake_o <= busy || wake || irq_q;
  end

  ibexlab_clock_gate u_gate (.clk_i, .en_i(awake_o), .clk_o(clk_core));

  /////////////////////
  // Core and memory //
  /////////////////////

  logic        fetch_req;
  logic [3:0]  device, device_q;
  logic [31:0] fetch_addr, fetch_rdata, rdata, memory_rdata, register_rdata_q;

  assign device = bus_o.addr[27:24];

  ibexlab_core #(.HartId(32'd1)) u_core (
    .clk_i          (clk_core),
    .rst_ni,
    .fetch_req_o    (fetch_req),
    .fetch_addr_o   (fetch_addr),
    .fetch_err_i    (1'b0),
    .fetch_rdata_i  (fetch_rdata),
    .data_o         (bus_o),
    .data_err_i     (1'b0),
    .data_rdata_i   (rdata),
    .vector_access_o(),
    .vector_split_o (),
    .irq_i          (irq_q),
    .busy_o         (busy),
    .pc_o           (),
    .rf_we_o        (),
    .rf_waddr_o     (),
    .rf_wdata_o     ()
  );

  ibexlab_firmware_rom u_firmware (
    .clk_i  (clk_core),
    .req_i  (fetch_req),
    .addr_i (fetch_addr),
    .rdata_o(fetch_rdata)
  );

  ibexlab_ram #(.Bytes(ChipControllerBytes)) u_memory (
    .clk_i      (clk_core),
    .bus_i      (route(bus_o, device == ControllerMemory[27:24])),
    .rdata_o    (memory_rdata),
    .read_req_i (1'b0),
    .read_addr_i('0),
    .read_data_o()
  );

  always_comb begin
    case (device_q)
      ControllerMemory[27:24]:  rdata = memory_rdata;
      ControllerCode[27:24]:    rdata = code_rdata_i;
      ControllerData[27:24]:    rdata = data_rdata_i;
      ControllerImage[27:24]:   rdata = image_rdata_i;
      ControllerRequest[27:24]: rdata = request_rdata_i;
      ControllerRecord[27:24]:  rdata = record_rdata_i;
      default:                  rdata = register_rdata_q;
    endcase
  end

  ///////////////
  // Registers //
  ///////////////

  logic        read, write;
  logic [7:0]  offset, received_data;
  logic [31:0] crc;

  assign read   = bus_o.req && !bus_o.we && device == ControllerRegisters[27:24];
  assign write  = bus_o.req && bus_o.we && device == ControllerRegisters[27:24];
  assign offset = bus_o.addr[7:0];

  ibexlab_uart #(.InitialDivisor(UartDivisor)) u_uart (
    .clk_i,
    .rst_ni,
    .rx_i           (uart_rx_i),
    .tx_o           (uart_tx_o),
    .set_divisor_i  (write && offset == RegisterUartDivisor[7:0]),
    .divisor_i      (bus_o.wdata[15:0]),
    .send_i         (write && offset == RegisterUartData[7:0]),
    .send_data_i    (bus_o.wdata[7:0]),
    .sending_o      (sending),
    .received_o     (received),
    .received_data_o(received_data),
    .take_i         (read && offset == RegisterUartData[7:0])
  );

  ibexlab_crc u_crc (
    .clk_i       (clk_core),
    .set_i       (write && offset == RegisterCrc[7:0]),
    .feed_i      (write && offset == RegisterCrcData[7:0]),
    .whole_word_i(&bus_o.be),
    .data_i      (bus_o.wdata),
    .state_o     (crc)
  );

  always_ff @(posedge clk_core or negedge rst_ni) begin
    if (!rst_ni) begin
      irq_q             <= 1'b0;
      wake_on_q         <= '0;
      run_o             <= '0;
      respond_o         <= 1'b0;
      response_length_o <= '0;
    end else begin
      irq_q         <= wake;
      run_o.restore <= 1'b0;
      run_o.start   <= 1'b0;
      run_o.halt    <= 1'b0;
      respond_o     <= 1'b0;
      if (write) begin
        case (offset)
          RegisterWakeOn[7:0]:    wake_on_q          <= bus_o.wdata[7:0];
          RegisterSeedLow[7:0]:   run_o.seed[31:0]   <= bus_o.wdata;
          RegisterSeedHigh[7:0]:  run_o.seed[63:32]  <= bus_o.wdata;
          RegisterLimitLow[7:0]:  run_o.limit[31:0]  <= bus_o.wdata;
          RegisterLimitHigh[7:0]: run_o.limit[63:32] <= bus_o.wdata;
          RegisterOptions[7:0]: begin
            run_o.pin_window  <= bus_o.wdata[7:0];
            run_o.zero_random <= |(bus_o.wdata & OptionZeroRandom);
            run_o.high_stack  <= |(bus_o.wdata & OptionHighStack);
          end
          RegisterAction[7:0]: begin
            run_o.restore <= |(bus_o.wdata & ActionRestore);
            run_o.start   <= |(bus_o.wdata & ActionStart);
            run_o.halt    <= |(bus_o.wdata & ActionHalt);
          end
          RegisterResponseLength[7:0]: begin
            respond_o         <= 1'b1;
            response_length_o <= bus_o.wdata[15:0];
          end
          default: ;
        endcase
      end
    end
  end

  always_ff @(posedge clk_core) begin
    if (bus_o.req) begin
      device_q <= device;
      if (device == ControllerIdentity[27:24]) begin
        register_rdata_q <= Identity[offset[5:2]];
      end else begin
        case (offset)
          RegisterEvents[7:0]:        register_rdata_q <= 32'(events);
          RegisterRequestLength[7:0]: register_rdata_q <= 32'(request_length_i);
          RegisterCrc[7:0]:           register_rdata_q <= crc;
          RegisterUartData[7:0]:      register_rdata_q <= 32'(received_data);
          default:                    register_rdata_q <= '0;
        endcase
      end
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  // Or the chip would differ between a clock gate and a wire.
  `IBEXLAB_ASSERT(SilentWhileAsleep_A, !awake_o |-> !(fetch_req || bus_o.req))

  `IBEXLAB_ASSERT(RestoreIsPulse_A, run_o.restore |=> !run_o.restore)
  `IBEXLAB_ASSERT(StartIsPulse_A, run_o.start |=> !run_o.start)
  `IBEXLAB_ASSERT(HaltIsPulse_A, run_o.halt |=> !run_o.halt)
  `IBEXLAB_ASSERT(RespondIsPulse_A, respond_o |=> !respond_o)

endmodule
