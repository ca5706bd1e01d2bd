// The C interface of a replay, which ibexlab/targets/replay.py loads beside the model's own.
#include "chip.h"
#include "recording.h"
#include "search.h"

struct Replay {
    Recording recording;
    Search search;
};

// The state before an instruction.
struct Moment {
    uint64_t cycle;
    uint64_t counted;       // cycles in windows so far
    uint64_t window_cycles; // of the open one
    uint32_t window;        // the open one or the next, from 0
    uint32_t counting;
    uint32_t pc;
    uint32_t registers[32];
};

struct Extent {
    uint64_t first, last;
    uint32_t complete, ending, value;
};

// The chip has accepted a request with a run. This serves it up to the run's first instruction.
EXPORT Replay *replay_create(Chip *chip) {
    chip->controller.serve_for(0);
    return new Replay{Recording(chip->target), Search(chip->target)};
}

EXPORT void replay_destroy(Replay *replay) {
    delete replay;
}

EXPORT void replay_explore(Replay *replay, uint64_t cycles) {
    replay->recording.explore(cycles);
}

EXPORT void replay_extent(Replay *replay, Extent *extent) {
    const Recording &recording = replay->recording;
    const Ending ending = recording.ending.value_or(Ending{});
    *extent = {recording.first(), recording.last, recording.ending.has_value(), ending.kind,
               ending.value};
}

EXPORT void replay_seek(Replay *replay, uint64_t cycle) {
    replay->recording.seek(cycle);
}

EXPORT void replay_step(Replay *replay) {
    replay->recording.step();
}

EXPORT void replay_moment(Replay *replay, Moment *moment) {
    const State &state = replay->recording.target.state;
    const Timer &timer = state.run.timer;
    const uint64_t now = state.run.counts.cycles;
    *moment = {now,         timer.sum_before(now), timer.cycles_before(now),
               timer.count, timer.counts(now),     state.run.next->pc,
               {}};
    std::copy_n(state.registers, 32, moment->registers);
}

EXPORT size_t replay_calls(Replay *replay, const uint32_t **return_addresses) {
    const Calls &calls = replay->recording.target.state.calls;
    *return_addresses = calls.return_addresses;
    return sizeof(uint32_t) * calls.depth;
}

// The bytes from `address` to the end of the memory that holds it.
EXPORT size_t replay_memory(Replay *replay, uint32_t address, const uint8_t **bytes) {
    const Target &target = replay->recording.target;
    if (const uint32_t offset = address - PROACT_TARGET_CODE; offset < target.code.bytes()) {
        *bytes = reinterpret_cast<const uint8_t *>(target.code.words()) + offset;
        return target.code.bytes() - offset;
    }
    if (const uint32_t offset = address - PROACT_TARGET_DATA; offset < target.state.data.bytes) {
        *bytes = target.state.data.live + offset;
        return target.state.data.bytes - offset;
    }
    return 0;
}

// Leaves the replay at the first instruction that begins in `until` or later.
EXPORT size_t replay_search(Replay *replay, uint64_t until, const Sought *sought, size_t count,
                            size_t most, bool last, const Hit **hits) {
    Recording &recording = replay->recording;
    const std::vector<Hit> &found =
        replay->search.run(std::min(until, recording.last), {sought, sought + count}, most, last);
    *hits = found.data();
    return sizeof(Hit) * found.size();
}
