// CTR: the carries of the counter, and a last block that is not full. The counter is public, so
// branching on it gives nothing away.

#include "../../common/state.h"
#include "segment.h"

#define LAST_BYTE (AES_BLOCK_BYTES - 1)

static void advance(uint8_t *counter, size_t blocks) {
    size_t carry = blocks;
    for (int i = LAST_BYTE; i >= 0 && carry != 0; i--) {
        carry += counter[i];
        counter[i] = carry & 0xff;
        carry >>= 8;
    }
}

void aes_ctr(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
             const uint8_t *iv) {
    _Alignas(uint32_t) uint8_t counter[AES_BLOCK_BYTES];
    store_state(counter, load_state(iv));

    while (length >= AES_BLOCK_BYTES) {
        size_t blocks = length / AES_BLOCK_BYTES;
        size_t until_carry = 256 - counter[LAST_BYTE];
        if (blocks > until_carry)
            blocks = until_carry;
        size_t bytes = blocks * AES_BLOCK_BYTES;
        aes_ctr_segment(schedule, in, out, bytes, counter);
        advance(counter, blocks);
        in += bytes;
        out += bytes;
        length -= bytes;
    }

    if (length > 0) {
        _Alignas(uint32_t) uint8_t key_stream[AES_BLOCK_BYTES] = {0};
        aes_ctr_segment(schedule, key_stream, key_stream, sizeof key_stream, counter);
        for (size_t i = 0; i < length; i++)
            out[i] = in[i] ^ key_stream[i];
    }
}
