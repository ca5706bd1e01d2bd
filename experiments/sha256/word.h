// SHA-256's word and the functions on it: all that the extensions change.
#pragma once

#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef uint32_t word;

INLINE uint32_t swap_bytes(uint32_t x) {
#if defined(USE_ZBKB)
    __asm__("rev8 %0, %1" : "=r"(x) : "r"(x));
    return x;
#else
    x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
    return x << 16 | x >> 16;
#endif
}

INLINE word load_big_endian(const uint8_t *bytes) {
    word x;
    memcpy(&x, __builtin_assume_aligned(bytes, 4), sizeof x);
    return swap_bytes(x);
}

INLINE void store_big_endian(uint8_t *bytes, word x) {
    x = swap_bytes(x);
    memcpy(__builtin_assume_aligned(bytes, 4), &x, sizeof x);
}

// The standard writes sum0 and sum1 with a capital sigma.
#if defined(USE_ZKNH)

INLINE word sum0(word x) {
    __asm__("sha256sum0 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE word sum1(word x) {
    __asm__("sha256sum1 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE word sigma0(word x) {
    __asm__("sha256sig0 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE word sigma1(word x) {
    __asm__("sha256sig1 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

#else

INLINE word rotate_right(word x, unsigned bits) {
#if defined(USE_ZBKB)
    __asm__("ror %0, %1, %2" : "=r"(x) : "r"(x), "rI"(bits));
    return x;
#else
    return x >> bits | x << (32 - bits);
#endif
}

INLINE word sum0(word x) {
    return rotate_right(x, 2) ^ rotate_right(x, 13) ^ rotate_right(x, 22);
}

INLINE word sum1(word x) {
    return rotate_right(x, 6) ^ rotate_right(x, 11) ^ rotate_right(x, 25);
}

INLINE word sigma0(word x) {
    return rotate_right(x, 7) ^ rotate_right(x, 18) ^ (x >> 3);
}

INLINE word sigma1(word x) {
    return rotate_right(x, 17) ^ rotate_right(x, 19) ^ (x >> 10);
}

#endif
