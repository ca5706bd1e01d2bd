// Assertions of the contracts between the chip's modules, and of those that the firmware and the
// host must keep. They hold whatever program the target runs.
//
// Only a simulator that is built with IBEXLAB_ASSERTIONS has them. For every other tool, the macros
// are empty.
`ifndef IBEXLAB_ASSERT_SVH
`define IBEXLAB_ASSERT_SVH

`ifdef IBEXLAB_ASSERTIONS

// See hw/lint/assertions.cpp. Unlike $error, it leaves the simulator's process alive.
import "DPI-C" function void ibexlab_assertion_failed(string path);

// A property that holds at each rising edge of clk_i, from the chip's first reset on.
`define IBEXLAB_ASSERT(name_, property_, disabled_ = 1'b0) \
  name_: assert property (@(posedge clk_i) disable iff (!ibexlab_soc.checking || (disabled_)) \
                          property_) \
    else ibexlab_assertion_failed($sformatf("%m"));

// For a module without a clock.
`define IBEXLAB_ASSERT_COMB(name_, when_, condition_) \
  always_comb begin \
    if (when_) name_: assert (condition_) else ibexlab_assertion_failed($sformatf("%m")); \
  end

`else

`define IBEXLAB_ASSERT(name_, property_, disabled_ = 1'b0)
`define IBEXLAB_ASSERT_COMB(name_, when_, condition_)

`endif

`endif
