// Fields of a word, named as in SystemVerilog.
#pragma once

#include <cstdint>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the model copies words as they are");

constexpr uint32_t bits(uint32_t word, int high, int low) {
    return word >> low & ((2u << (high - low)) - 1);
}

constexpr uint32_t bit(uint32_t word, int index) {
    return word >> index & 1;
}

constexpr uint32_t sign_extended(uint32_t value, int width) {
    return static_cast<uint32_t>(static_cast<int32_t>(value << (32 - width)) >> (32 - width));
}

constexpr uint32_t rotated_left(uint32_t word, uint32_t count) {
    return word << (count & 31) | word >> (-count & 31);
}
