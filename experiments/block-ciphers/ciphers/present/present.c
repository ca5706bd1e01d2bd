// The harness's names for the functions of the experiment present.

#include "../block_cipher.h"

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    if (KEYSIZE == 80)
        present_expand_key(schedule, key);
    else
        present_expand_key_128(schedule, key);
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    present_encrypt(schedule, in, out);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    present_decrypt(schedule, in, out);
}
