// The core is written once, and tells a watcher about each cycle. It is compiled once for each
// watcher, and what that does not look at is never computed. A watcher has:
//
//   begin(instruction)  called before an instruction's first cycle
//   see(tick)           called for each cycle
//   kSeesWires          whether it reads a tick's wires
//   kExact              whether it can end a run and follow the timer
//
// A watcher that is not exact is much quicker. With one, the core stops short of each instruction
// that could end the run or open or close a window, and the exact watcher takes that one.
#pragma once

#include "wires.h"

// One cycle, as the core describes it.
struct Tick {
    enum Kind { kBusy, kAccess, kWaiting };

    uint64_t now;
    Kind kind;
    uint32_t pc; // of what the decode stage holds, which may be an instruction that is skipped
    uint32_t address;
    Transfer transfer;
    uint32_t register_flips;
    Wires wires;
};
