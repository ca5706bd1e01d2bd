// The Verilated chip with its clock, and an AXI4-Lite master on its host port.
#pragma once

#include <cstdint>
#include <memory>

#include "Vchip.h"
#include "observers.h"
#include "serial_line.h"
#include "verilated.h"
#include "waves.h"

class Chip {
  public:
    Chip() : model_(prepare(context_)), waves_(model_) {
        model_.axi_awvalid_i = model_.axi_wvalid_i = model_.axi_arvalid_i = 0;
        model_.axi_bready_i = model_.axi_rready_i = 1;
        model_.axi_wstrb_i = 0xf;
        model_.uart_rx_i = 1;
        model_.observe_i = 0;
        // The reset is asynchronous, so the model has to see it fall.
        for (const int level : {1, 0, 0, 0, 1}) {
            model_.rst_ni = level;
            tick();
        }
    }

    ~Chip() {
        // The model leaves the context that is current, which may be that of a chip now gone.
        Verilated::threadContextp(&context_);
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
        if (observer_) {
            show_observer();
        }
    }

    void observe(std::unique_ptr<Observer> observer) {
        observer_ = std::move(observer);
        model_.observe_i = observer_ != nullptr;
        was_running_ = false;
    }

    Observer &observer() {
        return *observer_;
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

    // Runs with the serial line attached, and returns whether there is more to do. With
    // `clocks_per_bit` zero, the line keeps to whatever rate the chip has.
    bool run_serial(uint64_t cycles, double clocks_per_bit) {
        constexpr int kSettleCycles = 64; // for the last bit to wake the controller
        for (int resting = 0; cycles; cycles--) {
            const double rate = clocks_per_bit ? clocks_per_bit : model_.uart_divisor_o;
            model_.uart_rx_i = serial_.step(model_.uart_tx_o, rate);
            tick();
            resting = model_.at_rest_o && serial_.quiet() ? resting + 1 : 0;
            if (resting == kSettleCycles) {
                return false;
            }
        }
        return true;
    }

    SerialLine &serial() {
        return serial_;
    }

    Waves &waves() {
        return waves_;
    }

  private:
    void show_observer() {
        const Wires wires = {model_.seen_operand_a_o,  model_.seen_operand_b_o,
                             model_.seen_result_o,     model_.seen_ibex_result_o,
                             model_.seen_load_bus_o,   model_.seen_store_bus_o,
                             model_.seen_instruction_o};
        if (model_.seen_counting_o) {
            const uint8_t bytes = __builtin_popcount(model_.seen_byte_enables_o);
            const uint8_t length = model_.seen_compressed_o ? 2 : 4;
            observer_->on_cycle({model_.seen_window_o, model_.seen_offset_o, model_.seen_pc_o,
                                 length, model_.seen_begins_o != 0, model_.seen_waiting_o != 0,
                                 model_.seen_accesses_o != 0, model_.seen_address_o,
                                 model_.seen_stores_o ? Transfer{0, bytes} : Transfer{bytes, 0},
                                 model_.seen_register_flips_o, wires ^ wires_before_,
                                 model_.seen_vector_flips_o, model_.seen_coprocessor_flips_o});
        }
        wires_before_ = wires;
        if (was_running_ && !model_.running_o) {
            observer_->on_run_end();
        }
        was_running_ = model_.running_o;
    }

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
    SerialLine serial_;
    std::unique_ptr<Observer> observer_;
    Wires wires_before_ = {};
    bool was_running_ = false;
};
