#include "code.h"

#include "decoder.h"

namespace {

bool can_fall_through(const Instruction &instruction) {
    if (instruction.action == Action::kSystem) {
        return instruction.system == System::kCsr;
    }
    return instruction.action != Action::kJal && instruction.action != Action::kJalr;
}

} // namespace

Code::Code(uint32_t bytes, const Extensions &extensions)
    : bytes_(bytes), extensions_(extensions), words_(bytes / 4), by_address_(bytes / 2) {
    // An instruction for each halfword, and after each at most one entry that leads elsewhere.
    decoded_.reserve(bytes);
}

uint32_t *Code::words_to_change() {
    if (!decoded_.empty()) {
        decoded_.clear();
        by_address_.assign(by_address_.size(), nullptr);
    }
    return words_.data();
}

// The RAM answers any address, by wrapping it around. A fault comes from the logic beside it.
uint32_t Code::halfword(uint32_t address) const {
    return words_[address % bytes_ / 4] >> 8 * (address & 2) & 0xffff;
}

Instruction Code::fetch(uint32_t pc) const {
    Instruction instruction = decode(pc, halfword(pc + 2) << 16 | halfword(pc));
    if (instruction.action == Action::kSystem && instruction.length == 4) {
        instruction.module = extensions_.module_for(instruction.word);
        // Whether a user's module claims an instruction may depend on the operands.
        if (instruction.module != kNoModule || has_users_opcode(instruction.word)) {
            instruction.action = Action::kExtension;
        }
    }
    const uint32_t offset = pc - PROACT_TARGET_CODE;
    if (offset > bytes_ - instruction.length) {
        instruction.action = Action::kSystem;
        instruction.system = System::kFetchFault;
        instruction.late = pc & 2;
    }
    return instruction;
}

Instruction *Code::decode_from(uint32_t pc) {
    if (pc - PROACT_TARGET_CODE >= bytes_) {
        return &(outside_ = fetch(pc));
    }
    Instruction *first = decoded_.data() + decoded_.size();
    for (;; pc += decoded_.back().length) {
        Instruction &instruction = decoded_.emplace_back(fetch(pc));
        if (const uint32_t offset = pc - PROACT_TARGET_CODE; offset < bytes_) {
            if (Instruction *known = by_address_[offset / 2]) {
                instruction.action = Action::kContinue;
                instruction.target = known;
                return first;
            }
            by_address_[offset / 2] = &instruction;
        }
        if (!can_fall_through(instruction)) {
            return first;
        }
    }
}

Instruction *Code::link(Instruction &jump) {
    Instruction *target = at(jump.pc + jump.immediate);
    return target == &outside_ ? target : jump.target = target;
}

Instruction Code::as_first_fetched(const Instruction &instruction) const {
    const uint32_t pc = instruction.pc;
    const bool incomplete = pc & 2 && !instruction.late;
    return incomplete ? decode(pc, halfword(pc - 2) << 16 | halfword(pc)) : instruction;
}
