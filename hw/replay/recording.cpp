#include "recording.h"

#include "follow.h"

namespace {

// Enough for the run-time's trap handler, which must not be taken for a part of the program.
constexpr uint64_t kHandlerCycles = 64;

bool in_handler(uint32_t pc) {
    return pc >= PROACT_TARGET_CODE && pc < PROACT_TARGET_ENTRY;
}

} // namespace

Recording::Recording(Target &running) : target(running), last(now()), snapshots_{snapshot()} {}

void Recording::explore(uint64_t cycles) {
    const uint64_t place = now(), until = last + kHandlerCycles + cycles;
    const RunState &run = target.state.run;
    restore(snapshots_.back());
    while (!run.ending && now() < until) {
        const uint64_t due = snapshots_.back().run.counts.cycles + interval_;
        skip(target, std::min(until, due));
        if (!run.ending && now() >= due) {
            keep_snapshot();
        }
    }
    if (run.ending) {
        find_end();
    } else {
        seek(last = now() - kHandlerCycles);
        last = now();
    }
    seek(place);
}

void Recording::find_end() {
    ending = target.state.run.ending;
    seek(last = ending->elapsed);
    while (ending->kind == PROACT_ENDING_TRAP && in_handler(target.state.run.next->pc) &&
           now() > first()) {
        seek(now() - 1);
    }
    last = now();
}

void Recording::seek(uint64_t cycle) {
    cycle = std::clamp(cycle, first(), std::max(first(), last));
    // Only executing an instruction shows where it ends, so this goes one too far, and back.
    reach(std::max(first(), well_before(cycle)));
    uint64_t place = now();
    while (!target.state.run.ending && now() <= cycle) {
        place = now();
        skip(target, place + 1);
    }
    reach(place);
}

void Recording::step() {
    skip(target, std::min(now() + 1, last));
}

// Goes to the first instruction that begins in `cycle` or later.
void Recording::reach(uint64_t cycle) {
    const Snapshot &nearest =
        *std::find_if(snapshots_.rbegin(), snapshots_.rend(),
                      [cycle](const Snapshot &one) { return one.run.counts.cycles <= cycle; });
    if (target.state.run.ending || now() > cycle || now() < nearest.run.counts.cycles) {
        restore(nearest);
    }
    skip(target, cycle);
}

void Recording::keep_snapshot() {
    if (snapshots_.size() == kMostSnapshots) {
        for (size_t index = 1; index < kMostSnapshots / 2; index++) {
            snapshots_[index] = std::move(snapshots_[2 * index]);
        }
        snapshots_.resize(kMostSnapshots / 2);
        interval_ *= 2;
    }
    snapshots_.push_back(snapshot());
}

Recording::Snapshot Recording::snapshot() const {
    const State &state = target.state;
    const uint32_t *const calls = state.calls.return_addresses;
    const uint32_t *const frames = state.calls.stack_pointers;
    Snapshot taken = {{},
                      state.load_bus,
                      state.data_word,
                      state.run.next->pc,
                      state.run,
                      {calls, calls + state.calls.depth},
                      {frames, frames + state.calls.depth},
                      {state.data.live, state.data.live + state.data.bytes}};
    std::copy(std::begin(state.registers), std::end(state.registers), taken.registers);
    return taken;
}

void Recording::restore(const Snapshot &snapshot) {
    State &state = target.state;
    std::copy(std::begin(snapshot.registers), std::end(snapshot.registers), state.registers);
    state.load_bus = snapshot.load_bus;
    state.data_word = snapshot.data_word;
    state.run = snapshot.run;
    state.run.next = target.code.at(snapshot.pc); // an address outside the code has no entry
    state.calls.depth = static_cast<uint32_t>(snapshot.return_addresses.size());
    std::copy(snapshot.return_addresses.begin(), snapshot.return_addresses.end(),
              state.calls.return_addresses);
    std::copy(snapshot.stack_pointers.begin(), snapshot.stack_pointers.end(),
              state.calls.stack_pointers);
    std::copy(snapshot.data.begin(), snapshot.data.end(), state.data.live);
}
