// What watches the target, on the RTL and on the model. ibexlab/targets/observers.py reads the
// results.
#pragma once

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
    bool begins;     // the instruction's first cycle
    bool waiting;    // for an instruction to be fetched
    bool accesses;   // a load or store is on the bus
    uint32_t address;
    uint32_t register_flips;
    Wires flips; // since the cycle before
};

// Offsets in a window, from `first` up to `end`.
struct Span {
    uint64_t first, end;
};

class Probe;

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

// How many bits flip in each signal, in the order of ibexlab.traces.plan.SIGNALS. Campaigns of
// format 1 are extended `without_extensions`, since that is the result which their rows hold.
class Probe : public SpanRecorder {
  public:
    static constexpr size_t kSignals = 6;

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
    }

    bool reads_wires() const override {
        return true;
    }

    Probe *as_probe() override {
        return without_extensions_ ? nullptr : this;
    }

    uint8_t *room_for(size_t cycles) {
        return next_note(cycles * kSignals);
    }

  private:
    void note(const Cycle &cycle) override {
        Wires flips = cycle.flips;
        if (without_extensions_) {
            flips.result = flips.ibex_result;
        }
        count(cycle.register_flips, flips, room_for(1));
        keep(kSignals);
    }

    bool without_extensions_;
};

// One of memory_map.Observation, or none.
std::unique_ptr<Observer> make_observer(uint32_t kind, const uint64_t *arguments);
