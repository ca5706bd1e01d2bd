// The C interface of the tracker, which ibexlab/targets/taint.py loads.
#include "chip.h"
#include "taint.h"

using taint::Tracker;

struct TaintState {
    uint64_t cycle;
    uint32_t pc, windows, held_in_window;
    uint32_t has_ended, ending, value;
    taint::Word registers[32];
};

EXPORT Tracker *taint_create(Chip *chip) {
    return new Tracker(chip->target);
}

EXPORT void taint_destroy(Tracker *tracker) {
    delete tracker;
}

// The chip has accepted a request with a run. `spans` has the secrets, and then the releases.
EXPORT void taint_start(Tracker *tracker, Chip *chip, const taint::Span *spans, size_t secrets,
                        size_t releases) {
    chip->controller.serve_for(0);
    tracker->start({spans, spans + secrets}, {spans + secrets, spans + secrets + releases});
}

EXPORT bool taint_follow_for(Tracker *tracker, uint64_t cycles) {
    return tracker->follow_for(cycles);
}

EXPORT void taint_stop(Chip *chip) {
    chip->controller.stop();
}

EXPORT void taint_state(Tracker *tracker, Chip *chip, TaintState *state) {
    const RunState &run = chip->target.state.run;
    const Ending ending = run.ending.value_or(Ending{});
    const uint32_t windows = run.timer.count + run.timer.is_open(run.counts.cycles);
    *state = {run.counts.cycles,      run.next->pc, windows,      tracker->held_in_window,
              run.ending.has_value(), ending.kind,  ending.value, {}};
    for (uint8_t number = 0; number < 32; number++) {
        state->registers[number] = tracker->word_in(number);
    }
}

// The bytes of one of the tracker's lists.
EXPORT size_t taint_list(Tracker *tracker, uint32_t which, const void **start) {
    const auto bytes_of = [start](const auto &list) {
        *start = list.data();
        return list.size() * sizeof list[0];
    };
    switch (which) {
    case 0:
        return bytes_of(tracker->sites);
    case 1:
        return bytes_of(tracker->addresses);
    case 2:
        return bytes_of(tracker->coverage);
    default:
        return bytes_of(tracker->was_read);
    }
}
