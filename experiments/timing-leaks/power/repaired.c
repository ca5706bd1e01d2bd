// A word of data to a secret power, modulo 2^32. It always multiplies, by one if need be.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    const uint32_t base = load_word(data), exponent = load_word(secret);
    uint32_t power = 1;
    for (int bit = 31; bit >= 0; bit--) {
        const uint32_t mask = mask_of(exponent >> bit);
        power *= power;
        power *= (base & mask) | (1 & ~mask);
    }
    store_word(result, power);
}
