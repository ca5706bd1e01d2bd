// Each byte of secret XOR data, doubled in AES's field, with a mask instead of a branch.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    for (int i = 0; i < BYTES; i++) {
        const uint8_t byte = secret[i] ^ data[i];
        result[i] = (byte << 1) ^ (0x1b & mask_of(byte >> 7));
    }
}
