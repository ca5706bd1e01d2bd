// Whether data equals the secret, looking at every byte whatever it finds.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    uint32_t differences = 0;
    for (int i = 0; i < BYTES; i++) {
        differences |= secret[i] ^ data[i];
    }
    result[0] = (differences - 1) >> 31; // only zero borrows
}
