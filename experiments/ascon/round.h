// One round of Ascon's permutation.
#pragma once

#include "word.h"

#define ROUNDS 12

typedef struct {
    word x[5];
} state;

static const uint8_t round_constants[ROUNDS][2] = {
    {PARTS_OF_BYTE(0xf0)}, {PARTS_OF_BYTE(0xe1)}, {PARTS_OF_BYTE(0xd2)}, {PARTS_OF_BYTE(0xc3)},
    {PARTS_OF_BYTE(0xb4)}, {PARTS_OF_BYTE(0xa5)}, {PARTS_OF_BYTE(0x96)}, {PARTS_OF_BYTE(0x87)},
    {PARTS_OF_BYTE(0x78)}, {PARTS_OF_BYTE(0x69)}, {PARTS_OF_BYTE(0x5a)}, {PARTS_OF_BYTE(0x4b)},
};

// 32 S-boxes at once. The specification's circuit has 22 gates. This well-known factoring of the
// same five polynomials has 17, or 15 where a NOT is free.
INLINE void substitute(state *s, int part) {
    uint32_t x0 = s->x[0].part[part], x1 = s->x[1].part[part], x2 = s->x[2].part[part];
    uint32_t x3 = s->x[3].part[part], x4 = s->x[4].part[part];
    uint32_t x04 = x0 ^ x4, x12 = x1 ^ x2, x34 = x3 ^ x4;
    s->x[0].part[part] = x34 ^ (x1 | (x2 ^ x04));
    s->x[1].part[part] = x04 ^ (x12 | (x1 ^ x3));
    s->x[2].part[part] = x12 ^ or_not(x3, x4);
    s->x[3].part[part] = x12 ^ (x0 | x34);
    s->x[4].part[part] = x34 ^ and_not(x1, x04);
}

INLINE void apply_round(state *s, int round) {
    const uint8_t *constant = round_constants[round];
    s->x[2] = word_xor(s->x[2], word_of_parts(constant[0], constant[1]));
    substitute(s, 0);
    substitute(s, 1);
    s->x[0] = SIGMA(s->x[0], 0, 19, 28);
    s->x[1] = SIGMA(s->x[1], 1, 61, 39);
    s->x[2] = SIGMA(s->x[2], 2, 1, 6);
    s->x[3] = SIGMA(s->x[3], 3, 10, 17);
    s->x[4] = SIGMA(s->x[4], 4, 7, 41);
}
