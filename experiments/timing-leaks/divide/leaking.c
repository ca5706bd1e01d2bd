// A word of data divided by a secret one. There is no branch, but Ibex is quick to divide by zero.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    uint32_t quotient;        // all ones for a divisor of zero, which C itself leaves undefined
    __asm__("divu %0, %1, %2" // the leak
            : "=r"(quotient)
            : "r"(load_word(data)), "r"(load_word(secret)));
    store_word(result, quotient);
}
