// Camellia: a Feistel network, with a keyed linear layer after every six rounds.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

enum { KL, KR, KA, KB };

// A subkey is the high or low half of one of those four 128-bit numbers, rotated to the left.
#define HIGH(source, rotation)                                                                     \
    { source, rotation }
#define LOW(source, rotation)                                                                      \
    { source, rotation + 64 }
#define BOTH(source, rotation) HIGH(source, rotation), LOW(source, rotation)

// clang-format off
static const struct { uint8_t source, offset; } subkeys[SUBKEYS] = {
    BOTH(KL, 0),                                                          // whitening
#if KEYSIZE == 128
    BOTH(KA, 0),  BOTH(KL, 15),              BOTH(KA, 15),  BOTH(KA, 30), // six rounds, then FL
    BOTH(KL, 45), HIGH(KA, 45), LOW(KL, 60), BOTH(KA, 60),  BOTH(KL, 77),
    BOTH(KL, 94), BOTH(KA, 94),              BOTH(KL, 111), BOTH(KA, 111), // ends with whitening
#else
    BOTH(KB, 0),  BOTH(KR, 15), BOTH(KA, 15),  BOTH(KR, 30),
    BOTH(KB, 30), BOTH(KL, 45), BOTH(KA, 45),  BOTH(KL, 60),
    BOTH(KR, 60), BOTH(KB, 60), BOTH(KL, 77),  BOTH(KA, 77),
    BOTH(KR, 94), BOTH(KA, 94), BOTH(KL, 111), BOTH(KB, 111),
#endif
};
// clang-format on

// From the square roots of the first six primes.
static const half_block sigma[6] = {
    {0xa09e667f, 0x3bcc908b}, {0xb67ae858, 0x4caa73b2}, {0xc6ef372f, 0xe94f82be},
    {0x54ff53a5, 0xf1d36f1c}, {0x10e527fa, 0xde682d1d}, {0xb05688c2, 0xb3e6c1fd},
};

INLINE half_block add(half_block a, half_block b) {
    return (half_block){a.high ^ b.high, a.low ^ b.low};
}

// A table's name says which S-box stands in which byte: together they do most of the P-function.
INLINE half_block f(half_block x, half_block key) {
    uint32_t u = xor_look_ups(x.high ^ key.high, sp1110, sp0222, sp3033, sp4404);
    uint32_t v = xor_look_ups(x.low ^ key.low, sp0222, sp3033, sp4404, sp1110);
    return (half_block){u ^ v, u ^ v ^ rotate_right(u, 8)};
}

INLINE half_block fl(half_block x, half_block key) {
    x.low ^= rotate_left(x.high & key.high, 1);
    x.high ^= x.low | key.low;
    return x;
}

INLINE half_block inverse_fl(half_block x, half_block key) {
    x.high ^= x.low | key.low;
    x.low ^= rotate_left(x.high & key.high, 1);
    return x;
}

// Two rounds on the XOR of a and b.
static void scramble(uint32_t out[4], const uint32_t a[4], const uint32_t b[4],
                     const half_block keys[2]) {
    half_block left = {a[0] ^ b[0], a[1] ^ b[1]}, right = {a[2] ^ b[2], a[3] ^ b[3]};
    right = add(right, f(left, keys[0]));
    left = add(left, f(right, keys[1]));
    out[0] = left.high;
    out[1] = left.low;
    out[2] = right.high;
    out[3] = right.low;
}

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    uint32_t k[4][4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        k[KL][i] = load_be(key, i);
        if (KEYSIZE == 128)
            k[KR][i] = 0;
        else
            k[KR][i] = 4 + i < KEYSIZE / 32 ? load_be(key, 4 + i) : ~k[KR][i % 2];
    }
    scramble(k[KA], k[KL], k[KR], &sigma[0]);
    scramble(k[KA], k[KA], k[KL], &sigma[2]);
    if (KEYSIZE > 128)
        scramble(k[KB], k[KA], k[KR], &sigma[4]);

    UNROLL
    for (int i = 0; i < SUBKEYS; i++) {
        const uint32_t *source = k[subkeys[i].source];
        unsigned offset = subkeys[i].offset;
        schedule->keys[i] = (half_block){bits_at(source, offset), bits_at(source, offset + 32)};
    }
}

// Decryption exchanges the two pairs of whitening keys, and walks through the others backwards.
INLINE void run(const half_block *first, const half_block *key, int step, const half_block *last,
                const uint8_t *in, uint8_t *out) {
    half_block left = add((half_block){load_be(in, 0), load_be(in, 1)}, first[0]);
    half_block right = add((half_block){load_be(in, 2), load_be(in, 3)}, first[1]);
    for (int group = 1;; group++) {
        UNROLL
        for (int pair = 0; pair < 3; pair++, key += 2 * step) {
            right = add(right, f(left, key[0]));
            left = add(left, f(right, key[step]));
        }
        if (group == GROUPS)
            break;
        left = fl(left, key[0]);
        right = inverse_fl(right, key[step]);
        key += 2 * step;
    }
    store_be(out, 0, right.high ^ last[0].high);
    store_be(out, 1, right.low ^ last[0].low);
    store_be(out, 2, left.high ^ last[1].high);
    store_be(out, 3, left.low ^ last[1].low);
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    const half_block *keys = schedule->keys;
    run(keys, &keys[2], 1, &keys[SUBKEYS - 2], in, out);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    const half_block *keys = schedule->keys;
    run(&keys[SUBKEYS - 2], &keys[SUBKEYS - 3], -1, keys, in, out);
}
