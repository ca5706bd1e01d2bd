// The core inside a probe's span.
#include "core.h"
#include "target.h"

namespace {

struct ProbeWatcher {
    static constexpr bool kExact = false, kSeesWires = true;

    void begin(const Instruction &) {}

    void see(const Tick &tick) {
        Probe::count(tick.register_flips, tick.wires ^ before, samples);
        samples += Probe::kCycleBytes;
        before = tick.wires;
    }

    Wires before;
    uint8_t *samples;
};

} // namespace

void Target::run_probed(uint64_t until, Probe &probe) {
    uint8_t *const room = probe.room_for(kWatchedAtOnce + kLongestInstruction);
    const ProbeWatcher after =
        Core<ProbeWatcher>::run(state, code, extensions, {state.wires, room}, until);
    state.wires = after.before;
    probe.keep(after.samples - room);
}
