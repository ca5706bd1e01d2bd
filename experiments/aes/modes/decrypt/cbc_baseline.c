// CBC on top of the block function: every value passes through memory.

#include "../../common/state.h"

void aes_cbc_decrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *iv) {
    const uint8_t *previous = iv;
    for (const uint8_t *end = in + length; in != end; in += AES_BLOCK_BYTES) {
        aes_decrypt_block(schedule, in, out);
        store_state(out, xor_states(load_state(out), load_state(previous)));
        previous = in;
        out += AES_BLOCK_BYTES;
    }
}
