// The core inside a window, for a profile.
#include "core.h"
#include "target.h"

namespace {

struct ProfileWatcher {
    static constexpr bool kExact = false, kSeesWires = true;

    // The instruction may yet be left to another watcher, so it counts from its first cycle.
    void begin(const Instruction &instruction) {
        slot = &profiler->slot(window, instruction.pc);
        uncounted_length = instruction.length;
    }

    void see(const Tick &tick) {
        if (uncounted_length) {
            slot->begin(uncounted_length);
            uncounted_length = 0;
        }
        slot->count(tick.kind == Tick::kWaiting, tick.kind == Tick::kAccess, tick.transfer,
                    Profiler::flipped(tick.register_flips, tick.wires ^ before));
        before = tick.wires;
    }

    Profiler *profiler;
    uint32_t window;
    Wires before;
    Profiler::Slot *slot = nullptr;
    uint8_t uncounted_length = 0;
};

} // namespace

void Target::run_profiled(uint64_t until, Profiler &profiler) {
    const ProfileWatcher watcher = {&profiler, state.run.timer.count, state.wires};
    state.wires = Core<ProfileWatcher>::run(state, code, extensions, watcher, until).before;
}
