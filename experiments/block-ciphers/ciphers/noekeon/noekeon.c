// NOEKEON: a bit-sliced cipher on four words, with the same key in every round. Its steps are their
// own inverses, so decryption differs only in its key and in where the constants are added.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

static const uint32_t null_key[4] = {0};

INLINE uint32_t spread(uint32_t x) {
    return x ^ rotate_left(x, 8) ^ rotate_right(x, 8);
}

INLINE void theta(uint32_t a[4], const uint32_t key[4]) {
    uint32_t even = spread(a[0] ^ a[2]);
    a[1] ^= even ^ key[1];
    a[3] ^= even ^ key[3];
    uint32_t odd = spread(a[1] ^ a[3]);
    a[0] ^= odd ^ key[0];
    a[2] ^= odd ^ key[2];
}

INLINE void nonlinear_step(uint32_t a[4]) {
    a[1] ^= ~(a[3] | a[2]);
    a[0] ^= a[2] & a[1];
}

// Gamma is 32 S-boxes, each on one bit of every word. Pi1 and Pi2 rotate the words around it.
INLINE void pi_gamma_pi(uint32_t a[4]) {
    a[1] = rotate_left(a[1], 1);
    a[2] = rotate_left(a[2], 5);
    a[3] = rotate_left(a[3], 2);

    nonlinear_step(a);
    uint32_t first = a[0];
    a[0] = a[3];
    a[3] = first;
    a[2] ^= a[0] ^ a[1] ^ a[3];
    nonlinear_step(a);

    a[1] = rotate_right(a[1], 1);
    a[2] = rotate_right(a[2], 5);
    a[3] = rotate_right(a[3], 2);
}

INLINE void encrypt(uint32_t a[4], const uint32_t key[4]) {
    for (int round = 0;; round++) {
        a[0] ^= round_constants[round];
        theta(a, key);
        if (round == ROUNDS)
            break;
        pi_gamma_pi(a);
    }
}

// The working key is the key, encrypted under the null key. That thwarts related-key attacks.
void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    uint32_t a[4] = {load_be(key, 0), load_be(key, 1), load_be(key, 2), load_be(key, 3)};
    encrypt(a, null_key);
    UNROLL
    for (int i = 0; i < 4; i++)
        schedule->working_key[i] = a[i];
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    uint32_t a[4] = {load_be(in, 0), load_be(in, 1), load_be(in, 2), load_be(in, 3)};
    encrypt(a, schedule->working_key);
    UNROLL
    for (int i = 0; i < 4; i++)
        store_be(out, i, a[i]);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    uint32_t a[4] = {load_be(in, 0), load_be(in, 1), load_be(in, 2), load_be(in, 3)};
    cipher_schedule inverse = *schedule;
    theta(inverse.working_key, null_key);
    for (int round = ROUNDS;; round--) {
        theta(a, inverse.working_key);
        a[0] ^= round_constants[round];
        if (round == 0)
            break;
        pi_gamma_pi(a);
    }
    UNROLL
    for (int i = 0; i < 4; i++)
        store_be(out, i, a[i]);
}
