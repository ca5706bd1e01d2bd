// Ibex's ALU, and the multiplier's steps.
#pragma once

#include <cstdint>

enum class Alu : uint8_t {
    kAdd,
    kSub,
    kXor,
    kOr,
    kAnd,
    kShiftLeft,
    kShiftRight,
    kShiftRightSigned,
    kEqual,
    kNotEqual,
    kLess,
    kLessUnsigned,
    kNotLess,
    kNotLessUnsigned,
    kMultiplier, // these two take the result from another unit
    kDivider,
};

// What the execute stage has on its wires in one cycle.
struct Datapath {
    uint32_t a, b;
    uint32_t result;
    uint32_t adder; // works in every cycle, and addresses the data bus
};

// Shifts and the ALU's other operations. The multiplier and the divider borrow the adder.
constexpr Datapath compute(Alu operation, uint32_t a, uint32_t b) {
    const auto signed_a = static_cast<int32_t>(a), signed_b = static_cast<int32_t>(b);
    switch (operation) {
    case Alu::kAdd:
        return {a, b, a + b, a + b};
    case Alu::kSub:
        return {a, b, a - b, a - b};
    case Alu::kXor:
        return {a, b, a ^ b, a + b};
    case Alu::kOr:
        return {a, b, a | b, a + b};
    case Alu::kAnd:
        return {a, b, a & b, a + b};
    case Alu::kShiftLeft:
        return {a, b, a << (b & 31), a + b};
    case Alu::kShiftRight:
        return {a, b, a >> (b & 31), a + b};
    case Alu::kShiftRightSigned:
        return {a, b, static_cast<uint32_t>(signed_a >> (b & 31)), a + b};
    case Alu::kEqual:
        return {a, b, a == b, a - b};
    case Alu::kNotEqual:
        return {a, b, a != b, a - b};
    case Alu::kLess:
        return {a, b, signed_a < signed_b, a - b};
    case Alu::kLessUnsigned:
        return {a, b, a < b, a - b};
    case Alu::kNotLess:
        return {a, b, signed_a >= signed_b, a - b};
    case Alu::kNotLessUnsigned:
        return {a, b, a >= b, a - b};
    default: // a multiplication's first step
        return {a, b, (a & 0xffff) * (b & 0xffff), -b};
    }
}

constexpr bool is_shift(Alu operation) {
    return operation >= Alu::kShiftLeft && operation <= Alu::kShiftRightSigned;
}

// The multiplier has 17 by 17 bits, and so takes a word as two halves.
struct Halves {
    constexpr Halves(uint32_t word, bool is_signed)
        : low(word & 0xffff),
          high(is_signed ? static_cast<int32_t>(word) >> 16 : static_cast<int32_t>(word >> 16)) {}

    int64_t low, high;
};
