// CBC on top of the block function: every value passes through memory.

#include "../../common/state.h"

void aes_cbc_encrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *iv) {
    const uint8_t *previous = iv;
    for (const uint8_t *end = in + length; in != end; in += AES_BLOCK_BYTES) {
        store_state(out, xor_states(load_state(in), load_state(previous)));
        aes_encrypt_block(schedule, out, out);
        previous = out;
        out += AES_BLOCK_BYTES;
    }
}
