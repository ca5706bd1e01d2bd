// MISTY1 (RFC 2994).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 8
#define ROUNDS 8

typedef struct {
    uint16_t key[8];     // K
    uint16_t derived[8]; // K'
} cipher_schedule;
