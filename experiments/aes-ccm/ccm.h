// CCM (SP 800-38C): authenticated encryption from the forward cipher of AES alone.
//
// `in` and `out` must be word-aligned, and may be the same buffer. The cycle count depends on the
// lengths only: not on key or text, nor on whether the tag is right.

#ifndef CCM_H
#define CCM_H

#include <stdbool.h>

#include "aes.h"

// What sender and receiver must agree on, besides the key. Lengths are in bytes.
typedef struct {
    const uint8_t *nonce; // never to be used twice with one key
    size_t nonce_length;  // 7 to 13
    const uint8_t *ad;    // associated data: authenticated, but not encrypted
    size_t ad_length;     // below 65,280
    size_t text_length;   // without the tag; below 65,536
    size_t tag_length;    // even, 4 to 16
} ccm_packet;

// Writes the ciphertext, then the tag.
void ccm_encrypt(const aes_schedule *schedule, const ccm_packet *packet, const uint8_t *in,
                 uint8_t *out);

// Reads the ciphertext, then the tag. If the tag is wrong, leaves zeros in `out` and returns false.
bool ccm_decrypt(const aes_schedule *schedule, const ccm_packet *packet, const uint8_t *in,
                 uint8_t *out);

#endif
