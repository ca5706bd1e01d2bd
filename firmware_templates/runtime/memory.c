/* memcpy and memset by words. Debian's picolibc goes by bytes, at eight times the cycles. */
#include <string.h>

#include "proact_private.h"

typedef uint32_t __attribute__((may_alias)) word_t;

/* Ibex splits a misaligned load in hardware for one more cycle, which beats any way round it. */
static inline word_t load_word(const uint8_t *from) {
    word_t word;
    __asm__("lw %0, %1" : "=r"(word) : "m"(*(const uint8_t(*)[4])from));
    return word;
}

REPLACEABLE void *memcpy(void *restrict destination, const void *restrict source, size_t length) {
    uint8_t *to = destination;
    const uint8_t *from = source;
    for (; length && (uintptr_t)to % 4; length--) {
        *to++ = *from++;
    }
    for (const uint8_t *end = to + (length & ~31u); to != end; to += 32, from += 32) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            ((word_t *)to)[i] = load_word(from + 4 * i);
        }
    }
    for (const uint8_t *end = to + (length & 28); to != end; to += 4, from += 4) {
        *(word_t *)to = load_word(from);
    }
    for (length %= 4; length; length--) {
        *to++ = *from++;
    }
    return destination;
}

REPLACEABLE void *memset(void *destination, int value, size_t length) {
    uint8_t *to = destination;
    const word_t word = (uint8_t)value * 0x01010101u;
    for (; length && (uintptr_t)to % 4; length--) {
        *to++ = (uint8_t)value;
    }
    for (const uint8_t *end = to + (length & ~31u); to != end; to += 32) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            ((word_t *)to)[i] = word;
        }
    }
    for (const uint8_t *end = to + (length & 28); to != end; to += 4) {
        *(word_t *)to = word;
    }
    for (length %= 4; length; length--) {
        *to++ = (uint8_t)value;
    }
    return destination;
}
