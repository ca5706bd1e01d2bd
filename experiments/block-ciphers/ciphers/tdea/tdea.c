// TDEA: DES encrypts, decrypts and encrypts, under three keys or with the first again as the third.
// With one key the first two steps cancel, and it is DES. The keys' parity bits are ignored.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

// Exchanges the bits of `b` under the mask with those of `a` that are `distance` higher.
INLINE void exchange(uint32_t *a, uint32_t *b, int distance, uint32_t mask) {
    uint32_t difference = (*a >> distance ^ *b) & mask;
    *b ^= difference;
    *a ^= difference << distance;
}

// It transposes the block as a matrix of 8 x 8 bits, with rows and columns reordered.
INLINE void initial_permutation(uint32_t *left, uint32_t *right) {
    exchange(left, right, 4, 0x0f0f0f0f);
    exchange(left, right, 16, 0x0000ffff);
    exchange(right, left, 2, 0x33333333);
    exchange(right, left, 8, 0x00ff00ff);
    exchange(left, right, 1, 0x55555555);
}

INLINE void final_permutation(uint32_t *left, uint32_t *right) {
    exchange(left, right, 1, 0x55555555);
    exchange(right, left, 8, 0x00ff00ff);
    exchange(right, left, 2, 0x33333333);
    exchange(left, right, 16, 0x0000ffff);
    exchange(left, right, 4, 0x0f0f0f0f);
}

// Permuted choice 1: 28 bits of the key.
static uint32_t choose(const uint8_t key[8], const uint8_t positions[28]) {
    uint32_t half = 0;
    for (int i = 0; i < 28; i++)
        half = half << 1 | (key[positions[i] / 8] >> (7 - positions[i] % 8) & 1);
    return half;
}

// Permuted choice 2, a nibble at a time: the key bits of four S-boxes, the even ones on top.
INLINE uint32_t compress(uint32_t half, const uint32_t tables[7][16]) {
    uint32_t chosen = 0;
    UNROLL
    for (int nibble = 0; nibble < 7; nibble++)
        chosen |= tables[nibble][half >> 4 * nibble & 0xf];
    return chosen;
}

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    static const uint8_t shifts[ROUNDS] = {1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1};
    for (int n = 0; n < DES_KEYS; n++, key += 8) {
        uint32_t c = choose(key, pc1[0]), d = choose(key, pc1[1]);
        for (int round = 0; round < ROUNDS; round++) {
            int shift = shifts[round];
            c = (c << shift | c >> (28 - shift)) & 0x0fffffff;
            d = (d << shift | d >> (28 - shift)) & 0x0fffffff;
            uint32_t first = compress(c, pc2_c), second = compress(d, pc2_d);
            schedule->keys[n][round] =
                (round_key){(first & 0xffff0000) | second >> 16, first << 16 | (second & 0xffff)};
        }
    }
}

// The halves are kept rotated left by one bit. Then the expansion costs one rotation: each byte
// holds the input of an odd S-box, and four bits higher lies that of an even one. The tables hold
// the S-boxes together with the permutation P.
INLINE uint32_t f(uint32_t x, round_key key) {
    uint32_t even = (rotate_right(x, 4) ^ key.even) & 0x3f3f3f3f;
    uint32_t odd = (x ^ key.odd) & 0x3f3f3f3f;
    return xor_look_ups(even, sp[0], sp[2], sp[4], sp[6]) ^
           xor_look_ups(odd, sp[1], sp[3], sp[5], sp[7]);
}

// Between two steps, the final permutation and the initial one cancel.
INLINE void run(const cipher_schedule *schedule, int decrypts, const uint8_t *in, uint8_t *out) {
    uint32_t left = load_be(in, 0), right = load_be(in, 1);
    initial_permutation(&left, &right);
    left = rotate_left(left, 1);
    right = rotate_left(right, 1);
    for (unsigned n = 0; n < 3; n++) {
        const round_key *keys = schedule->keys[(decrypts ? 2 - n : n) % DES_KEYS];
        int backwards = decrypts != (n == 1), step = backwards ? -1 : 1;
        for (int round = backwards ? ROUNDS - 1 : 0; 0 <= round && round < ROUNDS;
             round += 2 * step) {
            left ^= f(right, keys[round]);
            right ^= f(left, keys[round + step]);
        }
        uint32_t last = right;
        right = left;
        left = last;
    }
    left = rotate_right(left, 1);
    right = rotate_right(right, 1);
    final_permutation(&left, &right);
    store_be(out, 0, left);
    store_be(out, 1, right);
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, 0, in, out);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, 1, in, out);
}
