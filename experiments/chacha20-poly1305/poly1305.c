// Arithmetic modulo p = 2^130 - 5 in five limbs of 26 bits. RISC-V has no carry flag; with such
// limbs a whole column of products fits in 64 bits, and carries wait until its end.

#include "poly1305.h"

#include "words.h"

#define LIMBS POLY1305_LIMBS
#define LIMB_BITS 26
#define LIMB_MASK ((UINT32_C(1) << LIMB_BITS) - 1)
#define BLOCK_BYTES 16
#define BIT_128 (UINT32_C(1) << (128 - 4 * LIMB_BITS)) // in the top limb

INLINE void split(uint32_t limbs[LIMBS], const uint32_t words[4]) {
    limbs[0] = words[0] & LIMB_MASK;
    for (int i = 1; i < 4; i++)
        limbs[i] = (words[i - 1] >> (32 - 6 * i) | words[i] << 6 * i) & LIMB_MASK;
    limbs[4] = words[3] >> 8;
}

// x = x * r. Limbs of x may have 27 bits and a little more; afterwards only x[1] exceeds 26.
INLINE void multiply(uint32_t x[LIMBS], const uint32_t r[LIMBS]) {
    uint32_t product[LIMBS], carry = 0;
#pragma GCC unroll 5
    for (int i = 0; i < LIMBS; i++) {
        uint64_t column = carry;
#pragma GCC unroll 5
        for (int j = 0; j < LIMBS; j++) // 2^130 = 5, so what passes the top comes back fivefold
            column += (uint64_t)x[j] * (j <= i ? r[i - j] : 5 * r[LIMBS + i - j]);
        product[i] = (uint32_t)column & LIMB_MASK;
        carry = (uint32_t)(column >> LIMB_BITS);
    }
    // The top column has no fivefold terms, so its carry is below 2^29.2 and this cannot overflow.
    product[0] += 5 * carry;
    product[1] += product[0] >> LIMB_BITS;
    product[0] &= LIMB_MASK;
    for (int i = 0; i < LIMBS; i++)
        x[i] = product[i];
}

static void absorb_blocks(poly1305 *mac, const uint8_t *bytes, size_t blocks) {
    uint32_t sum[LIMBS];
    for (int i = 0; i < LIMBS; i++)
        sum[i] = mac->sum[i];
    for (; blocks > 0; blocks--, bytes += BLOCK_BYTES) {
        uint32_t words[4], block[LIMBS];
        for (int i = 0; i < 4; i++)
            words[i] = load_word(bytes + 4 * i);
        split(block, words);
        block[4] |= BIT_128;
        for (int i = 0; i < LIMBS; i++)
            sum[i] += block[i];
        multiply(sum, mac->r);
    }
    for (int i = 0; i < LIMBS; i++)
        mac->sum[i] = sum[i];
}

void poly1305_start(poly1305 *mac, const uint32_t key[8]) {
    const uint32_t clamped[4] = {key[0] & 0x0fffffff, key[1] & 0x0ffffffc, key[2] & 0x0ffffffc,
                                 key[3] & 0x0ffffffc};
    split(mac->r, clamped);
    memset(mac->sum, 0, sizeof mac->sum);
    memcpy(mac->s, key + 4, sizeof mac->s);
}

void poly1305_absorb_padded(poly1305 *mac, const uint8_t *bytes, size_t length) {
    size_t rest = length % BLOCK_BYTES;
    absorb_blocks(mac, bytes, length / BLOCK_BYTES);
    if (rest > 0) {
        uint8_t last[BLOCK_BYTES] __attribute__((aligned(4))) = {0};
        memcpy(last, bytes + length - rest, rest);
        absorb_blocks(mac, last, 1);
    }
}

void poly1305_finish(poly1305 *mac, uint32_t tag[4]) {
    const uint32_t *sum = mac->sum;

    // The sum is below 2p. It is p or more exactly if adding 5 carries into bit 130.
    uint32_t too_large = 5;
    for (int i = 0; i < LIMBS; i++)
        too_large = (too_large + sum[i]) >> LIMB_BITS;

    // Modulo 2^128, subtracting p is adding 5. Limb i + 1 starts at bit 26 - 6i of word i.
    uint64_t column = sum[0] + 5 * too_large;
    for (int i = 0; i < 4; i++) {
        column += (uint64_t)sum[i + 1] * (UINT32_C(1) << (LIMB_BITS - 6 * i)) + mac->s[i];
        tag[i] = (uint32_t)column;
        column >>= 32;
    }
}
