// A 64-bit word of Ascon's state in two registers, and the linear layer on it.
//
// Usually the two parts are the low and the high half. With zbkb alone they are the even and the
// odd bits, because a 64-bit rotation is then two 32-bit ones. xascon needs no such help.
#pragma once

#include "bits.h"

#if defined(USE_XASCON)
#include <proact_extensions.h>
#endif

typedef struct {
    uint32_t part[2];
} word;

INLINE word word_of_parts(uint32_t first, uint32_t second) {
    return (word){{first, second}};
}

INLINE word word_xor(word x, word y) {
    return word_of_parts(x.part[0] ^ y.part[0], x.part[1] ^ y.part[1]);
}

#if defined(USE_ZBKB) && !defined(USE_XASCON)

#define EVEN_BITS(byte) (((byte)&1) | ((byte) >> 1 & 2) | ((byte) >> 2 & 4) | ((byte) >> 3 & 8))
#define PARTS_OF_BYTE(byte) EVEN_BITS(byte), EVEN_BITS((byte) >> 1)

INLINE word word_of(uint64_t value) {
    uint32_t low = unzip((uint32_t)value), high = unzip((uint32_t)(value >> 32));
    return word_of_parts(pack(low, high), pack(low >> 16, high >> 16));
}

INLINE uint64_t value_of(word x) {
    uint32_t even = x.part[0], odd = x.part[1];
    return (uint64_t)zip(pack(even >> 16, odd >> 16)) << 32 | zip(pack(even, odd));
}

INLINE word word_rotate(word x, unsigned bits) {
    uint32_t even = x.part[0], odd = x.part[1];
    if (bits % 2 == 0)
        return word_of_parts(rotate_right(even, bits / 2), rotate_right(odd, bits / 2));
    return word_of_parts(rotate_right(odd, bits / 2), rotate_right(even, (bits / 2 + 1) % 32));
}

#else

#define PARTS_OF_BYTE(byte) (byte), 0

INLINE word word_of(uint64_t value) {
    return word_of_parts((uint32_t)value, (uint32_t)(value >> 32));
}

INLINE uint64_t value_of(word x) {
    return (uint64_t)x.part[1] << 32 | x.part[0];
}

// To the right, by any distance that is no multiple of 32.
INLINE word word_rotate(word x, unsigned bits) {
    uint32_t low = x.part[bits / 32], high = x.part[1 - bits / 32];
    bits %= 32;
    return word_of_parts(low >> bits | high << (32 - bits), high >> bits | low << (32 - bits));
}

#endif

// The linear layer on word `index` of the state: the XOR of the word and two rotations of it.
#if defined(USE_XASCON)
#define SIGMA(x, index, first, second)                                                             \
    word_of_parts(ascon_sigma_lo((x).part[0], (x).part[1], index),                                 \
                  ascon_sigma_hi((x).part[0], (x).part[1], index))
#else
#define SIGMA(x, index, first, second)                                                             \
    word_xor(x, word_xor(word_rotate(x, first), word_rotate(x, second)))
#endif
