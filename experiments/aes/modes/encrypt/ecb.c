// ECB: every block on its own.

#include "../../aes.h"

void aes_ecb_encrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length) {
    for (size_t offset = 0; offset < length; offset += AES_BLOCK_BYTES)
        aes_encrypt_block(schedule, in + offset, out + offset);
}
