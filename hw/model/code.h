// Code memory, and its instructions, each decoded when it is first reached.
//
// Decoded instructions lie in the order in which they follow each other, whatever their lengths.
// So the next one is always `this + 1`, and the host need not wait for a length to find it.
#pragma once

#include <vector>

#include "extensions.h"
#include "instruction.h"
#include "proact_map.h"

class Code {
  public:
    Code(uint32_t bytes, const Extensions &extensions);

    uint32_t bytes() const {
        return bytes_;
    }

    const uint32_t *words() const {
        return words_.data();
    }

    // For the controller. Programs cannot write here, so nothing else outdates what is decoded.
    uint32_t *words_to_change();

    uint32_t halfword(uint32_t address) const;

    Instruction *at(uint32_t pc) {
        const uint32_t offset = pc - PROACT_TARGET_CODE;
        Instruction *known = offset < bytes_ ? by_address_[offset / 2] : nullptr;
        return known ? known : decode_from(pc);
    }

    // The target of a branch or jal, which is the same each time.
    Instruction *target_of(Instruction &jump) {
        return jump.target ? jump.target : link(jump);
    }

    // An illegal 16-bit instruction goes on with the 16 bits after it. Straight after a jump to
    // the middle of a word, those have not arrived, and the word's first half is there instead.
    Instruction as_first_fetched(const Instruction &instruction) const;

  private:
    Instruction fetch(uint32_t pc) const;
    Instruction *decode_from(uint32_t pc);
    Instruction *link(Instruction &jump);

    uint32_t bytes_;
    const Extensions &extensions_;
    std::vector<uint32_t> words_;
    std::vector<Instruction> decoded_; // never grows beyond its reserve, so pointers stay valid
    std::vector<Instruction *> by_address_;
    Instruction outside_ = {}; // the last that was sought outside code memory
};
