// Ascon-128 v1.2, or Ascon-AEAD128 of SP 800-232. Key and nonce have 16 bytes.
// Buffers must be word-aligned and must not overlap. `length` is that of the text, without the tag.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASCON_TAG_BYTES 16

// Writes the ciphertext, then the tag.
void ascon_encrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key);

// Reads the ciphertext, then the tag. If the tag is wrong, returns false and leaves zeros in `out`.
bool ascon_decrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key);
