// ChaCha20-Poly1305 of RFC 8439. The key has 32 bytes and the nonce 12.
// Buffers must be word-aligned and must not overlap. `length` is that of the text, without the tag.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AEAD_TAG_BYTES 16

// Writes the ciphertext, then the tag.
void aead_encrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                  size_t ad_length, const uint8_t *nonce, const uint8_t *key);

// Reads the ciphertext, then the tag. If the tag is wrong, returns false and writes nothing.
bool aead_decrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                  size_t ad_length, const uint8_t *nonce, const uint8_t *key);
