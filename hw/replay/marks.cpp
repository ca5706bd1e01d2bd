#include "marks.h"

#include <cstring>

#include "chip.h"
#include "follow.h"

namespace {

// Which way a branch has gone shows only in the instructions after it.
constexpr uint64_t kLookAhead = 8;

// Not the instructions that stand for marks in a shadow, nor those that come and go when code moves
// by a few bytes. So the count names the same moment in a program and in its shadow.
bool is_work(const Instruction &instruction) {
    constexpr uint32_t kNop = 0x00000013;
    const Action action = instruction.action;
    if (instruction.rd != kNoRegister) {
        return action != Action::kAuipc;
    }
    return instruction.word != kNop && action != Action::kLb && action != Action::kJal;
}

// Unlike a Follower, it shows the tracker memory before a store changes it.
struct MarkWatcher {
    static constexpr bool kExact = false, kSeesWires = false;

    void begin(const Instruction &instruction) {
        tracker->prepare(*(announced = &instruction));
    }

    void see(const Tick &tick) {
        if (announced) {
            tracker->commit(*announced, tick.now);
            announced = nullptr;
        }
    }

    MarkTracker *tracker;
    const Instruction *announced = nullptr;
};

} // namespace

MarkTracker::MarkTracker(Target &target, std::vector<Mark> marks)
    : target_(target), marks_(std::move(marks)), is_marked_(target.code.bytes() / 2) {
    for (const Mark &mark : marks_) {
        if (place_of(mark.address) < is_marked_.size()) {
            is_marked_[place_of(mark.address)] = true;
        }
    }
}

void MarkTracker::learn(uint32_t mark, uint32_t from, bool passed) {
    passes_[{mark, from}] = passed;
}

void MarkTracker::start(size_t most, uint64_t last_work) {
    arrivals.clear();
    most_ = most;
    last_work_ = last_work;
    end_of_path_ = last_work == kAllWork ? 0 : last_work;
    path = {};
    work_ = hash_ = 0;
    previous_ = nullptr;
}

bool MarkTracker::follow_for(uint64_t cycles) {
    constexpr uint64_t kLongestRest = 1 << 20; // without work, only an endless loop takes longer
    const RunState &run = target_.state.run;
    const uint64_t work_before = work_, arrivals_before = arrivals.size();
    execute(target_, run.counts.cycles + cycles, *this, [this](uint64_t safe) {
        Core<MarkWatcher>::run(target_.state, target_.code, target_.extensions, {this}, safe);
    });
    const bool is_stuck =
        cycles > kLongestRest && work_ == work_before && arrivals.size() == arrivals_before;
    const bool has_all = last_work_ == kAllWork ? arrivals.size() == most_ : work_ > last_work_;
    return run.ending || is_stuck || has_all;
}

inline void MarkTracker::prepare(const Instruction &instruction) {
    const uint32_t place = place_of(instruction.pc);
    at_mark_ = place < is_marked_.size() && is_marked_[place];
    if (at_mark_) {
        read_operands(instruction.pc);
    }
    if (instruction.action == Action::kJalr) {
        const Calls &calls = target_.state.calls;
        const uint32_t to = target_.state.registers[instruction.rs1] + instruction.immediate;
        returns_ = instruction.rd == kNoRegister && calls.depth &&
                   calls.return_addresses[calls.depth - 1] == to;
    }
}

inline void MarkTracker::commit(const Instruction &instruction, uint64_t cycle) {
    if (at_mark_) {
        arrive(instruction.pc, cycle);
    }
    if (is_work(instruction)) {
        hash_ = hash_ * 33 + destination_of(instruction);
        if (++work_ <= end_of_path_) {
            path = {work_, hash_};
        }
    }
    previous_ = &instruction;
    previous_returned_ = returns_;
}

void MarkTracker::before(const Instruction &instruction, uint64_t cycle) {
    prepare(instruction);
    commit(instruction, cycle);
}

__attribute__((noinline)) void MarkTracker::read_operands(uint32_t pc) {
    const State &state = target_.state;
    prepared_.clear();
    auto mark = std::partition_point(marks_.begin(), marks_.end(),
                                     [pc](const Mark &one) { return one.address < pc; });
    for (; mark != marks_.end() && mark->address == pc; mark++) {
        Arrival &arrival = prepared_.emplace_back();
        arrival.mark = static_cast<uint32_t>(mark - marks_.begin());
        for (int index = 0; index < 2; index++) {
            const Operand &operand = mark->operands[index];
            const uint32_t sum = state.registers[operand.base % 32] + operand.offset;
            const uint32_t bytes = std::min(operand.bytes, 4u), offset = sum - PROACT_TARGET_DATA;
            if (!operand.in_memory) {
                std::memcpy(&arrival.values[index], &sum, bytes);
            } else if (offset <= state.data.bytes - bytes) {
                std::memcpy(&arrival.values[index], state.data.live + offset, bytes);
            } else {
                arrival.values[index] = sum;
                arrival.unreadable = true;
            }
        }
    }
}

__attribute__((noinline)) void MarkTracker::arrive(uint32_t pc, uint64_t cycle) {
    const uint32_t from = origin(pc);
    for (Arrival arrival : prepared_) {
        const auto known = passes_.find({arrival.mark, from});
        const bool is_known = known != passes_.end();
        if ((!is_known || known->second) && arrivals.size() < most_ && work_ <= last_work_) {
            arrival.cycle = cycle;
            arrival.work = work_;
            arrival.from = is_known ? Arrival::kPassed : from;
            arrivals.push_back(arrival);
            if (last_work_ == kAllWork) {
                path = {work_, hash_};
                end_of_path_ = work_ + kLookAhead;
            }
        }
    }
}

// What runs on from the instruction before, or returns from it, has passed every mark in between.
uint32_t MarkTracker::origin(uint32_t pc) const {
    if (!previous_) {
        return Arrival::kPassed;
    }
    const Instruction &last = *previous_;
    const bool follows = pc == last.pc + last.length;
    if (last.action == Action::kJal) {
        return last.pc;
    }
    if (last.action == Action::kJalr) {
        return previous_returned_ ? Arrival::kPassed : Arrival::kUnknown;
    }
    if (!is_branch(last.action)) {
        return follows ? Arrival::kPassed : Arrival::kUnknown;
    }
    if (last.immediate == last.length) { // over nothing but marks, so taken or not looks the same
        return Arrival::kUnknown;
    }
    return follows ? Arrival::kPassed : last.pc;
}

// The C interface.

EXPORT MarkTracker *marks_create(Chip *chip, const Mark *marks, size_t count) {
    return new MarkTracker(chip->target, {marks, marks + count});
}

EXPORT void marks_destroy(MarkTracker *tracker) {
    delete tracker;
}

EXPORT void marks_learn(MarkTracker *tracker, uint32_t mark, uint32_t from, bool passed) {
    tracker->learn(mark, from, passed);
}

// The chip has accepted a request with a run.
EXPORT void marks_start(MarkTracker *tracker, Chip *chip, size_t most, uint64_t last_work) {
    chip->controller.serve_for(0);
    tracker->start(most, last_work);
}

EXPORT bool marks_follow_for(MarkTracker *tracker, uint64_t cycles) {
    return tracker->follow_for(cycles);
}

// Ends the run.
EXPORT size_t marks_finish(MarkTracker *tracker, Chip *chip, const Arrival **arrivals, Path *path) {
    chip->controller.stop();
    *arrivals = tracker->arrivals.data();
    *path = tracker->path;
    return sizeof(Arrival) * tracker->arrivals.size();
}
