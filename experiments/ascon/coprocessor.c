// The driver of the Ascon core, which does all but compare the tag. See docs/coprocessors.md.

#include <string.h>

#include "ascon.h"

#if defined(ASCON_AEAD128)
#define VARIANT_BIT PROACT_ASCON_MODE_AEAD128
#define RATE 16
#else
#define VARIANT_BIT 0
#define RATE 8
#endif

#define DRIVER static inline __attribute__((always_inline))
#define ADDRESS(name) (PROACT_TARGET_ASCON + PROACT_ASCON_##name)
#define WORDS(name) ((volatile uint32_t *)ADDRESS(name))
#define BYTES(name) ((volatile uint8_t *)ADDRESS(name))

typedef uint32_t __attribute__((may_alias)) word;

// The core ignores stores while it permutes.
DRIVER void wait(void) {
    while (*WORDS(BUSY)) {
    }
}

DRIVER void start(uint32_t mode, const uint8_t *nonce, const uint8_t *key) {
    *WORDS(MODE) = mode;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        WORDS(KEY)[i] = ((const word *)key)[i];
        WORDS(NONCE)[i] = ((const word *)nonce)[i];
    }
    *WORDS(START) = 0;
}

DRIVER void authenticate(const uint8_t *ad, size_t length) {
    for (const uint8_t *end = ad + length - length % RATE; ad != end; ad += RATE) {
        wait();
#pragma GCC unroll 4
        for (int i = 0; i < RATE / 4; i++)
            *WORDS(AD) = ((const word *)ad)[i];
    }
    wait();
    for (size_t i = 0; i < length % RATE; i++)
        BYTES(AD)[i % 4] = ad[i];
    *WORDS(END_AD) = 0;
}

// Afterwards the core holds the tag.
DRIVER void crypt_text(uint8_t *out, const uint8_t *in, size_t length) {
    for (const uint8_t *end = in + length - length % RATE; in != end; in += RATE, out += RATE) {
        wait();
#pragma GCC unroll 4
        for (int i = 0; i < RATE / 4; i++) {
            *WORDS(TEXT) = ((const word *)in)[i];
            ((word *)out)[i] = *WORDS(TEXT);
        }
    }
    wait();
    for (size_t i = 0; i < length % RATE; i++) {
        BYTES(TEXT)[i % 4] = in[i];
        out[i] = BYTES(TEXT)[i % 4];
    }
    *WORDS(END_TEXT) = 0;
    wait();
}

void ascon_encrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    start(VARIANT_BIT, nonce, key);
    authenticate(ad, ad_length);
    crypt_text(out, in, length);
#pragma GCC unroll 16
    for (size_t i = 0; i < ASCON_TAG_BYTES; i++) // by bytes: the text may end inside a word
        out[length + i] = BYTES(TAG)[i];
}

bool ascon_decrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    start(VARIANT_BIT | PROACT_ASCON_MODE_DECRYPT, nonce, key);
    authenticate(ad, ad_length);
    crypt_text(out, in, length);

    // No early exit: the time must not tell how much of a forged tag is right.
    uint8_t difference = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < ASCON_TAG_BYTES; i++)
        difference |= BYTES(TAG)[i] ^ in[length + i];
    if (difference != 0)
        memset(out, 0, length);
    return difference == 0;
}
