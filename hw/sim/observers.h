// What watches the target's observation port. ibexlab/targets/observers.py reads the results.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <unordered_map>
#include <vector>

#include "proact_map.h"

// The values on the core's main wires, or the bits in which two sets of them differ.
struct Wires {
    uint32_t operand_a, operand_b, result, ibex_result, load_bus, store_bus, instruction;

    Wires operator^(const Wires &other) const {
        return {operand_a ^ other.operand_a,    operand_b ^ other.operand_b,
                result ^ other.result,          ibex_result ^ other.ibex_result,
                load_bus ^ other.load_bus,      store_bus ^ other.store_bus,
                instruction ^ other.instruction};
    }
};

// One cycle inside a window.
struct Cycle {
    uint32_t window; // counted from 0
    uint32_t pc;     // while the core waits for an instruction: that of the one before
    bool begins;     // the instruction's first cycle
    bool waiting;    // for an instruction to be fetched
    bool accesses;   // a load or store is on the bus
    uint32_t address;
    uint32_t register_flips;
    Wires flips; // since the cycle before
};

class Observer {
  public:
    virtual ~Observer() = default;
    virtual void on_cycle(const Cycle &cycle) = 0;
    virtual void on_run_end() = 0;

    std::vector<uint8_t> results;

  protected:
    template <typename... Values> void emit(Values... values) {
        (append(values), ...);
    }

    static uint64_t mix(uint64_t hash, uint64_t value) {
        hash = (hash ^ value) * 0x9e3779b97f4a7c15;
        return hash ^ hash >> 29;
    }

    static uint64_t mix_place(uint64_t hash, const Cycle &cycle) {
        return mix(hash, uint64_t{cycle.window} << 32 | cycle.pc);
    }

  private:
    template <typename Value> void append(Value value) {
        results.resize(results.size() + sizeof value);
        std::memcpy(&results[results.size() - sizeof value], &value, sizeof value);
    }
};

// Counts the cycles of each instruction in each window. Its size is fixed by the program's.
class Profiler : public Observer {
  public:
    void on_cycle(const Cycle &cycle) override {
        auto &slots = windows_[std::min<uint32_t>(cycle.window, PROACT_CHIP_WINDOWS)];
        const size_t index = (cycle.pc - PROACT_TARGET_CODE) / 2;
        if (index >= kMaxSlots) {
            return; // a wild jump, which is about to trap
        }
        if (index >= slots.size()) {
            slots.resize(index + 1);
        }
        Slot &slot = slots[index];
        slot.executions += cycle.begins;
        slot.busy += !cycle.waiting;
        slot.waiting += cycle.waiting;
        slot.accesses += cycle.accesses;
    }

    void on_run_end() override {
        for (uint64_t window = 0; window <= PROACT_CHIP_WINDOWS; window++) {
            for (uint64_t index = 0; index < windows_[window].size(); index++) {
                const Slot &slot = windows_[window][index];
                if (slot.busy || slot.waiting) {
                    emit(window, PROACT_TARGET_CODE + 2 * index, slot);
                }
            }
            windows_[window].clear();
        }
    }

  private:
    static constexpr size_t kMaxSlots = 1 << 19;

    struct Slot {
        uint64_t executions, busy, waiting, accesses;
    };

    std::vector<Slot> windows_[PROACT_CHIP_WINDOWS + 1]; // the last is for all later ones
};

// Gives each run a hash of where the core was in every cycle, and names the loads and stores whose
// addresses differ between runs with equal hashes.
class Fingerprinter : public Observer {
  public:
    void on_cycle(const Cycle &cycle) override {
        path_ = mix_place(path_, cycle);
        if (cycle.accesses) {
            uint64_t &hash = addresses_[cycle.pc];
            hash = mix(hash + 1, cycle.address);
        }
    }

    void on_run_end() override {
        std::vector<uint64_t> differing;
        if (const auto first = first_by_path_.find(path_); first != first_by_path_.end()) {
            for (auto known = first->second.begin(); known != first->second.end();) {
                if (addresses_[known->first] == known->second) {
                    ++known;
                } else {
                    differing.push_back(known->first);
                    known = first->second.erase(known); // once is enough
                }
            }
        } else if (first_by_path_.size() < kMaxPaths) {
            first_by_path_[path_] = addresses_;
        }
        emit(path_, uint64_t{differing.size()});
        for (const uint64_t pc : differing) {
            emit(pc);
        }
        path_ = 0;
        addresses_.clear();
    }

  private:
    static constexpr size_t kMaxPaths = 256;
    using HashByPc = std::unordered_map<uint32_t, uint64_t>;

    uint64_t path_ = 0;
    HashByPc addresses_;
    std::map<uint64_t, HashByPc> first_by_path_;
};

// Notes the PC, and a hash of all before it, at `count` cycles: `first`, and every `stride` after.
// A coarse pass and a fine one find where two runs part, however long they are.
class PathSampler : public Observer {
  public:
    PathSampler(uint64_t first, uint64_t stride, uint64_t count)
        : next_(first), stride_(stride), left_(count) {}

    void on_cycle(const Cycle &cycle) override {
        path_ = mix_place(path_, cycle);
        if (cycles_++ == next_ && left_) {
            emit(path_, cycle.pc, cycle.window);
            next_ += stride_;
            left_--;
        }
    }

    void on_run_end() override {}

  private:
    uint64_t next_, stride_, left_;
    uint64_t cycles_ = 0, path_ = 0;
};

// Notes something about each cycle from `first` up to `end` of one window. A run's notes follow
// their size in bytes.
class SpanRecorder : public Observer {
  public:
    SpanRecorder(uint64_t window, uint64_t first, uint64_t end)
        : window_(window), first_(first), end_(end) {}

    void on_cycle(const Cycle &cycle) override {
        if (cycle.window == window_) {
            if (first_ <= cycles_ && cycles_ < end_) {
                note(cycle);
            }
            cycles_++;
        }
    }

    void on_run_end() override {
        emit(uint64_t{notes_.size()});
        results.insert(results.end(), notes_.begin(), notes_.end());
        notes_.clear();
        cycles_ = 0;
    }

  protected:
    virtual void note(const Cycle &cycle) = 0;

    std::vector<uint8_t> notes_;

  private:
    uint64_t window_, first_, end_;
    uint64_t cycles_ = 0;
};

// How many bits flip in each signal, in the order of ibexlab.traces.plan.SIGNALS. Campaigns of
// format 1 are extended `without_extensions`, since that is the result which their rows hold.
class Probe : public SpanRecorder {
  public:
    Probe(uint64_t window, uint64_t first, uint64_t end, bool without_extensions)
        : SpanRecorder(window, first, end), without_extensions_(without_extensions) {}

  private:
    bool without_extensions_;

    void note(const Cycle &cycle) override {
        const Wires &flips = cycle.flips;
        const uint64_t operands = uint64_t{flips.operand_a} << 32 | flips.operand_b;
        const uint32_t result = without_extensions_ ? flips.ibex_result : flips.result;
        for (const uint64_t bits :
             std::initializer_list<uint64_t>{cycle.register_flips, operands, result, flips.load_bus,
                                             flips.store_bus, flips.instruction}) {
            notes_.push_back(static_cast<uint8_t>(__builtin_popcountll(bits)));
        }
    }
};

// The PC of each cycle.
class AddressRecorder : public SpanRecorder {
    using SpanRecorder::SpanRecorder;

    void note(const Cycle &cycle) override {
        for (int shift = 0; shift < 32; shift += 8) {
            notes_.push_back(static_cast<uint8_t>(cycle.pc >> shift));
        }
    }
};
