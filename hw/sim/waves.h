// Waveform recording. It is compiled in only for the builds that are made for it.
#pragma once

#include <cstdint>

#include "Vchip.h"

#if VM_TRACE_FST
#include "verilated_fst_c.h"
using WaveFile = VerilatedFstC;
#elif VM_TRACE
#include "verilated_vcd_c.h"
using WaveFile = VerilatedVcdC;
#endif

#if VM_TRACE
class Waves {
  public:
    explicit Waves(Vchip &model) {
        model.trace(&file_, kAllLevels);
    }

    bool open(const char *path, uint64_t max_cycles) {
        samples_left_ = 2 * max_cycles;
        file_.open(path);
        return file_.isOpen();
    }

    void sample() {
        if (samples_left_) {
            samples_left_--;
            file_.dump(nanoseconds_);
            nanoseconds_ += kHalfPeriodNs;
        }
    }

    // Returns whether the file is complete, and not cut at its limit.
    bool close() {
        const bool complete = samples_left_ > 0;
        samples_left_ = 0;
        file_.close();
        return complete;
    }

  private:
    static constexpr int kAllLevels = 99;
    static constexpr uint64_t kHalfPeriodNs = 10;

    WaveFile file_;
    uint64_t samples_left_ = 0;
    uint64_t nanoseconds_ = 0;
};
#else
class Waves {
  public:
    explicit Waves(Vchip &) {}
    bool open(const char *, uint64_t) {
        return false;
    }
    void sample() {}
    bool close() {
        return true;
    }
};
#endif
