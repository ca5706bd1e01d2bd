// A word of data to a secret power, modulo 2^32. The time tells how many bits are set.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    const uint32_t base = load_word(data), exponent = load_word(secret);
    uint32_t power = 1;
    for (int bit = 31; bit >= 0; bit--) {
        power *= power;
        if (exponent >> bit & 1) { // the leak
            power *= base;
        }
    }
    store_word(result, power);
}
