// The C extension: each 16-bit instruction stands for a 32-bit one.
#pragma once

#include "encoding.h"
#include "instruction.h"

struct Expansion {
    uint32_t word; // Ibex expands some reserved encodings too, and passes the others on
    bool legal;
};

namespace compressed {

constexpr uint32_t kSp = kStackPointer;

// Instructions with a three-bit register field reach x8 to x15.
constexpr uint32_t short_register(uint32_t half, int low) {
    return 8 + bits(half, low + 2, low);
}

constexpr uint32_t short_immediate(uint32_t half) {
    return sign_extended(bit(half, 12) << 5 | bits(half, 6, 2), 6);
}

constexpr Expansion quadrant_0(uint32_t c) {
    const uint32_t base = short_register(c, 7), data = short_register(c, 2);
    const uint32_t offset = bit(c, 5) << 6 | bits(c, 12, 10) << 3 | bit(c, 6) << 2;
    switch (bits(c, 15, 13)) {
    case 0: { // c.addi4spn
        const uint32_t step =
            bits(c, 10, 7) << 6 | bits(c, 12, 11) << 4 | bit(c, 5) << 3 | bit(c, 6) << 2;
        return {i_type(kOpImm, 0, data, kSp, step), step != 0};
    }
    case 2: // c.lw
        return {i_type(kLoad, 2, data, base, offset), true};
    case 6: // c.sw
        return {s_type(2, base, data, offset), true};
    default:
        return {c, false};
    }
}

constexpr Expansion arithmetic(uint32_t c) {
    const uint32_t rd = short_register(c, 7);
    switch (bits(c, 11, 10)) {
    case 0: // c.srli
    case 1: // c.srai
        return {i_type(kOpImm, 5, rd, rd, bit(c, 10) << 10 | bits(c, 6, 2)), !bit(c, 12)};
    case 2: // c.andi
        return {i_type(kOpImm, 7, rd, rd, short_immediate(c)), true};
    default: { // c.sub, c.xor, c.or, c.and
        constexpr uint32_t kFunct3[] = {0, 4, 6, 7};
        const uint32_t which = bits(c, 6, 5);
        const uint32_t word =
            r_type(kFunct3[which], which ? 0 : 0x20, rd, rd, short_register(c, 2));
        return {bit(c, 12) ? c : word, !bit(c, 12)};
    }
    }
}

constexpr Expansion quadrant_1(uint32_t c) {
    const uint32_t rd = bits(c, 11, 7), immediate = short_immediate(c);
    switch (bits(c, 15, 13)) {
    case 0: // c.addi
        return {i_type(kOpImm, 0, rd, rd, immediate), true};
    case 2: // c.li
        return {i_type(kOpImm, 0, rd, 0, immediate), true};
    case 3:
        if (rd == kSp) { // c.addi16sp
            const uint32_t step = bit(c, 12) << 9 | bits(c, 4, 3) << 7 | bit(c, 5) << 6 |
                                  bit(c, 2) << 5 | bit(c, 6) << 4;
            return {i_type(kOpImm, 0, kSp, kSp, sign_extended(step, 10)), step != 0};
        }
        return {immediate << 12 | rd << 7 | kLui, immediate != 0}; // c.lui
    case 4:
        return arithmetic(c);
    case 1:   // c.jal
    case 5: { // c.j
        const uint32_t offset = bit(c, 12) << 11 | bit(c, 8) << 10 | bits(c, 10, 9) << 8 |
                                bit(c, 6) << 7 | bit(c, 7) << 6 | bit(c, 2) << 5 | bit(c, 11) << 4 |
                                bits(c, 5, 3) << 1;
        return {j_type(bit(c, 15) ? 0 : kReturnAddress, sign_extended(offset, 12)), true};
    }
    default: { // c.beqz, c.bnez
        const uint32_t offset = bit(c, 12) << 8 | bits(c, 6, 5) << 6 | bit(c, 2) << 5 |
                                bits(c, 11, 10) << 3 | bits(c, 4, 3) << 1;
        return {b_type(bit(c, 13), short_register(c, 7), 0, sign_extended(offset, 9)), true};
    }
    }
}

constexpr Expansion quadrant_2(uint32_t c) {
    const uint32_t rd = bits(c, 11, 7), rs2 = bits(c, 6, 2);
    switch (bits(c, 15, 13)) {
    case 0: // c.slli
        return {i_type(kOpImm, 1, rd, rd, rs2), !bit(c, 12)};
    case 2: { // c.lwsp
        const uint32_t offset = bits(c, 3, 2) << 6 | bit(c, 12) << 5 | bits(c, 6, 4) << 2;
        return {i_type(kLoad, 2, rd, kSp, offset), rd != 0};
    }
    case 4:
        if (rs2) { // c.add, c.mv
            return {r_type(0, 0, rd, bit(c, 12) ? rd : 0, rs2), true};
        }
        if (bit(c, 12) && !rd) { // c.ebreak
            return {kEbreakWord, true};
        }
        return {i_type(kJalr, 0, bit(c, 12) ? kReturnAddress : 0, rd, 0), rd != 0}; // c.jalr, c.jr
    case 6:                                                                         // c.swsp
        return {s_type(2, kSp, rs2, bits(c, 8, 7) << 6 | bits(c, 12, 9) << 2), true};
    default:
        return {c, false};
    }
}

} // namespace compressed

constexpr bool is_compressed(uint32_t fetched) {
    return (fetched & 3) != 3;
}

constexpr Expansion expand(uint32_t fetched) {
    switch (fetched & 3) {
    case 0:
        return compressed::quadrant_0(fetched);
    case 1:
        return compressed::quadrant_1(fetched);
    case 2:
        return compressed::quadrant_2(fetched);
    default:
        return {fetched, true};
    }
}
