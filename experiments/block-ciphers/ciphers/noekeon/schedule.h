// NOEKEON (Daemen, Peeters, Van Assche and Rijmen, 2000), in indirect-key mode.
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 16
#define ROUNDS 16

typedef struct {
    uint32_t working_key[4];
} cipher_schedule;
