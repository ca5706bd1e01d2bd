// The core when nobody is looking.
#include "core.h"
#include "target.h"

namespace {

struct BlindWatcher {
    static constexpr bool kExact = false, kSeesWires = false;

    void begin(const Instruction &) {}
    void see(const Tick &) {}
};

} // namespace

void Target::run_blind(uint64_t until) {
    if (state.run.asleep) {
        state.run.counts.cycles = std::max(state.run.counts.cycles, until);
    } else {
        Core<BlindWatcher>::run(state, code, extensions, {}, until);
    }
}
