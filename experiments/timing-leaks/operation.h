// Each example has two versions of this function, which give the same result.
#pragma once

#include <stdint.h>

enum { BYTES = 16 };

// `result` arrives zeroed.
void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data);

static inline uint32_t load_word(const uint8_t *bytes) {
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline void store_word(uint8_t *bytes, uint32_t word) {
    for (int i = 0; i < 4; i++) {
        bytes[i] = (uint8_t)(word >> 8 * i);
    }
}

// All ones if the low bit is set, else zero. The empty asm hides that from the compiler, which
// could otherwise turn a selection with the mask back into a branch.
static inline uint32_t mask_of(uint32_t bit) {
    uint32_t mask = -(bit & 1);
    __asm__("" : "+r"(mask));
    return mask;
}
