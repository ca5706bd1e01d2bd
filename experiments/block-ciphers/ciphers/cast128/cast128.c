// CAST-128: a Feistel network with three kinds of round, and rotations that depend on the key.

#include "../block_cipher.h"
#include "../words.h"
#include "sboxes.h"

#include <string.h>

// The S-box of byte n of four words. As in the RFC, byte 0 is the most significant.
#define S(box, words, n) LOOK_UP(s##box, words[(n) / 4], 3 - (n) % 4)
#define MIX(words, a, b, c, d) (S(5, words, a) ^ S(6, words, b) ^ S(7, words, c) ^ S(8, words, d))

static void z_from_x(uint32_t z[4], const uint32_t x[4]) {
    z[0] = x[0] ^ MIX(x, 13, 15, 12, 14) ^ S(7, x, 8);
    z[1] = x[2] ^ MIX(z, 0, 2, 1, 3) ^ S(8, x, 10);
    z[2] = x[3] ^ MIX(z, 7, 6, 5, 4) ^ S(5, x, 9);
    z[3] = x[1] ^ MIX(z, 10, 9, 11, 8) ^ S(6, x, 11);
}

static void x_from_z(uint32_t x[4], const uint32_t z[4]) {
    x[0] = z[2] ^ MIX(z, 5, 7, 4, 6) ^ S(7, z, 0);
    x[1] = z[0] ^ MIX(x, 0, 2, 1, 3) ^ S(8, z, 2);
    x[2] = z[1] ^ MIX(x, 7, 6, 5, 4) ^ S(5, z, 1);
    x[3] = z[3] ^ MIX(x, 10, 9, 11, 8) ^ S(6, z, 3);
}

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    _Alignas(uint32_t) uint8_t padded[16] = {0};
    memcpy(padded, key, KEYSIZE / 8);
    uint32_t z[4],
        x[4] = {load_be(padded, 0), load_be(padded, 1), load_be(padded, 2), load_be(padded, 3)};

    for (uint32_t *k = schedule->keys; k < schedule->keys + 32; k += 16) {
        z_from_x(z, x);
        k[0] = MIX(z, 8, 9, 7, 6) ^ S(5, z, 2);
        k[1] = MIX(z, 10, 11, 5, 4) ^ S(6, z, 6);
        k[2] = MIX(z, 12, 13, 3, 2) ^ S(7, z, 9);
        k[3] = MIX(z, 14, 15, 1, 0) ^ S(8, z, 12);
        x_from_z(x, z);
        k[4] = MIX(x, 3, 2, 12, 13) ^ S(5, x, 8);
        k[5] = MIX(x, 1, 0, 14, 15) ^ S(6, x, 13);
        k[6] = MIX(x, 7, 6, 8, 9) ^ S(7, x, 3);
        k[7] = MIX(x, 5, 4, 10, 11) ^ S(8, x, 7);
        z_from_x(z, x);
        k[8] = MIX(z, 3, 2, 12, 13) ^ S(5, z, 9);
        k[9] = MIX(z, 1, 0, 14, 15) ^ S(6, z, 12);
        k[10] = MIX(z, 7, 6, 8, 9) ^ S(7, z, 2);
        k[11] = MIX(z, 5, 4, 10, 11) ^ S(8, z, 6);
        x_from_z(x, z);
        k[12] = MIX(x, 8, 9, 7, 6) ^ S(5, x, 3);
        k[13] = MIX(x, 10, 11, 5, 4) ^ S(6, x, 7);
        k[14] = MIX(x, 12, 13, 3, 2) ^ S(7, x, 8);
        k[15] = MIX(x, 14, 15, 1, 0) ^ S(8, x, 13);
    }
}

// The kinds of round differ in the order in which they use addition, XOR and subtraction.
INLINE uint32_t f(const cipher_schedule *schedule, int round, uint32_t x) {
    uint32_t mask = schedule->keys[round];
    int kind = round % 3;
    x = kind == 0 ? mask + x : kind == 1 ? mask ^ x : mask - x;
    x = rotate_left_by_secret(x, schedule->keys[16 + round]);
    uint32_t a = LOOK_UP(s1, x, 3), b = LOOK_UP(s2, x, 2);
    uint32_t c = LOOK_UP(s3, x, 1), d = LOOK_UP(s4, x, 0);
    return kind == 0 ? (a ^ b) - c + d : kind == 1 ? (a - b + c) ^ d : ((a + b) ^ c) - d;
}

INLINE void run(const cipher_schedule *schedule, int round, int step, const uint8_t *in,
                uint8_t *out) {
    uint32_t left = load_be(in, 0), right = load_be(in, 1);
    UNROLL
    for (int pair = 0; pair < ROUNDS / 2; pair++, round += 2 * step) {
        left ^= f(schedule, round, right);
        right ^= f(schedule, round + step, left);
    }
    store_be(out, 0, right);
    store_be(out, 1, left);
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, 0, 1, in, out);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, ROUNDS - 1, -1, in, out);
}
