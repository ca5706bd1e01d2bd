// IDEA (Lai and Massey, 1991).
#pragma once

#include <stdint.h>

#define BLOCK_BYTES 8
#define ROUNDS 8
#define SUBKEYS (6 * ROUNDS + 4)
#define DECRYPTION_HAS_ITS_OWN_SCHEDULE

typedef struct {
    uint16_t keys[SUBKEYS];
} cipher_schedule;
