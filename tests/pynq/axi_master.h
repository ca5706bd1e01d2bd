// An AXI4-Lite master that stalls at random, and checks every cycle of the slave's behaviour.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <optional>
#include <random>
#include <string>

#include "Vchip.h"

inline void require(bool holds, const char *complaint) {
    if (!holds) {
        std::printf("FAILED: %s\n", complaint);
        std::exit(1);
    }
}

class AxiMaster {
  public:
    // How many cycles the slave may take when the next move is its own.
    static constexpr int kBound = 2;

    // `fault` names a way in which to damage the slave at its pins, to show that this is noticed.
    AxiMaster(Vchip &chip, std::mt19937 &random, std::string fault)
        : chip_(chip), random_(random), fault_(fault) {}

    void write(uint16_t address, uint32_t data, uint8_t strobes = 0xf) {
        state_.addresses.push_back(address);
        state_.words.push_back({data, strobes});
        state_.open_writes++;
    }

    void read(uint16_t address, std::optional<uint32_t> expected = {}) {
        state_.read_addresses.push_back(address);
        state_.expected.push_back(expected);
    }

    uint32_t read_now(uint16_t address) {
        finish();
        read(address);
        finish();
        return last_read_;
    }

    void finish() {
        while (state_.open_writes || !state_.expected.empty()) {
            step();
        }
    }

    // Abandons whatever is under way. The next transfer may start at the first edge after it.
    void reset(int cycles) {
        state_ = {};
        chip_.axi_awvalid_i = chip_.axi_wvalid_i = chip_.axi_arvalid_i = 0;
        chip_.rst_ni = 1;
        chip_.eval();
        chip_.rst_ni = 0;
        while (cycles--) {
            tick();
            require(!chip_.axi_bvalid_o && !chip_.axi_rvalid_o, "a response during reset");
        }
        chip_.rst_ni = 1;
    }

    void step() {
        drive();
        chip_.eval();
        const Outputs outputs = sample();
        const bool aw = chip_.axi_awvalid_i && outputs.awready;
        const bool w = chip_.axi_wvalid_i && outputs.wready;
        const bool ar = chip_.axi_arvalid_i && outputs.arready;
        check_writes(outputs, aw, w);
        check_reads(outputs, ar);
        tick();
        retire(aw, chip_.axi_awvalid_i, state_.addresses);
        retire(w, chip_.axi_wvalid_i, state_.words);
        retire(ar, chip_.axi_arvalid_i, state_.read_addresses);
    }

    // Writes by which of address and data the slave took first.
    struct {
        long address_first, data_first, together;
    } orders = {};

  private:
    struct Word {
        uint32_t data;
        uint8_t strobes;
    };

    struct Outputs {
        bool awready, wready, bvalid, arready, rvalid;
        uint32_t bresp, rresp, rdata;
    };

    struct State {
        std::deque<uint16_t> addresses, read_addresses;
        std::deque<Word> words;
        std::deque<std::optional<uint32_t>> expected;
        int open_writes = 0;
        int addresses_taken = 0, words_taken = 0, reads_taken = 0; // and not yet answered
        int write_wait = 0, read_wait = 0;
        bool held_write = false;
        std::optional<uint32_t> held_read;
    };

    enum Channel { kAw, kW, kB, kAr, kR, kChannels };

    bool eager(Channel channel) {
        return random_() % 16 < eagerness_[channel];
    }

    void drive() {
        // Moods last a while, so that there are long stalls as well as stretches at full speed.
        if (random_() % 128 == 0) {
            for (unsigned &sixteenths : eagerness_) {
                sixteenths = 1 << random_() % 5;
            }
        }
        // While a channel is not valid, its other signals are noise.
        if (!chip_.axi_awvalid_i) {
            chip_.axi_awvalid_i = !state_.addresses.empty() && eager(kAw);
            chip_.axi_awaddr_i = chip_.axi_awvalid_i ? state_.addresses.front() : random_();
        }
        if (!chip_.axi_wvalid_i) {
            chip_.axi_wvalid_i = !state_.words.empty() && eager(kW);
            const Word noise = {uint32_t(random_()), uint8_t(random_() % 16)};
            const Word word = chip_.axi_wvalid_i ? state_.words.front() : noise;
            chip_.axi_wdata_i = word.data;
            chip_.axi_wstrb_i = fault_ == "ignores-strobes" ? 0xf : word.strobes;
        }
        if (!chip_.axi_arvalid_i) {
            chip_.axi_arvalid_i = !state_.read_addresses.empty() && eager(kAr);
            chip_.axi_araddr_i = chip_.axi_arvalid_i ? state_.read_addresses.front() : random_();
        }
        chip_.axi_bready_i = eager(kB);
        chip_.axi_rready_i = eager(kR);
    }

    Outputs sample() const {
        Outputs pins = {bool(chip_.axi_awready_o), bool(chip_.axi_wready_o),
                        bool(chip_.axi_bvalid_o),  bool(chip_.axi_arready_o),
                        bool(chip_.axi_rvalid_o),  chip_.axi_bresp_o,
                        chip_.axi_rresp_o,         chip_.axi_rdata_o};
        if (fault_ == "silent-while-running") {
            pins.rvalid &= !chip_.running_o;
        } else if (fault_ == "error-while-running") {
            pins.bresp |= chip_.running_o << 1;
        } else if (fault_ == "forgets-read-data") {
            pins.rdata ^= state_.held_read.has_value();
        }
        return pins;
    }

    void check_writes(const Outputs &pins, bool aw, bool w) {
        State &s = state_;
        const bool owed = s.addresses_taken && s.words_taken;
        require(owed || !pins.bvalid, "a write response without a write");
        require(!s.held_write || pins.bvalid, "a write response was withdrawn");
        require(!pins.bvalid || pins.bresp == 0, "a write was not answered OKAY");

        const bool offered =
            (chip_.axi_awvalid_i && !s.addresses_taken) || (chip_.axi_wvalid_i && !s.words_taken);
        s.write_wait = (owed || offered) && !(pins.bvalid || aw || w) ? s.write_wait + 1 : 0;
        require(s.write_wait <= kBound, "a write was kept waiting");

        const int lead = s.addresses_taken - s.words_taken;
        orders.together += aw && w && lead == 0;
        orders.address_first += w && lead > 0;
        orders.data_first += aw && lead < 0;

        const bool answered = pins.bvalid && chip_.axi_bready_i;
        s.addresses_taken += aw - answered;
        s.words_taken += w - answered;
        s.open_writes -= answered;
        s.held_write = pins.bvalid && !answered;
    }

    void check_reads(const Outputs &pins, bool ar) {
        State &s = state_;
        require(s.reads_taken || !pins.rvalid, "read data without a read");
        require(!s.held_read || (pins.rvalid && pins.rdata == s.held_read),
                "read data changed before it was taken");
        require(!pins.rvalid || pins.rresp == 0, "a read was not answered OKAY");

        const bool asked = s.reads_taken || chip_.axi_arvalid_i;
        s.read_wait = asked && !(pins.rvalid || ar) ? s.read_wait + 1 : 0;
        require(s.read_wait <= kBound, "a read was kept waiting");

        s.reads_taken += ar;
        s.held_read = pins.rvalid ? std::optional(pins.rdata) : std::nullopt;
        if (pins.rvalid && chip_.axi_rready_i) {
            require(s.expected.front().value_or(pins.rdata) == pins.rdata, "wrong data was read");
            last_read_ = pins.rdata;
            s.expected.pop_front();
            s.reads_taken--;
            s.held_read.reset();
        }
    }

    template <typename Queue> static void retire(bool taken, uint8_t &valid, Queue &queue) {
        if (taken) {
            valid = 0;
            queue.pop_front();
        }
    }

    void tick() {
        for (const int level : {1, 0}) {
            chip_.clk_i = level;
            chip_.eval();
        }
    }

    Vchip &chip_;
    std::mt19937 &random_;
    const std::string fault_;
    State state_;
    unsigned eagerness_[kChannels] = {16, 16, 16, 16, 16};
    uint32_t last_read_ = 0;
};
