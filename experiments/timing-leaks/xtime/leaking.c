// Each byte of secret XOR data, doubled in AES's field. The time tells of the top bits.

#include "operation.h"

void operate(uint8_t *result, const uint8_t *secret, const uint8_t *data) {
    for (int i = 0; i < BYTES; i++) {
        const uint8_t byte = secret[i] ^ data[i];
        result[i] = byte << 1;
        if (byte & 0x80) { // the leak
            result[i] ^= 0x1b;
        }
    }
}
