#include "target.h"

#include <algorithm>

#include "core.h"

namespace {

constexpr uint64_t kResetCycles = 3; // until the first instruction begins
constexpr uint64_t kProbedAtOnce = 1 << 12;

// The last cycle in which an instruction may begin, if it must be over before `cycle`.
uint64_t well_before(uint64_t cycle) {
    return cycle - std::min(cycle, kLongestInstruction + 1);
}

} // namespace

void Target::start(const RunSettings &settings) {
    RunState &run = state.run = RunState();
    run.settings = settings;
    run.next = code.at(PROACT_TARGET_ENTRY);
    run.counts.cycles = kResetCycles;
    run.open_bytes = state.data.bytes;
    run.random = RandomSource(settings.seed);
    if (settings.limit < kResetCycles) {
        run.ending = {PROACT_ENDING_LIMIT, 0, PROACT_TARGET_ENTRY, settings.limit};
    }
}

bool Target::run_for(uint64_t cycles) {
    const uint64_t until = state.run.counts.cycles + cycles;
    while (!state.run.ending && state.run.counts.cycles < until) {
        advance(std::min(until, well_before(state.run.settings.limit)));
        step();
    }
    if (state.run.ending) {
        end();
    }
    return state.run.ending.has_value();
}

void Target::halt() {
    RunState &run = state.run;
    if (!run.ending) {
        run.ending = {PROACT_ENDING_HALTED, 0, run.next->pc, run.counts.cycles};
    }
    end();
}

void Target::end() {
    if (observer) {
        observer->on_run_end();
    }
}

// Covers as many cycles as a quick watcher can, which may be none.
void Target::advance(uint64_t until) {
    const RunState &run = state.run;
    const uint64_t now = run.counts.cycles;
    if (!observer || !run.timer.counts(now)) {
        return run_blind(until);
    }
    const Span span = observer->span_in(run.timer.count);
    const uint64_t offset = run.timer.cycles_before(now);
    if (offset >= span.end) {
        run_blind(until);
    } else if (offset < span.first) { // a span's first sample needs the wires of the cycle before
        run_blind(std::min(until, now + well_before(span.first - offset)));
    } else if (Probe *probe = observer->as_probe(); probe && !run.asleep) {
        run_probed(std::min(until, now + std::min(well_before(span.end - offset), kProbedAtOnce)),
                   *probe);
    }
}

// Flattened, so that the whole interpreter is one loop with its variables in registers.
__attribute__((flatten, noinline)) void Target::run_blind(uint64_t until) {
    if (state.run.asleep) {
        state.run.counts.cycles = std::max(state.run.counts.cycles, until);
    } else {
        Core(state, code, extensions, BlindWatcher{}).run(until);
    }
}

__attribute__((flatten, noinline)) void Target::run_probed(uint64_t until, Probe &probe) {
    uint8_t *const room = probe.room_for(kProbedAtOnce + kLongestInstruction);
    Core core(state, code, extensions, ProbeWatcher{state.wires, room});
    core.run(until);
    state.wires = core.watcher.before;
    probe.keep(core.watcher.samples - room);
}

void Target::step() {
    Core(state, code, extensions, ExactWatcher(state, observer.get()))
        .run(state.run.counts.cycles + 1);
}
