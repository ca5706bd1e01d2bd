// Ibex's control and status registers, as configured here: no PMP, triggers or event counters.
// No interrupt is wired to the target, and it has no debug module.
#pragma once

#include <cstdint>
#include <optional>

enum class Cause : uint32_t {
    kFetchFault = 1,
    kIllegalInstruction = 2,
    kBreakpoint = 3,
    kLoadFault = 5,
    kStoreFault = 7,
    kUserCall = 8,
    kMachineCall = 11,
};

// What the two counters count, up to the instruction that is being executed.
struct Counts {
    uint64_t cycles, instructions;
};

class Csrs {
  public:
    Csrs();

    // Nothing if the access is illegal.
    std::optional<uint32_t> read(uint32_t number, bool to_write, Counts now) const;
    void write(uint32_t number, uint32_t value, Counts now);

    // Whether setting bits in it makes Ibex empty its pipeline.
    static bool flushes(uint32_t number);

    // Each returns the address at which the core goes on.
    uint32_t enter_trap(Cause cause, uint32_t pc, uint32_t value);
    uint32_t leave_trap();

    bool in_user_mode() const {
        return user_mode_;
    }

    bool may_sleep() const;

  private:
    // Follows one of the Counts from a value of its own, and so costs nothing while it counts.
    struct Counter {
        uint64_t at(uint64_t count) const {
            return inhibited ? value : value + count - since;
        }

        void write_half(bool upper, uint32_t half, uint64_t count);
        void inhibit(bool stop, uint64_t count);

        uint64_t value = 0, since = 0;
        bool inhibited = false;
    };

    bool user_mode_ = false;
    uint32_t mstatus_, mtvec_;
    uint32_t mie_ = 0, mscratch_ = 0, mepc_ = 0, mcause_ = 0, mtval_ = 0, cpuctrlsts_ = 0;
    Counter mcycle_, minstret_;
};
