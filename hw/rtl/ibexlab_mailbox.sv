`include "ibexlab_assert.svh"

// What the host sees behind the AXI port: the identity block, and a request and a response buffer.
//
// The host fills the request buffer and writes its length, which makes the mailbox busy until the
// controller has filled the response buffer. An access that makes no sense does nothing but set a
// status bit. Host and controller have a port each, so neither can hold up the other.
module ibexlab_mailbox import ibexlab_pkg::*, ibexlab_map_pkg::*; #(
  parameter identity_t Identity = '0
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  // Host
  input  bus_t        write_i,
  input  logic        read_i,
  input  logic [15:0] read_addr_i,
  output logic [31:0] read_data_o,

  // Controller
  input  bus_t        controller_i,
  output logic [31:0] request_rdata_o,
  output logic        busy_o,
  output logic        stop_o,
  output logic [15:0] request_length_o,
  input  logic        respond_i,
  input  logic [15:0] response_length_i
);

  localparam int unsigned PacketBits = $clog2(ChipPacketBytes);

  logic        bad_access_q, from_response_q;
  logic [31:0] register_rdata_q, response_rdata;

  logic to_request, from_response, from_identity, from_register;
  assign to_request    = write_i.addr[15:PacketBits] == HostRequest[15:PacketBits] && !busy_o;
  assign from_response = read_addr_i[15:PacketBits] == HostResponse[15:PacketBits];
  assign from_identity = read_addr_i[15:6] == HostIdentity[15:6];
  assign from_register = read_addr_i[15:4] == HostStatus[15:4];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      busy_o           <= 1'b0;
      stop_o           <= 1'b0;
      bad_access_q     <= 1'b0;
      request_length_o <= '0;
    end else begin
      if (write_i.req) begin
        if (write_i.addr == HostRequestLength && !busy_o) begin
          busy_o           <= 1'b1;
          bad_access_q     <= 1'b0;
          request_length_o <= write_i.wdata[15:0];
        end else if (write_i.addr == HostStop) begin
          stop_o <= busy_o;
        end else if (!to_request) begin
          bad_access_q <= 1'b1;
        end
      end
      if (read_i && !(from_response || from_identity || from_register)) bad_access_q <= 1'b1;
      if (respond_i) begin
        busy_o <= 1'b0;
        stop_o <= 1'b0;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (read_i) begin
      from_response_q <= from_response;
      case (read_addr_i)
        HostStatus[15:0]: begin
          register_rdata_q <= (busy_o ? StatusBusy : '0) | (bad_access_q ? StatusBadAccess : '0);
        end
        HostRequestLength[15:0]:  register_rdata_q <= 32'(request_length_o);
        HostResponseLength[15:0]: register_rdata_q <= 32'(response_length_i);
        default: register_rdata_q <= from_identity ? Identity[read_addr_i[5:2]] : '0;
      endcase
    end
  end

  assign read_data_o = from_response_q ? response_rdata : register_rdata_q;

  logic [3:0] device;
  assign device = controller_i.addr[27:24];

  ibexlab_ram #(.Bytes(ChipPacketBytes)) u_request (
    .clk_i,
    .bus_i      (route(write_i, to_request)),
    .rdata_o    (),
    .read_req_i (controller_i.req && device == ControllerRequest[27:24]),
    .read_addr_i(controller_i.addr),
    .read_data_o(request_rdata_o)
  );

  ibexlab_ram #(.Bytes(ChipPacketBytes)) u_response (
    .clk_i,
    .bus_i      (route(controller_i, device == ControllerResponse[27:24])),
    .rdata_o    (),
    .read_req_i (read_i && from_response),
    .read_addr_i(32'(read_addr_i)),
    .read_data_o(response_rdata)
  );

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(BusyUntilAnswered_A, busy_o && !respond_i |=> busy_o && $stable(request_length_o))
  `IBEXLAB_ASSERT(AnswerOnlyToRequest_A, respond_i |-> busy_o)
  `IBEXLAB_ASSERT(ResponseFits_A, respond_i |-> 32'(response_length_i) <= ChipPacketBytes)
  `IBEXLAB_ASSERT(StopEndsWithRequest_A, stop_o |-> busy_o)

endmodule
