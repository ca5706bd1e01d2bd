// What the assembly versions leave to C: the tag, which follows the text and may be unaligned.

#include <string.h>

#include "ascon.h"

#define TAG_WORDS (ASCON_TAG_BYTES / 4)

// In duplex.S. Both write the text to `out`, and the tag that belongs to it to `tag`.
typedef void duplex(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                    size_t ad_length, const uint8_t *nonce, const uint8_t *key,
                    uint32_t tag[TAG_WORDS]);
duplex ascon_duplex_encrypt, ascon_duplex_decrypt;

void ascon_encrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    uint32_t tag[TAG_WORDS];
    ascon_duplex_encrypt(out, in, length, ad, ad_length, nonce, key, tag);
    for (size_t i = 0; i < sizeof tag; i++)
        out[length + i] = (uint8_t)(tag[i / 4] >> 8 * (i % 4));
}

bool ascon_decrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    uint32_t tag[TAG_WORDS];
    ascon_duplex_decrypt(out, in, length, ad, ad_length, nonce, key, tag);

    // No early exit: the time must not tell how much of a forged tag is right.
    uint8_t difference = 0;
    for (size_t i = 0; i < sizeof tag; i++)
        difference |= ((const uint8_t *)tag)[i] ^ in[length + i];
    if (difference != 0)
        memset(out, 0, length);
    return difference == 0;
}
