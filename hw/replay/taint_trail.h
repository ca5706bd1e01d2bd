// By which instructions a value has come from a secret, in bounded memory.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

namespace taint {

// One word. With fields, it would be written in parts and read whole, which stalls the host.
class Origin {
  public:
    static Origin of_input(uint16_t source) {
        return with_word(uint64_t{source} << 32);
    }

    Origin after(uint32_t step) const {
        const uint64_t deeper = uint64_t{depth() < UINT16_MAX} << 48;
        return with_word(((word_ >> 32 << 32) + deeper) | step);
    }

    // The number of the last one in the trail.
    uint32_t step() const {
        return static_cast<uint32_t>(word_);
    }

    // Which secret.
    uint16_t source() const {
        return static_cast<uint16_t>(word_ >> 32);
    }

    // How many steps there have been: 0 for a byte of the input itself.
    uint16_t depth() const {
        return static_cast<uint16_t>(word_ >> 48);
    }

  private:
    static Origin with_word(uint64_t word) {
        Origin origin;
        origin.word_ = word;
        return origin;
    }

    uint64_t word_ = 0;
};

// Every instruction with a secret result is a step, which names the step that gave its operand.
// Only the latest are kept.
class Trail {
  public:
    static constexpr uint32_t kGap = 0; // in a path, for the steps that are no longer known

    Origin extend(Origin from, uint32_t pc) {
        const uint32_t number = ++count_;
        steps_[number % kSteps] = {pc, from.depth() ? from.step() : number};
        return from.after(number);
    }

    // The addresses that led to `origin`, each once, from the last back to the first.
    std::vector<uint32_t> path_to(Origin origin) const {
        std::vector<uint32_t> path;
        std::unordered_set<uint32_t> seen;
        uint32_t number = origin.step();
        for (uint32_t walked = 0; walked < kLongestWalk && count_ - number < kSteps; walked++) {
            const Step &step = steps_[number % kSteps];
            if (seen.insert(step.pc).second) {
                path.push_back(step.pc);
            }
            if (step.before == number) {
                return path;
            }
            number = step.before;
        }
        path.push_back(kGap);
        return path;
    }

  private:
    static constexpr uint32_t kSteps = 1 << 19, kLongestWalk = 1 << 12;

    struct Step {
        uint32_t pc;
        uint32_t before; // the first of a path names itself
    };

    std::vector<Step> steps_ = std::vector<Step>(kSteps);
    uint32_t count_ = 0;
};

} // namespace taint
