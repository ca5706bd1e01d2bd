// A CTR segment without caching, for any implementation in C.

#include "cipher.h"
#include "segment.h"

void aes_ctr_segment(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *counter) {
    aes_state count = load_state(counter);
    for (const uint8_t *end = in + length; in != end; in += AES_BLOCK_BYTES) {
        store_state(out, xor_states(encrypt(schedule, count), load_state(in)));
        count.column[3] += COUNTER_STEP;
        out += AES_BLOCK_BYTES;
    }
}
