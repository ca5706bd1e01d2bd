#include "observers.h"

#include <algorithm>
#include <map>

namespace {

uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

uint64_t mix_place(uint64_t hash, const Cycle &cycle) {
    return mix(hash, uint64_t{cycle.window} << 32 | cycle.pc);
}

// Gives each run a hash of where the core was in every cycle, and names the loads and stores whose
// addresses differ between runs with equal hashes.
class Fingerprinter : public Observer {
  public:
    void on_cycle(const Cycle &cycle) override {
        path_ = mix_place(path_, cycle);
        if (cycle.accesses) { // and so it lies in code memory
            const size_t slot = (cycle.pc - PROACT_TARGET_CODE) / 2;
            if (slot >= index_by_slot_.size()) {
                index_by_slot_.resize(slot + 1, kNone);
            }
            if (index_by_slot_[slot] == kNone) {
                index_by_slot_[slot] = accesses_.size();
                accesses_.push_back({cycle.pc, false, 0});
            }
            uint64_t &hash = accesses_[index_by_slot_[slot]].hash;
            hash = mix(hash + 1, cycle.address);
        }
    }

    void on_run_end() override {
        std::vector<uint64_t> differing;
        if (const auto first = first_by_path_.find(path_); first != first_by_path_.end()) {
            // The same path meets the same accesses, in the same order.
            for (size_t i = 0; i < std::min(accesses_.size(), first->second.size()); i++) {
                if (Access &known = first->second[i];
                    !known.named && known.hash != accesses_[i].hash) {
                    differing.push_back(known.pc);
                    known.named = true;
                }
            }
        } else if (first_by_path_.size() < kMaxPaths) {
            first_by_path_[path_] = accesses_;
        }
        emit(path_, uint64_t{differing.size()});
        for (const uint64_t pc : differing) {
            emit(pc);
        }
        for (const Access &access : accesses_) {
            index_by_slot_[(access.pc - PROACT_TARGET_CODE) / 2] = kNone;
        }
        accesses_.clear();
        path_ = 0;
    }

  private:
    static constexpr size_t kMaxPaths = 256;
    static constexpr uint32_t kNone = UINT32_MAX;

    // One load or store, and a hash of all the addresses that it used.
    struct Access {
        uint32_t pc;
        bool named; // once is enough
        uint64_t hash;
    };

    uint64_t path_ = 0;
    std::vector<Access> accesses_;
    std::vector<uint32_t> index_by_slot_;
    std::map<uint64_t, std::vector<Access>> first_by_path_;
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

// The PC of each cycle.
class AddressRecorder : public SpanRecorder {
    using SpanRecorder::SpanRecorder;

    void note(const Cycle &cycle) override {
        std::memcpy(next_note(sizeof cycle.pc), &cycle.pc, sizeof cycle.pc);
        keep(sizeof cycle.pc);
    }
};

} // namespace

Profiler::Slot &Profiler::new_slot(std::vector<Slot> &slots, size_t index) {
    constexpr size_t kMaxSlots = 1 << 19;
    if (index >= kMaxSlots) {
        return ignored_; // a wild jump, which is about to trap
    }
    slots.resize(index + 1);
    return slots[index];
}

void Profiler::on_cycle(const Cycle &cycle) {
    Slot &counts = slot(cycle.window, cycle.pc);
    if (cycle.begins) {
        counts.begin(cycle.length);
    }
    const uint32_t in_units = cycle.vector_flips + cycle.coprocessor_flips;
    counts.count(cycle.waiting, cycle.accesses, cycle.transfer,
                 flipped(cycle.register_flips, cycle.flips) + in_units);
}

void Profiler::on_run_end() {
    for (uint64_t window = 0; window <= PROACT_CHIP_WINDOWS; window++) {
        for (uint64_t index = 0; index < windows_[window].size(); index++) {
            const Slot &counts = windows_[window][index];
            if (counts.busy || counts.waiting) {
                emit(window, PROACT_TARGET_CODE + 2 * index, counts);
            }
        }
        windows_[window].clear();
    }
}

std::unique_ptr<Observer> make_observer(uint32_t kind, const uint64_t *arguments) {
    switch (kind) {
    case PROACT_OBSERVATION_PROFILE:
        return std::make_unique<Profiler>();
    case PROACT_OBSERVATION_FINGERPRINT:
        return std::make_unique<Fingerprinter>();
    case PROACT_OBSERVATION_PATH:
        return std::make_unique<PathSampler>(arguments[0], arguments[1], arguments[2]);
    case PROACT_OBSERVATION_PROBE:
        return std::make_unique<Probe>(arguments[0], Span{arguments[1], arguments[2]},
                                       arguments[3] != 0);
    case PROACT_OBSERVATION_ADDRESSES:
        return std::make_unique<AddressRecorder>(arguments[0], Span{arguments[1], arguments[2]});
    default:
        return nullptr;
    }
}
