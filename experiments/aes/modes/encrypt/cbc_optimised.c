// CBC with the cipher inlined: the state stays in registers from one block to the next.

#include "cipher.h"

void aes_cbc_encrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *iv) {
    aes_state state = load_state(iv);
    for (const uint8_t *end = in + length; in != end; in += AES_BLOCK_BYTES) {
        state = encrypt(schedule, xor_states(state, load_state(in)));
        store_state(out, state);
        out += AES_BLOCK_BYTES;
    }
}
