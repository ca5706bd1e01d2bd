// Which bits of a result can change when only secret bits of its operands do.
//
// Each rule is sound: it may call a bit secret that is not, but never the other way round.
#pragma once

#include <algorithm>
#include <cstdint>

#include "alu.h"
#include "bits.h"
#include "encoding.h"
#include "extensions.h"

namespace taint {

constexpr uint32_t kAll = UINT32_MAX, kSign = 1u << 31;

// A value in this run, and the bits in which it may differ in a run with other secrets.
struct Word {
    uint32_t value, secret;

    uint32_t least() const {
        return value & ~secret;
    }

    uint32_t most() const {
        return value | secret;
    }

    bool may_be(uint32_t other) const {
        return !((value ^ other) & ~secret);
    }

    Word operator~() const {
        return {~value, secret};
    }
};

// Every bit up to the highest that is set.
inline uint32_t smeared(uint32_t word) {
    return word ? kAll >> __builtin_clz(word) : 0;
}

inline uint32_t of_and(Word a, Word b) {
    return (a.secret | b.secret) & a.most() & b.most();
}

inline uint32_t of_or(Word a, Word b) {
    return of_and(~a, ~b);
}

// A carry can change only where it differs between the least and the greatest sum.
inline uint32_t of_sum(Word a, Word b) {
    return a.secret | b.secret | ((a.least() + b.least()) ^ (a.most() + b.most()));
}

inline uint32_t of_difference(Word a, Word b) {
    return of_sum(~a, b);
}

inline bool equality_is_secret(Word a, Word b) {
    const uint32_t secret = a.secret | b.secret;
    return secret && !((a.value ^ b.value) & ~secret);
}

inline bool order_is_secret(Word a, Word b, bool is_signed) {
    a.value ^= is_signed * kSign;
    b.value ^= is_signed * kSign;
    return a.least() < b.most() && a.most() >= b.least();
}

// `move(word, distance)` only moves bits. It is tried with every distance that there may be.
template <typename Move> uint32_t of_moving(Word a, Word distance, Move move) {
    const uint32_t open = distance.secret & 31;
    uint32_t secret = move(a.secret, distance.value);
    for (uint32_t flips = open; flips; flips = (flips - 1) & open) {
        const uint32_t other = distance.value ^ flips;
        secret |= move(a.secret, other) | (move(a.value, other) ^ move(a.value, distance.value));
    }
    return secret;
}

inline uint32_t of_shift(Alu shift, Word a, Word distance) {
    return of_moving(a, distance,
                     [shift](uint32_t x, uint32_t by) { return compute(shift, x, by).result; });
}

// Nothing changes below the lowest secret partial product, or above where the extremes differ.
inline uint32_t of_product(Word a, Word b) {
    const uint32_t lowest = (a.secret & -a.secret) * (b.most() & -b.most()) |
                            (b.secret & -b.secret) * (a.most() & -a.most());
    const uint64_t most = uint64_t{a.most()} * b.most();
    const uint32_t upper = most > kAll ? kAll : smeared(a.least() * b.least() ^ most);
    return (lowest | -lowest) & upper;
}

inline uint32_t of_high_product(Word a, Word b, bool a_is_signed, bool b_is_signed) {
    if ((a_is_signed && a.most() & kSign) || (b_is_signed && b.most() & kSign)) {
        return a.most() && b.most() ? kAll : 0;
    }
    return smeared((uint64_t{a.least()} * b.least() ^ uint64_t{a.most()} * b.most()) >> 32);
}

inline uint32_t of_division(Word a, Word b, bool is_signed, bool wants_remainder) {
    if (is_signed && (a.most() | b.most()) & kSign) {
        return kAll;
    }
    if (b.may_be(0)) { // which gives all ones, and the dividend as the remainder
        return wants_remainder ? smeared(a.most()) : kAll;
    }
    return smeared(wants_remainder ? std::min(a.most(), b.most() - 1)
                                   : (a.least() / b.most()) ^ (a.most() / b.least()));
}

// What xaddr adds to its base: one byte of `b`, shifted.
inline Word index_of_xaddr(uint32_t word, Word b) {
    const auto index = [word](uint32_t x) {
        return (x >> 8 * bits(word, 26, 25) & 0xff) << bits(word, 13, 12);
    };
    return {index(b.value), index(b.secret)};
}

inline bool is_xaddr(uint32_t word) {
    return bits(word, 6, 0) == kCustom1 && bits(word, 14, 12) <= 2;
}

// For a built-in extension. A module that only moves bits is asked to move the secret ones.
inline uint32_t of_extension(const Module &module, uint32_t word, Word a, Word b) {
    const auto move = [&](uint32_t x, uint32_t y) { return module(word, x, y).result; };
    const uint32_t opcode = bits(word, 6, 0), funct3 = bits(word, 14, 12);
    const uint32_t funct7 = bits(word, 31, 25);
    if (opcode == kOpImm) {
        const bool is_hash = funct7 == 0x08; // the others: rori, brev8, rev8, zip and unzip
        return !a.secret ? 0 : is_hash ? kAll : move(a.secret, 0);
    }
    if (opcode != kOp) {
        return kAll;
    }
    switch (funct7) {
    case 0x20: // andn, orn, xnor
        return funct3 == 7 ? of_and(a, ~b) : funct3 == 6 ? of_or(a, ~b) : a.secret | b.secret;
    case 0x30: // rol, ror
        return of_moving(a, b, move);
    case 0x04: // pack, packh
        return move(a.secret, b.secret);
    case 0x14: { // xperm4, xperm8: a lane with a secret index is all secret
        uint32_t secret = move(a.secret, b.value);
        const uint32_t width = 2 * funct3;
        for (uint32_t lane = (1u << width) - 1; lane; lane <<= width) {
            secret |= b.secret & lane ? lane : 0;
        }
        return secret;
    }
    default: // aes32* and sm4* look one byte of rs2 up, and add the result to rs1
        const bool looks_up = funct3 == 0 && bit(funct7, 4);
        return looks_up && !(b.secret >> 8 * bits(word, 31, 30) & 0xff) ? a.secret : kAll;
    }
}

} // namespace taint
