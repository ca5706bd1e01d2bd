// Operations on 32 bits that zbkb does in one instruction: with USE_ZBKB, and some without.
#pragma once

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

#if defined(USE_ZBKB)

INLINE uint32_t and_not(uint32_t x, uint32_t y) {
    __asm__("andn %0, %1, %2" : "=r"(x) : "r"(x), "r"(y));
    return x;
}

INLINE uint32_t or_not(uint32_t x, uint32_t y) {
    __asm__("orn %0, %1, %2" : "=r"(x) : "r"(x), "r"(y));
    return x;
}

INLINE uint32_t swap_bytes(uint32_t x) {
    __asm__("rev8 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE uint32_t rotate_right(uint32_t x, unsigned bits) {
    if (bits != 0)
        __asm__("ror%i2 %0, %1, %2" : "=r"(x) : "r"(x), "rI"(bits));
    return x;
}

// The low 16 bits of each.
INLINE uint32_t pack(uint32_t low, uint32_t high) {
    __asm__("pack %0, %1, %2" : "=r"(low) : "r"(low), "r"(high));
    return low;
}

// Gathers the even bits in the low half and the odd bits in the high half. zip undoes it.
INLINE uint32_t unzip(uint32_t x) {
    __asm__("unzip %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE uint32_t zip(uint32_t x) {
    __asm__("zip %0, %1" : "=r"(x) : "r"(x));
    return x;
}

#else

INLINE uint32_t and_not(uint32_t x, uint32_t y) {
    return x & ~y;
}

INLINE uint32_t or_not(uint32_t x, uint32_t y) {
    return x | ~y;
}

INLINE uint32_t swap_bytes(uint32_t x) {
    x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
    return x << 16 | x >> 16;
}

INLINE uint32_t rotate_right(uint32_t x, unsigned bits) {
    return x >> bits | x << (-bits % 32);
}

#endif
