// The target as the controller sees it: two memories, and runs that end with a record.
#pragma once

#include <memory>

#include "code.h"
#include "observers.h"
#include "state.h"

class Target {
  public:
    Target(uint32_t code_bytes, uint32_t data_bytes) : code(code_bytes, extensions) {
        state.data.bytes = data_bytes;
    }

    void start(const RunSettings &settings);

    // Goes on for about so many cycles, and returns whether the run has ended.
    bool run_for(uint64_t cycles);

    void halt();

    // The quickest way on, which stops short of all that needs the exact watcher; and one
    // instruction with that.
    void run_blind(uint64_t until);
    void step();

    Extensions extensions;
    Code code;
    State state;
    std::unique_ptr<Observer> observer;

  private:
    static constexpr uint64_t kWatchedAtOnce = 1 << 12; // cycles

    void advance(uint64_t until);
    void end();

    // Each compiles the core anew, and has a file of its own so that they build side by side.
    void run_traced(uint64_t until);
    void run_probed(uint64_t until, Probe &probe);
    void run_profiled(uint64_t until, Profiler &profiler);
};
