// A block cipher in ECB mode, measured in two windows: the key schedule, then the cipher.
// The fields and the parameters are declared in experiment.toml.

#include "ciphers/block_cipher.h"

#if defined(DIRECTION_ENCRYPT)
enum { ENCRYPTS = 1, DECRYPTS = 0 };
#elif defined(DIRECTION_DECRYPT)
enum { ENCRYPTS = 0, DECRYPTS = 1 };
#else
enum { ENCRYPTS = 1, DECRYPTS = 1 };
#endif

int main(void) {
    size_t length = proact_in.data_length;
    cipher_schedule schedule;

    Trigger(1);
#if defined(DECRYPTION_HAS_ITS_OWN_SCHEDULE)
    cipher_schedule inverse;
    const cipher_schedule *for_decryption = &inverse;
    if (ENCRYPTS)
        expand_key(&schedule, proact_in.key);
    if (DECRYPTS)
        expand_decryption_key(&inverse, proact_in.key);
#else
    const cipher_schedule *for_decryption = &schedule;
    expand_key(&schedule, proact_in.key);
#endif
    Trigger(0);

#if defined(DIRECTION_ROUND_TRIP)
    const uint8_t *ciphertext = proact_out.result;
    uint8_t *plaintext = proact_out.recovered;
#else
    const uint8_t *ciphertext = proact_in.data;
    uint8_t *plaintext = proact_out.result;
#endif

    Trigger(1);
    for (size_t at = 0; at < length; at += BLOCK_BYTES) {
        if (ENCRYPTS)
            encrypt_block(&schedule, proact_in.data + at, proact_out.result + at);
        if (DECRYPTS)
            decrypt_block(for_decryption, ciphertext + at, plaintext + at);
    }
    Trigger(0);

    return 0;
}
