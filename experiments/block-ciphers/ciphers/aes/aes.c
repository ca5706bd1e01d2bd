// The harness's names for the functions of the experiment aes.

#include "../block_cipher.h"

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    aes_expand_key(schedule, key);
}

#if !defined(DIRECTION_ENCRYPT) // so that encrypting needs no zknd
void expand_decryption_key(cipher_schedule *schedule, const uint8_t *key) {
    aes_expand_decryption_key(schedule, key);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    aes_decrypt_block(schedule, in, out);
}
#endif

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    aes_encrypt_block(schedule, in, out);
}
