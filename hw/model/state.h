// All that a program can change. It is plain data: a copy of it is a snapshot.
#pragma once

#include "calls.h"
#include "csrs.h"
#include "data_memory.h"
#include "instruction.h"
#include "instruments.h"
#include "wires.h"

struct RunSettings {
    uint64_t seed, limit;
    uint32_t options; // memory_map.Option
};

// What the sequencer notes in a run's last cycle.
struct Ending {
    uint32_t kind; // memory_map.Ending
    uint32_t value, pc;
    uint64_t elapsed;
};

// What a reset sets.
struct RunState {
    Instruction *next = nullptr;
    Counts counts = {};
    uint32_t open_bytes = 0;       // of data memory: none while the stack has overflowed
    uint32_t last_product = 0;     // or quotient: the register that multiplier and divider share
    bool asleep = false;           // for good, since no interrupt can come
    uint64_t landed_at = 0;        // the cycle in which the last jump's target began
    std::optional<uint32_t> asked; // the ending that a store in this cycle asks for
    std::optional<Ending> ending;

    RunSettings settings = {};
    Csrs csrs;
    Timer timer;
    Monitor monitor;
    RandomSource random;
};

struct State {
    // As on the chip, these have no reset, and keep their values from run to run.
    uint32_t registers[kNoRegister + 1] = {};
    uint32_t load_bus = 0;
    uint32_t data_word = 0; // the last that was read from data memory
    Wires wires = {};       // in the last cycle that was watched

    RunState run;
    Calls calls;
    DataMemory data;
};
