// TDEA, or Triple DES (NIST SP 800-67).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 8
#define ROUNDS 16
#define DES_KEYS (KEYSIZE / 64)

typedef struct {
    uint32_t even, odd; // six bits in each byte, for S-boxes 0, 2, 4, 6 and for 1, 3, 5, 7
} round_key;

typedef struct {
    round_key keys[DES_KEYS][ROUNDS];
} cipher_schedule;
