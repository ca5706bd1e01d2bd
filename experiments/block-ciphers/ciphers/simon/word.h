// A 64-bit word in two registers, little-endian in memory. Either way, its bit 0 is that of `a`.
#pragma once

#include "../words.h"

typedef struct {
    uint32_t a, b;
} word64;

#if defined(USE_ZBKB)

// `a` has the even bits and `b` the odd ones, so a rotation is at most one instruction for each.
#define THREE ((word64){1, 1})

INLINE word64 load64(const uint8_t *bytes, int index) {
    uint32_t low = unzip(load_le(bytes, 2 * index)), high = unzip(load_le(bytes, 2 * index + 1));
    return (word64){pack(low, high), pack(low >> 16, high >> 16)};
}

INLINE void store64(uint8_t *bytes, int index, word64 x) {
    store_le(bytes, 2 * index, zip(pack(x.a, x.b)));
    store_le(bytes, 2 * index + 1, zip(pack(x.a >> 16, x.b >> 16)));
}

INLINE word64 left64(word64 x, unsigned bits) {
    if (bits % 2 == 0)
        return (word64){rotate_left(x.a, bits / 2), rotate_left(x.b, bits / 2)};
    return (word64){rotate_left(x.b, bits / 2 + 1), rotate_left(x.a, bits / 2)};
}

#else

// `a` is the low half and `b` the high one.
#define THREE ((word64){3, 0})

INLINE word64 load64(const uint8_t *bytes, int index) {
    return (word64){load_le(bytes, 2 * index), load_le(bytes, 2 * index + 1)};
}

INLINE void store64(uint8_t *bytes, int index, word64 x) {
    store_le(bytes, 2 * index, x.a);
    store_le(bytes, 2 * index + 1, x.b);
}

// Not for 0 or 32 bits.
INLINE word64 left64(word64 x, unsigned bits) {
    if (bits > 32)
        x = (word64){x.b, x.a};
    bits %= 32;
    return (word64){x.a << bits | x.b >> (32 - bits), x.b << bits | x.a >> (32 - bits)};
}

#endif

INLINE word64 right64(word64 x, unsigned bits) {
    return left64(x, 64 - bits);
}

INLINE word64 xor64(word64 x, word64 y) {
    return (word64){x.a ^ y.a, x.b ^ y.b};
}

INLINE word64 and64(word64 x, word64 y) {
    return (word64){x.a & y.a, x.b & y.b};
}
