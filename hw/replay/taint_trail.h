// By which instructions a value has come from a secret, in bounded memory.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

namespace taint {

// Bit-fields, so that it is always moved as one word.
struct Origin {
    uint64_t step : 32;   // the number of the last one in the trail
    uint64_t depth : 16;  // how many there have been: 0 for a byte of the input itself
    uint64_t source : 16; // which secret
};

// Every instruction with a secret result is a step, which names the step that gave its operand.
// Only the latest are kept.
class Trail {
  public:
    static constexpr uint32_t kGap = 0; // in a path, for the steps that are no longer known

    Origin extend(Origin from, uint32_t pc) {
        steps_[++count_ % kSteps] = {pc, from.depth ? static_cast<uint32_t>(from.step) : count_};
        return {count_, static_cast<uint16_t>(from.depth + (from.depth < UINT16_MAX)), from.source};
    }

    // The addresses that led to `origin`, each once, from the last back to the first.
    std::vector<uint32_t> path_to(Origin origin) const {
        std::vector<uint32_t> path;
        std::unordered_set<uint32_t> seen;
        uint32_t number = origin.step;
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
