// What SHA-256 and SHA-512 have in common. Include it after the type `word` and its functions,
// ROUNDS, STATE_WORDS, initial_state and round_constants.
#pragma once

#define BLOCK_WORDS 16
#define BLOCK_BYTES (BLOCK_WORDS * sizeof(word))
#define LENGTH_BYTES (2 * sizeof(word))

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

INLINE void sha2(uint8_t *digest, const uint8_t *message, size_t length) {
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
    if (sizeof(word) < sizeof bits)
        store_big_endian(last + BLOCK_BYTES - 2 * sizeof(word), (word)(bits >> 32));
    store_big_endian(last + BLOCK_BYTES - sizeof(word), (word)bits);
    compress(state, last);

    for (int i = 0; i < STATE_WORDS; i++)
        store_big_endian(digest + i * sizeof(word), state[i]);
}
