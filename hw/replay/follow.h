// Runs the model, and shows each instruction to an analysis before it is executed:
//
//   void before(const Instruction &instruction, uint64_t cycle);
//
// The registers then hold its operands. A store has already changed memory.
#pragma once

#include <algorithm>

#include "core.h"
#include "target.h"

// The core announces an instruction that it may yet leave to the exact watcher, so only its first
// cycle proves that it runs.
template <typename Analysis> struct Follower {
    static constexpr bool kExact = false, kSeesWires = false;

    void begin(const Instruction &instruction) {
        announced = &instruction;
    }

    void see(const Tick &tick) {
        if (announced) {
            analysis->before(*announced, tick.now);
            announced = nullptr;
        }
    }

    Analysis *analysis;
    const Instruction *announced = nullptr;
};

// Executes the instructions that begin before the cycle `until`, with `quickly` where it can.
template <typename Quickly, typename Analysis>
void execute(Target &target, uint64_t until, Analysis &analysis, Quickly quickly) {
    RunState &run = target.state.run;
    while (!run.ending && run.counts.cycles < until) {
        const uint64_t safe = std::min(until, well_before(run.settings.limit));
        if (run.asleep) {
            target.run_blind(safe);
        } else {
            quickly(safe);
        }
        if (run.next->action == Action::kContinue) {
            run.next = run.next->target;
        }
        if (run.counts.cycles < until) {
            if (!run.asleep) {
                analysis.before(*run.next, run.counts.cycles);
            }
            target.step();
        }
    }
}

template <typename Analysis> void follow(Target &target, uint64_t until, Analysis &analysis) {
    execute(target, until, analysis, [&](uint64_t safe) {
        Core<Follower<Analysis>>::run(target.state, target.code, target.extensions, {&analysis},
                                      safe);
    });
}

inline void skip(Target &target, uint64_t until) {
    struct {
        void before(const Instruction &, uint64_t) {}
    } nobody;
    execute(target, until, nobody, [&](uint64_t safe) { target.run_blind(safe); });
}

// What an analysis may ask about an instruction.

// The number of its halfword in code memory.
constexpr uint32_t place_of(uint32_t pc) {
    return (pc - PROACT_TARGET_CODE) / 2;
}

constexpr bool is_load(Action action) {
    return action >= Action::kLb && action <= Action::kLw;
}

constexpr bool is_store(Action action) {
    return action >= Action::kSb && action <= Action::kSw;
}

constexpr bool is_branch(Action action) {
    return action >= Action::kBeq && action <= Action::kBgeu;
}

// Of a load or store.
constexpr uint32_t access_bytes(const Instruction &instruction) {
    return 1 << bits(instruction.word, 13, 12);
}

// The field `rd` of some instructions is a part of their immediate.
constexpr uint8_t destination_of(const Instruction &instruction) {
    const bool has_none = is_store(instruction.action) || is_branch(instruction.action) ||
                          (instruction.action == Action::kSystem && //
                           instruction.system != System::kCsr);
    return has_none ? kNoRegister : instruction.rd;
}
