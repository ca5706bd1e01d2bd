// A 64-bit lane of Keccak's state in two registers: all that the extension changes.
//
// In portable C the two parts are the low and the high half. With zbkb or in assembly they are
// the even and the odd bits, because a 64-bit rotation is then two 32-bit ones.
#pragma once

#include <stdint.h>

#include "bits.h"

typedef struct {
    uint32_t first, second;
} lane;

INLINE lane lane_xor(lane x, lane y) {
    return (lane){x.first ^ y.first, x.second ^ y.second};
}

#if defined(USE_ZBKB)

INLINE uint32_t rotate_left(uint32_t x, unsigned bits) {
    return rotate_right(x, -bits % 32);
}

INLINE lane lane_of(uint64_t value) {
    uint32_t low = unzip((uint32_t)value), high = unzip((uint32_t)(value >> 32));
    return (lane){pack(low, high), pack(low >> 16, high >> 16)};
}

INLINE uint64_t value_of(lane x) {
    return (uint64_t)zip(pack(x.first >> 16, x.second >> 16)) << 32 | zip(pack(x.first, x.second));
}

// To the left, by 0 to 63 bits.
INLINE lane lane_rotate(lane x, unsigned bits) {
    if (bits % 2 == 0)
        return (lane){rotate_left(x.first, bits / 2), rotate_left(x.second, bits / 2)};
    return (lane){rotate_left(x.second, bits / 2 + 1), rotate_left(x.first, bits / 2)};
}

#elif defined(USE_ASM)

// Exchanges the bits of `second` under `mask` with those of `first` `distance` places above them.
INLINE lane exchange(lane x, uint32_t mask, unsigned distance) {
    uint32_t difference = (x.second ^ x.first >> distance) & mask;
    return (lane){x.first ^ difference << distance, x.second ^ difference};
}

// Each step exchanges the part that a bit is in with one binary digit of its place in the part.
// Together they rotate the six digits of its place in the lane, which is what interleaving is.
INLINE lane lane_of(uint64_t value) {
    lane x = {(uint32_t)value, (uint32_t)(value >> 32)};
    x = exchange(x, 0x0000ffff, 16);
    x = exchange(x, 0x00ff00ff, 8);
    x = exchange(x, 0x0f0f0f0f, 4);
    x = exchange(x, 0x33333333, 2);
    return exchange(x, 0x55555555, 1);
}

INLINE uint64_t value_of(lane x) {
    x = exchange(x, 0x55555555, 1);
    x = exchange(x, 0x33333333, 2);
    x = exchange(x, 0x0f0f0f0f, 4);
    x = exchange(x, 0x00ff00ff, 8);
    x = exchange(x, 0x0000ffff, 16);
    return (uint64_t)x.second << 32 | x.first;
}

#else

INLINE lane lane_of(uint64_t value) {
    return (lane){(uint32_t)value, (uint32_t)(value >> 32)};
}

INLINE uint64_t value_of(lane x) {
    return (uint64_t)x.second << 32 | x.first;
}

// To the left, by 0 to 63 bits.
INLINE lane lane_rotate(lane x, unsigned bits) {
    if (bits >= 32)
        x = (lane){x.second, x.first};
    bits %= 32;
    if (bits == 0)
        return x;
    return (lane){x.first << bits | x.second >> (32 - bits),
                  x.second << bits | x.first >> (32 - bits)};
}

#endif

INLINE lane lane_and_not(lane x, lane y) {
    return (lane){and_not(x.first, y.first), and_not(x.second, y.second)};
}
