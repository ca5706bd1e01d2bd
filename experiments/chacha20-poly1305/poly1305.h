// Poly1305 as the AEAD uses it: on whole blocks only. Buffers must be word-aligned.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define POLY1305_LIMBS 5

typedef struct {
    uint32_t sum[POLY1305_LIMBS]; // the accumulator
    uint32_t r[POLY1305_LIMBS];   // the point at which the polynomial is evaluated
    uint32_t s[4];                // the mask of the tag
} poly1305;

void poly1305_start(poly1305 *mac, const uint32_t key[8]);

// Takes in `bytes`, and zeros up to a multiple of 16.
void poly1305_absorb_padded(poly1305 *mac, const uint8_t *bytes, size_t length);

void poly1305_finish(poly1305 *mac, uint32_t tag[4]);
