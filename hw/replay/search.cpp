#include "search.h"

#include "follow.h"

namespace {

bool meets(const Sought &one, const Instruction &instruction, uint64_t address) {
    const bool overlaps = address < uint64_t{one.first} + one.count &&
                          one.first < address + access_bytes(instruction);
    switch (one.kind) {
    case Sought::kExecution:
        return instruction.pc == one.first;
    case Sought::kRegister:
        return destination_of(instruction) == one.first;
    default:
        return overlaps && ((is_store(instruction.action) && one.kind != Sought::kRead) ||
                            (is_load(instruction.action) && one.kind != Sought::kWrite));
    }
}

} // namespace

const std::vector<Hit> &Search::run(uint64_t until, std::vector<Sought> sought, size_t most,
                                    bool last) {
    sought_ = std::move(sought);
    most_ = most;
    last_ = last;
    hits_.clear();
    prepare_filters();
    follow(target_, until, *this);
    return hits_;
}

void Search::prepare_filters() {
    std::fill(places_.begin(), places_.end(), false);
    written_ = 0;
    watches_memory_ = false;
    for (const Sought &one : sought_) {
        if (one.kind == Sought::kRegister) {
            written_ |= uint64_t{1} << one.first % 32;
        } else if (one.kind != Sought::kExecution) {
            watches_memory_ = true;
        } else if (place_of(one.first) < places_.size()) {
            places_[place_of(one.first)] = true;
        }
    }
}

void Search::before(const Instruction &instruction, uint64_t cycle) {
    const Action action = instruction.action;
    const uint32_t place = place_of(instruction.pc);
    if ((place < places_.size() && places_[place]) ||
        (watches_memory_ && (is_load(action) || is_store(action))) ||
        written_ >> instruction.rd & 1) {
        examine(instruction, cycle);
    }
}

__attribute__((noinline)) void Search::examine(const Instruction &instruction, uint64_t cycle) {
    const uint32_t address = target_.state.registers[instruction.rs1] + instruction.immediate;
    for (uint32_t index = 0; index < sought_.size(); index++) {
        if (const Sought &one = sought_[index]; meets(one, instruction, address)) {
            note({cycle, index, instruction.pc, std::max(address, one.first), {}});
        }
    }
}

void Search::note(const Hit &hit) {
    if (last_ && hits_.size() == most_) {
        hits_.erase(hits_.begin());
    }
    if (hits_.size() < most_) {
        std::copy_n(target_.state.registers, 32, hits_.emplace_back(hit).registers);
    }
}
