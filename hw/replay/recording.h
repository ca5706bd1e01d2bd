// A run in which one can go to any instruction, forwards or backwards.
//
// A run is deterministic, so nothing is recorded but a snapshot now and then. To go somewhere is
// to restore the last snapshot before it, and to run the rest.
#pragma once

#include <vector>

#include "target.h"

class Recording {
  public:
    // The target is at the start of its run.
    explicit Recording(Target &target);

    // Runs about so many cycles further than ever before, and comes back.
    void explore(uint64_t cycles);

    // Goes to the last instruction that begins in `cycle` or before, within what is explored.
    void seek(uint64_t cycle);

    // Executes one instruction, unless it is the last that is explored.
    void step();

    // A place in a run is the cycle in which the instruction there begins.
    uint64_t now() const {
        return target.state.run.counts.cycles;
    }

    uint64_t first() const {
        return snapshots_.front().run.counts.cycles;
    }

    Target &target;
    uint64_t last;                // that is explored
    std::optional<Ending> ending; // once `last` is the instruction that ends the run, or traps

  private:
    static constexpr size_t kMostSnapshots = 256;

    // A State, without what a run cannot change or has not used.
    struct Snapshot {
        uint32_t registers[kNoRegister + 1];
        uint32_t load_bus, data_word, pc;
        RunState run;
        std::vector<uint32_t> return_addresses, stack_pointers;
        std::vector<uint8_t> data;
    };

    Snapshot snapshot() const;
    void restore(const Snapshot &snapshot);
    void keep_snapshot();
    void reach(uint64_t cycle);
    void find_end();

    std::vector<Snapshot> snapshots_;
    uint64_t interval_ = 1 << 18; // cycles between two of them; doubled when there are too many
};
