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

    Extensions extensions;
    Code code;
    State state;
    std::unique_ptr<Observer> observer;

  private:
    void advance(uint64_t until);
    void run_blind(uint64_t until);
    void run_probed(uint64_t until, Probe &probe);
    void step();
    void end();
};
