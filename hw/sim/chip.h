// The Verilated chip with its clock, and an AXI4-Lite master on its host port.
#pragma once

#include <cstdint>

#include "Vchip.h"
#include "verilated.h"
#include "waves.h"

class Chip {
  public:
    Chip() : model_(prepare(context_)), waves_(model_) {
        model_.axi_awvalid_i = model_.axi_wvalid_i = model_.axi_arvalid_i = 0;
        model_.axi_bready_i = model_.axi_rready_i = 1;
        model_.axi_wstrb_i = 0xf;
        // The reset is asynchronous, so the model has to see it fall.
        for (const int level : {1, 0, 0, 0, 1}) {
            model_.rst_ni = level;
            tick();
        }
    }

    ~Chip() {
        waves_.close();
        model_.final();
    }

    void tick() {
        model_.clk_i = 0;
        model_.eval();
        waves_.sample();
        model_.clk_i = 1;
        model_.eval();
        waves_.sample();
    }

    // The port's outputs come from flip-flops, so what they show before a tick holds at its edge.
    void write(uint16_t address, uint32_t word) {
        model_.axi_awaddr_i = address;
        model_.axi_wdata_i = word;
        model_.axi_awvalid_i = model_.axi_wvalid_i = 1;
        for (bool answered = false; !answered;) {
            const bool address_taken = model_.axi_awready_o, data_taken = model_.axi_wready_o;
            answered = model_.axi_bvalid_o;
            tick();
            model_.axi_awvalid_i &= !address_taken;
            model_.axi_wvalid_i &= !data_taken;
        }
    }

    uint32_t read(uint16_t address) {
        model_.axi_araddr_i = address;
        model_.axi_arvalid_i = 1;
        while (!model_.axi_rvalid_o) {
            const bool taken = model_.axi_arready_o;
            tick();
            model_.axi_arvalid_i &= !taken;
        }
        const uint32_t word = model_.axi_rdata_o;
        tick();
        return word;
    }

    // Runs until the mailbox is no longer busy, but for at most `cycles`.
    void run_while_busy(uint64_t cycles) {
        for (; cycles && model_.busy_o; cycles--) {
            tick();
        }
    }

    Waves &waves() {
        return waves_;
    }

  private:
    // Memories and flip-flops start as noise, as on a chip that was just switched on.
    static VerilatedContext *prepare(VerilatedContext &context) {
        Verilated::threadContextp(&context);
        context.threads(1);
        context.randReset(2);
        context.randSeed(1);
        context.traceEverOn(VM_TRACE);
        return &context;
    }

    VerilatedContext context_;
    Vchip model_;
    Waves waves_;
};
