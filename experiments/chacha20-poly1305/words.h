// Little-endian words at word-aligned addresses.
#pragma once

#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t load_word(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, __builtin_assume_aligned(bytes, 4), sizeof word);
    return word;
}

INLINE void store_word(uint8_t *bytes, uint32_t word) {
    memcpy(__builtin_assume_aligned(bytes, 4), &word, sizeof word);
}
