// Ascon's state as two shares. Word i is share[0][i] ^ share[1][i].
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t share[2][5];
} masked_state;

// Twelve rounds. It draws ten random words of 32 bits in each.
void masked_permute(masked_state *state);
