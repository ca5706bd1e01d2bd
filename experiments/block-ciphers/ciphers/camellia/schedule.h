// Camellia (RFC 3713).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 16
#define GROUPS (KEYSIZE == 128 ? 3 : 4) // of six rounds each
#define SUBKEYS (8 * GROUPS + 2)

typedef struct {
    uint32_t high, low;
} half_block;

typedef struct {
    half_block keys[SUBKEYS]; // in the order in which encryption uses them
} cipher_schedule;
