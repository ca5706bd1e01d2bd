// CBC with the cipher inlined: each block is loaded once and stored once.

#include "cipher.h"

void aes_cbc_decrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *iv) {
    aes_state previous = load_state(iv);
    for (const uint8_t *end = in + length; in != end; in += AES_BLOCK_BYTES) {
        aes_state ciphertext = load_state(in);
        store_state(out, xor_states(decrypt(schedule, ciphertext), previous));
        previous = ciphertext;
        out += AES_BLOCK_BYTES;
    }
}
