#include "chacha20.h"

#include "words.h"

enum { KEY_AT = 4, COUNTER_AT = 12, NONCE_AT = 13, DOUBLE_ROUNDS = 10 };

// The only place where zbkb helps: one instruction in place of three.
INLINE uint32_t rotate_left(uint32_t x, unsigned bits) {
#if defined(USE_ZBKB)
    __asm__("ror%i2 %0, %1, %2" : "=r"(x) : "r"(x), "rI"(32 - bits));
    return x;
#else
    return x << bits | x >> (32 - bits);
#endif
}

INLINE void quarter_round(uint32_t *x, int a, int b, int c, int d) {
    x[a] += x[b];
    x[d] = rotate_left(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotate_left(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotate_left(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotate_left(x[b] ^ x[c], 7);
}

void chacha20_start(chacha20 *cipher, const uint8_t *key, const uint8_t *nonce) {
    static const uint8_t constants[] __attribute__((aligned(4))) = "expand 32-byte k";
    for (int i = 0; i < 4; i++)
        cipher->input[i] = load_word(constants + 4 * i);
    for (int i = 0; i < 8; i++)
        cipher->input[KEY_AT + i] = load_word(key + 4 * i);
    cipher->input[COUNTER_AT] = 0;
    for (int i = 0; i < 3; i++)
        cipher->input[NONCE_AT + i] = load_word(nonce + 4 * i);
}

void chacha20_block(chacha20 *cipher, uint32_t stream[CHACHA20_WORDS]) {
    uint32_t x[CHACHA20_WORDS]; // every index is a constant, so these are registers
#pragma GCC unroll 16
    for (int i = 0; i < CHACHA20_WORDS; i++)
        x[i] = cipher->input[i];
    for (int round = 0; round < DOUBLE_ROUNDS; round++) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
#pragma GCC unroll 16
    for (int i = 0; i < CHACHA20_WORDS; i++)
        stream[i] = x[i] + cipher->input[i];
    cipher->input[COUNTER_AT]++;
}

#if defined(USE_ASM)

// In chacha20_blocks.S. `length` is a multiple of the block's, and not 0.
void chacha20_xor_blocks(chacha20 *cipher, uint8_t *out, const uint8_t *in, size_t length);

void chacha20_xor(chacha20 *cipher, uint8_t *out, const uint8_t *in, size_t length) {
    uint32_t stream[CHACHA20_WORDS];
    size_t rest = length % sizeof stream, whole = length - rest;
    if (whole > 0)
        chacha20_xor_blocks(cipher, out, in, whole);
    if (rest == 0)
        return;
    chacha20_block(cipher, stream);
    in += whole;
    out += whole;
    for (size_t i = 0; i < rest / 4; i++)
        store_word(out + 4 * i, load_word(in + 4 * i) ^ stream[i]);
    for (size_t i = rest - rest % 4; i < rest; i++)
        out[i] = in[i] ^ ((const uint8_t *)stream)[i];
}

#else

void chacha20_xor(chacha20 *cipher, uint8_t *out, const uint8_t *in, size_t length) {
    uint32_t stream[CHACHA20_WORDS];
    for (; length >= sizeof stream; length -= sizeof stream) {
        chacha20_block(cipher, stream);
        for (int i = 0; i < CHACHA20_WORDS; i++, in += 4, out += 4)
            store_word(out, load_word(in) ^ stream[i]);
    }
    if (length > 0) {
        chacha20_block(cipher, stream);
        for (size_t i = 0; i < length; i++)
            out[i] = in[i] ^ ((const uint8_t *)stream)[i];
    }
}

#endif
