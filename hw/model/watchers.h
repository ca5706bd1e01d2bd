// The core is written once, and tells a watcher about each cycle. It is compiled once for each of
// these three, and what a watcher does not look at is never computed.
//
// Only the exact one can end a run or change what is watched. So the other two hand over to it
// for each instruction that might: stores to ports, traps, and the last cycles before the limit.
#pragma once

#include "observers.h"
#include "state.h"

// One cycle, as the core describes it.
struct Tick {
    enum Kind { kBusy, kAccess, kWaiting };

    uint64_t now;
    Kind kind;
    uint32_t pc; // of what the decode stage holds, which may be an instruction that is skipped
    uint32_t address;
    uint32_t register_flips;
    Wires wires;
};

struct BlindWatcher {
    static constexpr bool kExact = false, kSeesWires = false;

    void begin(const Instruction &) {}
    void see(const Tick &) {}
};

// For cycles that all lie in a probe's span.
struct ProbeWatcher {
    static constexpr bool kExact = false, kSeesWires = true;

    void begin(const Instruction &) {}

    void see(const Tick &tick) {
        Probe::count(tick.register_flips, tick.wires ^ before, samples);
        samples += Probe::kSignals;
        before = tick.wires;
    }

    Wires before;
    uint8_t *samples;
};

class ExactWatcher {
  public:
    static constexpr bool kExact = true, kSeesWires = true;

    ExactWatcher(State &state, Observer *observer) : state_(state), observer_(observer) {}

    void begin(const Instruction &instruction) {
        pc_ = instruction.pc;
        begins_ = !state_.run.asleep;
    }

    void see(const Tick &tick) {
        RunState &run = state_.run;
        if (run.ending) { // in the middle of this instruction
            return;
        }
        if (observer_ && run.timer.counts(tick.now)) {
            observer_->on_cycle({run.timer.count, run.timer.cycles_before(tick.now), pc_, begins_,
                                 tick.kind == Tick::kWaiting, tick.kind == Tick::kAccess,
                                 tick.address, tick.register_flips, tick.wires ^ state_.wires});
        }
        state_.wires = tick.wires;
        begins_ = false;
        if (run.asked || tick.now == run.settings.limit) {
            const uint32_t kind = run.asked.value_or(PROACT_ENDING_LIMIT);
            run.ending = {kind, tick.wires.store_bus, tick.pc, tick.now};
        }
    }

  private:
    State &state_;
    Observer *observer_;
    uint32_t pc_ = 0;
    bool begins_ = false;
};
