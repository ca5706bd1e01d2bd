// One block, with the cipher of the chosen implementation.

#include "cipher.h"

void aes_decrypt_block(const aes_schedule *schedule, const uint8_t *in, uint8_t *out) {
    store_state(out, decrypt(schedule, load_state(in)));
}
