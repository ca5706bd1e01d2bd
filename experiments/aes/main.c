// AES, measured in two windows: the key schedule, then the cipher.
// The fields key, iv, data and result, and the parameters, are declared in experiment.toml.

#include "aes.h"

int main(void) {
    aes_schedule schedule;

    Trigger(1);
#if defined(DECRYPT)
    aes_expand_decryption_key(&schedule, proact_in.key);
#else
    aes_expand_key(&schedule, proact_in.key);
#endif
    Trigger(0);

    const uint8_t *in = proact_in.data;
    uint8_t *out = proact_out.result;

    Trigger(1);
#if defined(MODE_BLOCK) && !defined(DECRYPT)
    aes_encrypt_block(&schedule, in, out);
#elif defined(MODE_BLOCK)
    aes_decrypt_block(&schedule, in, out);
#elif defined(MODE_ECB) && !defined(DECRYPT)
    aes_ecb_encrypt(&schedule, in, out, proact_in.data_length);
#elif defined(MODE_ECB)
    aes_ecb_decrypt(&schedule, in, out, proact_in.data_length);
#elif defined(MODE_CBC) && !defined(DECRYPT)
    aes_cbc_encrypt(&schedule, in, out, proact_in.data_length, proact_in.iv);
#elif defined(MODE_CBC)
    aes_cbc_decrypt(&schedule, in, out, proact_in.data_length, proact_in.iv);
#elif defined(MODE_CTR)
    aes_ctr(&schedule, in, out, proact_in.data_length, proact_in.iv);
#endif
    Trigger(0);

    return 0;
}
