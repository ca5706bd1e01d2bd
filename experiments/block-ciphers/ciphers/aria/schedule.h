// ARIA (RFC 5794).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 16
#define ROUNDS (KEYSIZE / 32 + 8)
#define DECRYPTION_HAS_ITS_OWN_SCHEDULE

typedef struct {
    uint32_t word[4]; // the most significant first
} aria_block;

typedef struct {
    aria_block keys[ROUNDS + 1];
} cipher_schedule;
