// SIMON with blocks of 128 bits (Beaulieu and others, 2013).
#pragma once

#include "word.h"

#define BLOCK_BYTES 16
#define ROUNDS (KEYSIZE == 128 ? 68 : KEYSIZE == 192 ? 69 : 72)

typedef struct {
    word64 keys[ROUNDS];
} cipher_schedule;
