// The calls that have not yet returned. The chip keeps no such list: it is here to show a call
// stack, and to catch a function that does not restore what the calling convention says it must.
#pragma once

#include <algorithm>
#include <cstdint>

class Calls {
  public:
    static constexpr uint32_t kDeepest = 16384; // the largest stack, in the smallest frames
    static constexpr uint32_t kMostBreaches = 1024;

    struct Breach {
        uint32_t return_address;
        uint32_t pc;        // of the instruction that returned
        uint32_t registers; // a bit for each that has another value than at the call
    };

    // The convention is for calls through ra. Assembly may call through any register.
    void enter(uint32_t return_address, bool through_ra, const uint32_t *registers) {
        if (depth < kDeepestChecked) {
            is_bound_[depth] = through_ra;
            std::copy_n(registers, kLastPreserved + 1, at_call_[depth]);
        }
        if (depth < kDeepest) {
            stack_pointers[depth] = registers[kSp];
            return_addresses[depth++] = return_address;
        }
    }

    // Any jump to where the last call came from is its return.
    void jump(uint32_t pc, uint32_t target, bool through_ra, const uint32_t *registers) {
        if (depth && return_addresses[depth - 1] == target) {
            if (--depth < kDeepestChecked && is_bound_[depth]) {
                check(pc, registers);
            }
        } else if (through_ra) {
            unwind_to(target, registers[kSp]);
        }
    }

    uint32_t depth = 0;
    uint32_t return_addresses[kDeepest];
    uint32_t stack_pointers[kDeepest]; // at the call

    uint32_t breach_count = 0; // of all runs since it was last cleared
    Breach breaches[kMostBreaches];

  private:
    static constexpr uint32_t kDeepestChecked = 64;
    static constexpr uint32_t kPreserved = 0x0ffc031c; // sp, gp, tp, and s0 to s11
    static constexpr uint32_t kSp = 2, kLastPreserved = 27;

    __attribute__((noinline)) void check(uint32_t pc, const uint32_t *registers) {
        uint32_t changed = 0;
#pragma GCC unroll 32
        for (uint32_t number = 0; number <= kLastPreserved; number++) {
            if (kPreserved >> number & 1) {
                changed |= uint32_t{registers[number] != at_call_[depth][number]} << number;
            }
        }
        if (changed) {
            note({return_addresses[depth], pc, changed});
        }
    }

    void note(const Breach &breach) {
        for (Breach *known = breaches; known != breaches + breach_count; known++) {
            if (known->return_address == breach.return_address && known->pc == breach.pc) {
                known->registers |= breach.registers;
                return;
            }
        }
        if (breach_count < kMostBreaches) {
            breaches[breach_count++] = breach;
        }
    }

    // Past several calls at once, as assembly and longjmp may do.
    __attribute__((noinline)) void unwind_to(uint32_t target, uint32_t sp) {
        for (uint32_t level = depth; level--;) {
            if (return_addresses[level] == target) {
                depth = level;
                return;
            }
        }
        if (depth && stack_pointers[depth - 1] < sp) { // the frames themselves are gone
            while (depth && stack_pointers[depth - 1] <= sp) {
                depth--;
            }
        }
    }

    bool is_bound_[kDeepestChecked];
    uint32_t at_call_[kDeepestChecked][kLastPreserved + 1];
};
