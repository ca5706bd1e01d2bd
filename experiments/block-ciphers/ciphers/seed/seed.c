// SEED: a Feistel network whose round mixes two words through three calls of G.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

#define GOLDEN_RATIO 0x9e3779b9

// Each table holds an S-box, and the masks that spread its output over the word.
INLINE uint32_t g(uint32_t x) {
    return xor_look_ups(x, ss[3], ss[2], ss[1], ss[0]);
}

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    uint32_t a = load_be(key, 0), b = load_be(key, 1), c = load_be(key, 2), d = load_be(key, 3);
    uint32_t constant = GOLDEN_RATIO;
    for (int round = 0; round < ROUNDS; round++) {
        schedule->keys[round][0] = g(a + c - constant);
        schedule->keys[round][1] = g(b - d + constant);
        constant = rotate_left(constant, 1);
        // The key's halves take turns to rotate by a byte: the first right, the second left.
        if (round % 2 == 0) {
            uint32_t high = a >> 8 | b << 24;
            b = b >> 8 | a << 24;
            a = high;
        } else {
            uint32_t high = c << 8 | d >> 24;
            d = d << 8 | c >> 24;
            c = high;
        }
    }
}

// Adds F of x to the other half.
INLINE void add_f(const uint32_t key[2], const uint32_t x[2], uint32_t other[2]) {
    uint32_t c = x[0] ^ key[0];
    uint32_t d = g(x[1] ^ key[1] ^ c);
    c = g(c + d);
    d = g(d + c);
    other[0] ^= c + d;
    other[1] ^= d;
}

INLINE void run(const cipher_schedule *schedule, int round, int step, const uint8_t *in,
                uint8_t *out) {
    uint32_t left[2] = {load_be(in, 0), load_be(in, 1)};
    uint32_t right[2] = {load_be(in, 2), load_be(in, 3)};
    for (int pair = 0; pair < ROUNDS / 2; pair++, round += 2 * step) {
        add_f(schedule->keys[round], right, left);
        add_f(schedule->keys[round + step], left, right);
    }
    store_be(out, 0, right[0]);
    store_be(out, 1, right[1]);
    store_be(out, 2, left[0]);
    store_be(out, 3, left[1]);
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, 0, 1, in, out);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, ROUNDS - 1, -1, in, out);
}
