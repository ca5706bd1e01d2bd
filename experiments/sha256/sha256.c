#include "sha256.h"

#include "word.h"

#define ROUNDS 64
#define STATE_WORDS 8
#define BLOCK_WORDS 16
#define BLOCK_BYTES (BLOCK_WORDS * sizeof(word))
#define LENGTH_BYTES (2 * sizeof(word))

// The fractional parts of the square roots, and of the cube roots, of the first primes.
static const word initial_state[STATE_WORDS] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

static const word round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

// The standard moves all eight variables along in each round. Here their names move instead:
// in round i, `a` is v[-i mod 8]. Unrolled eight times, every index is a constant.
INLINE void apply_round(word v[STATE_WORDS], unsigned i, word input) {
    word a = v[(0 - i) % 8], b = v[(1 - i) % 8], c = v[(2 - i) % 8], d = v[(3 - i) % 8];
    word e = v[(4 - i) % 8], f = v[(5 - i) % 8], g = v[(6 - i) % 8], h = v[(7 - i) % 8];
    word choice = g ^ (e & (f ^ g));
    word majority = b ^ ((a ^ b) & (b ^ c)); // this a ^ b is the next round's b ^ c
    word common = h + sum1(e) + choice + input;
    v[(3 - i) % 8] = d + common;
    v[(7 - i) % 8] = common + sum0(a) + majority;
}

static void compress(word state[STATE_WORDS], const uint8_t *block) {
    word w[ROUNDS], v[STATE_WORDS];
    for (int t = 0; t < BLOCK_WORDS; t++)
        w[t] = load_big_endian(block + t * sizeof(word));
#pragma GCC unroll 16
    for (int t = BLOCK_WORDS; t < ROUNDS; t++)
        w[t] = sigma1(w[t - 2]) + w[t - 7] + sigma0(w[t - 15]) + w[t - 16];

    for (int i = 0; i < STATE_WORDS; i++)
        v[i] = state[i];
#pragma GCC unroll 1
    for (unsigned t = 0; t < ROUNDS; t += 8) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++)
            apply_round(v, i, round_constants[t + i] + w[t + i]);
    }
    for (int i = 0; i < STATE_WORDS; i++)
        state[i] += v[i];
}

void sha256(uint8_t digest[SHA256_DIGEST_BYTES], const uint8_t *message, size_t length) {
    word state[STATE_WORDS];
    memcpy(state, initial_state, sizeof state);

    size_t rest = length;
    for (; rest >= BLOCK_BYTES; rest -= BLOCK_BYTES, message += BLOCK_BYTES)
        compress(state, message);

    // The padding: a one bit, zeros, and the length in bits, which may need a block of its own.
    uint8_t last[BLOCK_BYTES] __attribute__((aligned(4))) = {0};
    memcpy(last, message, rest);
    last[rest] = 0x80;
    if (rest >= BLOCK_BYTES - LENGTH_BYTES) {
        compress(state, last);
        memset(last, 0, sizeof last);
    }
    uint64_t bits = (uint64_t)length * 8;
    store_big_endian(last + BLOCK_BYTES - 2 * sizeof(word), (word)(bits >> 32));
    store_big_endian(last + BLOCK_BYTES - sizeof(word), (word)bits);
    compress(state, last);

    for (int i = 0; i < STATE_WORDS; i++)
        store_big_endian(digest + i * sizeof(word), state[i]);
}
