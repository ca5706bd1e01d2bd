// What watches the target, on the RTL and on the model. ibexlab/targets/observers.py reads the
// results.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "proact_map.h"
#include "wires.h"

// One cycle inside a window.
struct Cycle {
    uint32_t window; // counted from 0
    uint64_t offset; // the window's cycles before this one
    uint32_t pc;     // while the core waits for an instruction: that of the one before
    uint8_t length;  // of the instruction, in bytes
    bool begins;     // the instruction's first cycle
    bool waiting;    // for an instruction to be fetched
    bool accesses;   // a load or store is on the bus
    uint32_t address;
    Transfer transfer;
    uint32_t register_flips;
    Wires flips; // since the cycle before

    // How many bits flip in the units that only the RTL has.
    uint8_t vector_flips = 0;
    uint16_t coprocessor_flips = 0;
};

// Offsets in a window, from `first` up to `end`.
struct Span {
    uint64_t first, end;
};

class Probe;
class Profiler;

class Observer {
  public:
    virtual ~Observer() = default;
    virtual void on_cycle(const Cycle &cycle) = 0;
    virtual void on_run_end() = 0;

    // The cycles that it needs to be shown. The model is much quicker in the others.
    virtual Span span_in(uint32_t /*window*/) const {
        return {0, UINT64_MAX};
    }

    virtual bool reads_wires() const {
        return false;
    }

    // Itself, if the model may write its samples directly.
    virtual Probe *as_probe() {
        return nullptr;
    }

    // Itself, if the model may add to its counts directly.
    virtual Profiler *as_profiler() {
        return nullptr;
    }

    // What it has noted since the last call, which is made between runs. Valid until the next run.
    size_t take(const uint8_t **bytes) {
        *bytes = results_.data();
        const size_t size = used_;
        used_ = 0;
        return size;
    }

  protected:
    uint8_t *room(size_t bytes) {
        if (used_ + bytes > results_.size()) {
            results_.resize(used_ + used_ / 4 + bytes);
        }
        return results_.data() + used_;
    }

    template <typename... Values> void emit(Values... values) {
        ((std::memcpy(room(sizeof values), &values, sizeof values), used_ += sizeof values), ...);
    }

    std::vector<uint8_t> results_;
    size_t used_ = 0;
};

// Notes something about each cycle in a span of one window. A run's notes follow their size in
// bytes.
class SpanRecorder : public Observer {
  public:
    SpanRecorder(uint64_t window, Span span) : window_(window), span_(span) {}

    Span span_in(uint32_t window) const override {
        return window == window_ ? span_ : Span{0, 0};
    }

    void on_cycle(const Cycle &cycle) override {
        if (cycle.window == window_ && span_.first <= cycle.offset && cycle.offset < span_.end) {
            note(cycle);
        }
    }

    void on_run_end() override {
        const uint64_t size = noted_;
        std::memcpy(room(sizeof size), &size, sizeof size);
        used_ += sizeof size + size;
        noted_ = 0;
    }

    // How many more bytes of this run's notes have been written, at `next_note`.
    void keep(size_t bytes) {
        noted_ += bytes;
    }

  protected:
    virtual void note(const Cycle &cycle) = 0;

    uint8_t *next_note(size_t bytes) {
        const size_t start = sizeof(uint64_t) + noted_;
        return room(start + bytes) + start;
    }

  private:
    uint64_t window_;
    Span span_;
    size_t noted_ = 0;
};

// How many bits flip in each signal, in the order of ibexlab.traces.plan.SIGNALS. The last, a
// co-processor's, takes two bytes, and the others one. Campaigns of format 1 are extended
// `without_extensions`, since that is the result which their rows hold.
class Probe : public SpanRecorder {
  public:
    static constexpr size_t kCycleBytes = 8;

    Probe(uint64_t window, Span span, bool without_extensions)
        : SpanRecorder(window, span), without_extensions_(without_extensions) {}

    static void count(uint32_t register_flips, const Wires &flips, uint8_t *sample) {
        const auto ones = [](uint64_t bits) {
            return static_cast<uint8_t>(__builtin_popcountll(bits));
        };
        sample[0] = ones(register_flips);
        sample[1] = ones(flips.operand_a) + ones(flips.operand_b);
        sample[2] = ones(flips.result);
        sample[3] = ones(flips.load_bus);
        sample[4] = ones(flips.store_bus);
        sample[5] = ones(flips.instruction);
        sample[6] = sample[7] = 0;
    }

    bool reads_wires() const override {
        return true;
    }

    Probe *as_probe() override {
        return without_extensions_ ? nullptr : this;
    }

    uint8_t *room_for(size_t cycles) {
        return next_note(cycles * kCycleBytes);
    }

  private:
    void note(const Cycle &cycle) override {
        Wires flips = cycle.flips;
        if (without_extensions_) {
            flips.result = flips.ibex_result;
        }
        uint8_t *const sample = room_for(1);
        count(cycle.register_flips, flips, sample);
        sample[0] += cycle.vector_flips;
        sample[6] = cycle.coprocessor_flips & 0xff;
        sample[7] = cycle.coprocessor_flips >> 8;
        keep(kCycleBytes);
    }

    bool without_extensions_;
};

// Counts what each instruction does in each window. Its size is fixed by the program's.
class Profiler : public Observer {
  public:
    struct Slot {
        uint64_t executions, busy, waiting, accesses, fetched, loaded, stored, flips;

        void begin(uint8_t length) {
            executions++;
            fetched += length;
        }

        void count(bool waits, bool access, Transfer transfer, uint32_t flipped) {
            busy += !waits;
            waiting += waits;
            accesses += access;
            loaded += transfer.loaded;
            stored += transfer.stored;
            flips += flipped;
        }
    };

    // The sum of what Probe::count gives.
    static uint32_t flipped(uint32_t register_flips, const Wires &flips) {
        const auto ones = [](uint64_t high, uint32_t low) {
            return __builtin_popcountll(high << 32 | low);
        };
        return ones(flips.operand_a, flips.operand_b) + ones(flips.result, register_flips) +
               ones(flips.load_bus, flips.store_bus) + ones(0, flips.instruction);
    }

    // Valid until the next call.
    Slot &slot(uint32_t window, uint32_t pc) {
        auto &slots = windows_[std::min<uint32_t>(window, PROACT_CHIP_WINDOWS)];
        const size_t index = (pc - PROACT_TARGET_CODE) / 2;
        return __builtin_expect(index < slots.size(), true) ? slots[index] : new_slot(slots, index);
    }

    void on_cycle(const Cycle &cycle) override;
    void on_run_end() override;

    bool reads_wires() const override {
        return true;
    }

    Profiler *as_profiler() override {
        return this;
    }

  private:
    Slot &new_slot(std::vector<Slot> &slots, size_t index);

    std::vector<Slot> windows_[PROACT_CHIP_WINDOWS + 1]; // the last is for all later ones
    Slot ignored_ = {};
};

// One of memory_map.Observation, or none.
std::unique_ptr<Observer> make_observer(uint32_t kind, const uint64_t *arguments);
