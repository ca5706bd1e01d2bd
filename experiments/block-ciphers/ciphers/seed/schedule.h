// SEED (RFC 4269).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 16
#define ROUNDS 16

typedef struct {
    uint32_t keys[ROUNDS][2];
} cipher_schedule;
