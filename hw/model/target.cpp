#include "target.h"

#include <algorithm>

#include "core.h"

namespace {

constexpr uint64_t kResetCycles = 3; // until the first instruction begins

class ExactWatcher {
  public:
    static constexpr bool kExact = true, kSeesWires = true;

    ExactWatcher(State &state, Observer *observer) : state_(state), observer_(observer) {}

    void begin(const Instruction &instruction) {
        pc_ = instruction.pc;
        length_ = instruction.length;
        begins_ = !state_.run.asleep;
    }

    void see(const Tick &tick) {
        RunState &run = state_.run;
        if (run.ending) { // in the middle of this instruction
            return;
        }
        if (observer_ && run.timer.counts(tick.now)) {
            observer_->on_cycle({run.timer.count, run.timer.cycles_before(tick.now), pc_, length_,
                                 begins_, tick.kind == Tick::kWaiting, tick.kind == Tick::kAccess,
                                 tick.address, tick.transfer, tick.register_flips,
                                 tick.wires ^ state_.wires});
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
    uint8_t length_ = 0;
    bool begins_ = false;
};

} // namespace

void Target::start(const RunSettings &settings) {
    RunState &run = state.run = RunState();
    state.calls.depth = 0;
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

// Covers as many cycles as the quickest watcher that will do can, which may be none.
void Target::advance(uint64_t until) {
    const RunState &run = state.run;
    const uint64_t now = run.counts.cycles, offset = run.timer.cycles_before(now);
    const Span span =
        observer && run.timer.counts(now) ? observer->span_in(run.timer.count) : Span{};
    const uint64_t within_span =
        std::min(until, now + std::min(well_before(span.end - offset), kWatchedAtOnce));
    if (offset >= span.end) {
        run_blind(until);
    } else if (offset < span.first) { // a span's first sample needs the wires of the cycle before
        run_blind(std::min(until, now + well_before(span.first - offset)));
    } else if (run.asleep) {
        return;
    } else if (Probe *probe = observer->as_probe()) {
        run_probed(within_span, *probe);
    } else if (Profiler *profiler = observer->as_profiler()) {
        run_profiled(within_span, *profiler);
    } else if (!observer->reads_wires()) {
        run_traced(within_span);
    }
}

void Target::step() {
    Core<ExactWatcher>::step(state, code, extensions, {state, observer.get()});
}
