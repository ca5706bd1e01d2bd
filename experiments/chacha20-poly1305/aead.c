// RFC 8439, section 2.8: block 0 of the key stream keys Poly1305, and the rest encrypts.

#include "aead.h"

#include "chacha20.h"
#include "poly1305.h"

#define TAG_WORDS (AEAD_TAG_BYTES / 4)

static void start(chacha20 *cipher, poly1305 *mac, const uint8_t *nonce, const uint8_t *key) {
    uint32_t first_block[CHACHA20_WORDS];
    chacha20_start(cipher, key, nonce);
    chacha20_block(cipher, first_block);
    poly1305_start(mac, first_block);
}

static void authenticate(poly1305 *mac, uint32_t tag[TAG_WORDS], const uint8_t *ciphertext,
                         size_t length, const uint8_t *ad, size_t ad_length) {
    const uint64_t lengths[2] = {ad_length, length};
    poly1305_absorb_padded(mac, ad, ad_length);
    poly1305_absorb_padded(mac, ciphertext, length);
    poly1305_absorb_padded(mac, (const uint8_t *)lengths, sizeof lengths);
    poly1305_finish(mac, tag);
}

void aead_encrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                  size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    chacha20 cipher;
    poly1305 mac;
    uint32_t tag[TAG_WORDS];
    start(&cipher, &mac, nonce, key);
    chacha20_xor(&cipher, out, in, length);
    authenticate(&mac, tag, out, length, ad, ad_length);
    for (size_t i = 0; i < sizeof tag; i++) // by bytes: the text may end inside a word
        out[length + i] = (uint8_t)(tag[i / 4] >> 8 * (i % 4));
}

bool aead_decrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                  size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    chacha20 cipher;
    poly1305 mac;
    uint32_t tag[TAG_WORDS];
    start(&cipher, &mac, nonce, key);
    authenticate(&mac, tag, in, length, ad, ad_length);

    // No early exit: the time must not tell how much of a forged tag is right.
    uint8_t difference = 0;
    for (size_t i = 0; i < sizeof tag; i++)
        difference |= ((const uint8_t *)tag)[i] ^ in[length + i];
    if (difference != 0)
        return false;
    chacha20_xor(&cipher, out, in, length);
    return true;
}
