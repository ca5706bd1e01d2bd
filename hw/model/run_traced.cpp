// The core inside a window, for an observer that asks where it is but not what its wires carry.
#include "core.h"
#include "target.h"

namespace {

struct TraceWatcher {
    static constexpr bool kExact = false, kSeesWires = false;

    void begin(const Instruction &instruction) {
        cycle->pc = instruction.pc;
        cycle->begins = true;
    }

    void see(const Tick &tick) {
        cycle->waiting = tick.kind == Tick::kWaiting;
        cycle->accesses = tick.kind == Tick::kAccess;
        if (cycle->accesses) {
            cycle->address = tick.address;
        }
        observer->on_cycle(*cycle);
        cycle->begins = false;
        cycle->offset++;
    }

    Observer *observer;
    Cycle *cycle;
};

} // namespace

void Target::run_traced(uint64_t until) {
    Cycle cycle = {};
    cycle.window = state.run.timer.count;
    cycle.offset = state.run.timer.cycles_before(state.run.counts.cycles);
    Core<TraceWatcher>::run(state, code, extensions, {observer.get(), &cycle}, until);
}
