// Finding the moments at which a run arrives at the address of a mark, and the mark's operands.
#pragma once

#include <map>
#include <vector>

#include "target.h"

// ibexlab/targets/arrivals.py has the same types.

struct Operand {
    uint32_t in_memory; // at the sum of register and offset; else the sum is the value
    uint32_t base, offset, bytes;
};

struct Mark {
    uint32_t address;
    Operand operands[2];
};

struct Arrival {
    // Values of `from`, which is otherwise the address of the jump or branch that has led here.
    static constexpr uint32_t kPassed = 0, kUnknown = 1;

    uint64_t cycle;
    uint64_t work; // instructions before it: see is_work in marks.cpp
    uint32_t mark; // its index
    uint32_t from;
    uint32_t unreadable; // whether an operand lies outside data memory; its value is the address
    uint32_t values[2];
};

// A run and its shadow have gone the same way if they have the same.
struct Path {
    uint64_t work, hash;
};

class MarkTracker {
  public:
    static constexpr uint64_t kAllWork = UINT64_MAX;

    // The marks are sorted by address.
    MarkTracker(Target &target, std::vector<Mark> marks);

    // Whether a jump passes a mark, or lands behind it, is the same in every run.
    void learn(uint32_t mark, uint32_t from, bool passed);

    // The target is at the start of a run, of which `most` arrivals are kept. It is followed until
    // more than `last_work` has been done; with kAllWork, until those are found.
    void start(size_t most, uint64_t last_work);

    // Returns whether that is done, or the run has ended.
    bool follow_for(uint64_t cycles);

    // An instruction is prepared before it changes anything, and committed once it is sure to run.
    void prepare(const Instruction &instruction);
    void commit(const Instruction &instruction, uint64_t cycle);
    void before(const Instruction &instruction, uint64_t cycle);

    std::vector<Arrival> arrivals;
    Path path = {}; // up to `last_work`, or else to just beyond the last arrival

  private:
    void read_operands(uint32_t pc);
    void arrive(uint32_t pc, uint64_t cycle);
    uint32_t origin(uint32_t pc) const;

    Target &target_;
    std::vector<Mark> marks_;
    std::vector<uint8_t> is_marked_; // for each halfword of code
    std::map<std::pair<uint32_t, uint32_t>, bool> passes_;
    size_t most_ = 0;
    uint64_t last_work_ = 0;

    uint64_t work_ = 0, hash_ = 0, end_of_path_ = 0;
    const Instruction *previous_ = nullptr;
    bool previous_returned_ = false;

    // Of the prepared instruction.
    bool at_mark_ = false, returns_ = false;
    std::vector<Arrival> prepared_;
};
