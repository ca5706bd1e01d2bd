// HIGHT (Hong and others, CHES 2006).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 8
#define ROUNDS 32

typedef struct {
    uint8_t whitening[8];
    uint8_t keys[4 * ROUNDS];
} cipher_schedule;
