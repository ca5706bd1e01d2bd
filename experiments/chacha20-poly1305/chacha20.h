// The stream cipher ChaCha20. Buffers must be word-aligned.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CHACHA20_WORDS 16

typedef struct {
    uint32_t input[CHACHA20_WORDS]; // constants, key, block counter, nonce
} chacha20;

// Starts at block 0.
void chacha20_start(chacha20 *cipher, const uint8_t *key, const uint8_t *nonce);

// The next block of the key stream.
void chacha20_block(chacha20 *cipher, uint32_t stream[CHACHA20_WORDS]);

// Adds the next blocks to `in`. What is left of the last one is dropped.
void chacha20_xor(chacha20 *cipher, uint8_t *out, const uint8_t *in, size_t length);
