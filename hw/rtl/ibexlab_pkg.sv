// Types shared across the chip. Addresses and codes come from the generated ibexlab_map_pkg.
package ibexlab_pkg;

  localparam logic [4:0] StackPointer = 5'd2;

  // One access. Everything on the chip takes it at once and answers in the next cycle, so there
  // is no handshake. Read data travels beside the struct.
  typedef struct packed {
    logic        req;
    logic        we;
    logic [3:0]  be;
    logic [31:0] addr;
    logic [31:0] wdata;
  } bus_t;

  // What the controller asks of the target. The first three are one-cycle pulses.
  typedef struct packed {
    logic        restore;
    logic        start;
    logic        halt;
    logic [63:0] seed;
    logic [63:0] limit;
    logic        zero_random;
    logic        high_stack;  // the stack lies above the buffers, and must stay there
    logic [7:0]  pin_window;  // counted from 1; 0 means all
  } run_request_t;

  typedef logic [15:0][31:0] identity_t;

  // The same access, passed on only if `selected`.
  function automatic bus_t route(bus_t bus, logic selected);
    bus_t mask;
    mask = '{req: selected, default: '1};
    return bus & mask;
  endfunction

endpackage
