`include "ibexlab_assert.svh"

// The target's data memory, and an image of what it holds at the start of a run.
//
// A write to either marks its page. `restore_i` copies the marked pages from the image, so each
// run starts from the same bytes whatever the last one did, and pays only for what it touched.
// Neither bus may be used while `busy_o` is high, nor both in one cycle.
module ibexlab_data_memory import ibexlab_pkg::*, ibexlab_map_pkg::*; #(
  parameter int unsigned Bytes = 65536
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  bus_t        live_i,
  output logic [31:0] live_rdata_o,

  input  bus_t        image_i,
  output logic [31:0] image_rdata_o,

  input  logic        restore_i,
  output logic        busy_o
);

  localparam int unsigned AddrBits = $clog2(Bytes);
  localparam int unsigned PageBits = $clog2(ChipPageBytes);

  typedef logic [AddrBits-1:PageBits] page_t;

  // No reset: an upload writes the whole image, which marks every page.
  logic dirty_q[Bytes / ChipPageBytes];

  logic                scanning_q;
  page_t               page_q;  // between scans: the lowest marked page, where the next starts
  logic [PageBits-1:2] word_q;
  logic                copy_q;  // the image's read data is due in live memory
  logic [AddrBits-1:2] copy_addr_q;

  logic  mark;
  page_t marked_page;
  assign mark        = (live_i.req && live_i.we) || (image_i.req && image_i.we);
  assign marked_page = scanning_q  ? page_q :
                       image_i.req ? image_i.addr[AddrBits-1:PageBits] :
                                     live_i.addr[AddrBits-1:PageBits];

  logic fetch, page_done;
  assign fetch     = scanning_q && dirty_q[page_q];
  assign page_done = scanning_q && (!dirty_q[page_q] || &word_q);
  assign busy_o    = scanning_q || copy_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      scanning_q  <= 1'b0;
      page_q      <= '0;
      word_q      <= '0;
      copy_q      <= 1'b0;
      copy_addr_q <= '0;
    end else if (busy_o) begin
      copy_q      <= fetch;
      copy_addr_q <= {page_q, word_q};
      if (fetch) word_q <= word_q + 1'b1;
      if (page_done) begin
        if (&page_q) scanning_q <= 1'b0;
        else         page_q     <= page_q + 1'b1;
      end
    end else begin
      scanning_q <= restore_i;
      if (mark && marked_page < page_q) page_q <= marked_page;
    end
  end

  always_ff @(posedge clk_i) begin
    if (mark || page_done) dirty_q[marked_page] <= !scanning_q;
  end

  bus_t image_bus, live_bus;

  always_comb begin
    image_bus = image_i;
    live_bus  = live_i;
    if (fetch) begin
      image_bus = '{req: 1'b1, addr: 32'({page_q, word_q, 2'b00}), default: '0};
    end
    if (copy_q) begin
      live_bus = '{addr: 32'({copy_addr_q, 2'b00}), wdata: image_rdata_o, default: '1};
    end
  end

  ibexlab_ram #(.Bytes(Bytes)) u_image (
    .clk_i,
    .bus_i      (image_bus),
    .rdata_o    (image_rdata_o),
    .read_req_i (1'b0),
    .read_addr_i('0),
    .read_data_o()
  );

  ibexlab_ram #(.Bytes(Bytes)) u_live (
    .clk_i,
    .bus_i      (live_bus),
    .rdata_o    (live_rdata_o),
    .read_req_i (1'b0),
    .read_addr_i('0),
    .read_data_o()
  );

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(NoAccessWhileBusy_A, busy_o |-> !(live_i.req || image_i.req || restore_i))
  `IBEXLAB_ASSERT(OneBusAtATime_A, !(live_i.req && image_i.req))
  `IBEXLAB_ASSERT(WholePagesAreCopied_A, !scanning_q |-> word_q == '0)

endmodule
