// CAST-128 (RFC 2144).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 8
#define ROUNDS (KEYSIZE <= 80 ? 12 : 16)

typedef struct {
    uint32_t keys[32]; // 16 masking keys, then 16 rotation keys
} cipher_schedule;
