// GOST 28147-89 (RFC 5830).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 8

typedef struct {
    uint32_t keys[8];
} cipher_schedule;
