// Finding the instructions of a run that are at an address, touch memory or write a register.
#pragma once

#include <vector>

#include "target.h"

// ibexlab/targets/replay.py has the same types.

struct Sought {
    enum Kind : uint32_t { kExecution, kWrite, kRead, kAccess, kRegister };

    Kind kind;
    uint32_t first, count; // addresses, or the number of a register
};

struct Hit {
    uint64_t cycle;
    uint32_t sought; // its index
    uint32_t pc;
    uint32_t address; // the first that is both sought and accessed
    uint32_t registers[32];
};

class Search {
  public:
    explicit Search(Target &target) : target_(target), places_(target.code.bytes() / 2) {}

    // The hits among the instructions that begin from now until `until`: the first so many, or the
    // last.
    const std::vector<Hit> &run(uint64_t until, std::vector<Sought> sought, size_t most, bool last);

    void before(const Instruction &instruction, uint64_t cycle);

  private:
    void prepare_filters();
    void examine(const Instruction &instruction, uint64_t cycle);
    void note(const Hit &hit);

    Target &target_;
    std::vector<Sought> sought_;
    std::vector<Hit> hits_;
    size_t most_ = 0;
    bool last_ = false;

    // These rule out most instructions at a glance.
    std::vector<uint8_t> places_;
    uint64_t written_ = 0;
    bool watches_memory_ = false;
};
