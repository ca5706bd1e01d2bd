// What surrounds the core in hw/rtl: the timer, the monitor and the random source.
#pragma once

#include <cstdint>

#include "bits.h"
#include "proact_map.h"

// Works from the cycles in which triggers fire, and so costs nothing in between.
class Timer {
  public:
    // Neither cycle of a trigger's store counts, also for a redundant one.
    void trigger_on(uint64_t now) {
        if (open_) {
            earlier_ = cycles_before(now);
        } else {
            open_ = true;
            opens_at_ = now + 2;
            earlier_ = 0;
        }
        counts_from_ = now + 2;
    }

    void trigger_off(uint64_t now, uint32_t pc) {
        if (!is_open(now)) {
            return;
        }
        const uint64_t cycles = cycles_before(now);
        if (count < PROACT_CHIP_WINDOWS) {
            windows[count] = cycles;
        }
        if (cycles <= PROACT_CHIP_SHORT_WINDOW && !short_window_pc) {
            short_window_pc = pc;
        }
        closed_sum_ += cycles;
        count += count != UINT32_MAX;
        open_ = false;
    }

    bool is_open(uint64_t now) const {
        return open_ && now >= opens_at_;
    }

    bool counts(uint64_t now) const {
        return open_ && now >= counts_from_;
    }

    // Those of the open window.
    uint64_t cycles_before(uint64_t now) const {
        return open_ ? earlier_ + (now > counts_from_ ? now - counts_from_ : 0) : 0;
    }

    uint64_t sum_before(uint64_t now) const {
        return closed_sum_ + cycles_before(now);
    }

    uint32_t count = 0; // of closed windows
    uint32_t short_window_pc = 0;
    uint64_t windows[PROACT_CHIP_WINDOWS] = {};

  private:
    bool open_ = false;
    uint64_t opens_at_ = 0, counts_from_ = 0;
    uint64_t earlier_ = 0; // cycles of the open window before counts_from_
    uint64_t closed_sum_ = 0;
};

struct Monitor {
    void note_split_access(uint32_t pc) {
        if (!misaligned) {
            misaligned_pc = pc;
        }
        misaligned += misaligned != UINT32_MAX;
    }

    // Assembly may borrow sp for other values: only those inside data memory count.
    void note_stack_pointer(uint32_t sp, uint32_t data_bytes) {
        if (sp < lowest_sp && sp - PROACT_TARGET_DATA < data_bytes) {
            lowest_sp = sp;
        }
    }

    uint32_t misaligned = 0, misaligned_pc = 0;
    uint32_t lowest_sp = UINT32_MAX;
};

// sfc32, as in ibexlab_random.sv.
class RandomSource {
  public:
    explicit RandomSource(uint64_t seed = 0)
        : b_(static_cast<uint32_t>(seed)), c_(static_cast<uint32_t>(seed >> 32)) {
        constexpr int kStartCycles = 12; // the sequencer's, in which the seed is mixed
        for (int step = 0; step < kStartCycles; step++) {
            next();
        }
    }

    uint32_t next() {
        const uint32_t word = a_ + b_ + counter_++;
        a_ = b_ ^ b_ >> 9;
        b_ = c_ + (c_ << 3);
        c_ = rotated_left(c_, 21) + word;
        return word;
    }

  private:
    uint32_t a_ = 0, b_, c_, counter_ = 1;
};
