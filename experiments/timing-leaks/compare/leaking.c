// Whether data equals the secret. The time tells how many leading bytes are right.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    for (int i = 0; i < BYTES; i++) {
        if (secret[i] != data[i]) { // the leak
            return;
        }
    }
    result[0] = 1;
}
