// A word of data divided by a secret one. Ibex takes equally long for every divisor but zero.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    const uint32_t divisor = load_word(secret);
    const uint32_t if_zero = mask_of(divisor == 0);
    store_word(result, load_word(data) / (divisor | if_zero) | if_zero);
}
