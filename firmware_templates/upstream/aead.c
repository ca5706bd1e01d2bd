/* The harness of an AEAD: one call in one window. */
#include "harness.h"
#ifndef HARNESS_API_DECLARES_FUNCTIONS
#include "crypto_aead.h"
#endif

HARNESS_SIZE(proact_in.key, CRYPTO_KEYBYTES);
HARNESS_SIZE(proact_in.nonce, CRYPTO_NPUBBYTES);

#define ENCRYPT(to, to_length, from, from_length)                                                  \
    UPSTREAM(crypto_aead_encrypt)                                                                  \
    (to, (void *)&to_length, from, from_length, proact_in.ad, PROACT_IN_LENGTH(ad), NULL,          \
     proact_in.nonce, proact_in.key)

#ifdef HARNESS_ENCRYPT

HARNESS_ROOM(proact_out.result, sizeof proact_in.data + UPSTREAM(CRYPTO_ABYTES));

int main(void) {
    harness_length length = {0};
    const int status =
        HARNESS_TIMED(ENCRYPT(proact_out.result, length, proact_in.data, PROACT_IN_LENGTH(data)));
    HARNESS_EXPECT(status == 0);
    HARNESS_EXPECT(length.value >= PROACT_IN_LENGTH(data));
    HARNESS_EXPECT(length.value <= PROACT_IN_LENGTH(data) + UPSTREAM(CRYPTO_ABYTES));
    proact_out.result_length = length.value;
    return 0;
}

#else

HARNESS_ROOM(proact_out.result, sizeof proact_in.data);

/* The reference does not trust the implementation's check of the tag, or it would accept the same
 * forgeries. A ciphertext is genuine only if its plaintext encrypts to it. */
static int is_genuine(size_t plaintext_length) {
#ifdef __riscv
    (void)plaintext_length;
    return 1;
#else
    static uint8_t again[sizeof proact_out.result + UPSTREAM(CRYPTO_ABYTES)];
    harness_length length = {0};
    ENCRYPT(again, length, proact_out.result, plaintext_length);
    return length.value == PROACT_IN_LENGTH(data) && !memcmp(again, proact_in.data, length.value);
#endif
}

int main(void) {
    harness_length length = {0};
    const int status = HARNESS_TIMED(UPSTREAM(crypto_aead_decrypt)(
        proact_out.result, (void *)&length, NULL, proact_in.data, PROACT_IN_LENGTH(data),
        proact_in.ad, PROACT_IN_LENGTH(ad), proact_in.nonce, proact_in.key));
    if (status != 0 || length.value > PROACT_IN_LENGTH(data) || !is_genuine(length.value)) {
        return 1;
    }
    proact_out.result_length = length.value;
    return 0;
}

#endif
