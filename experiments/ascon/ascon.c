// Ascon's mode: a duplex around the permutation. Only the loop over whole blocks of text is
// unrolled and keeps the state in registers; all else shares one small permutation.

#include "ascon.h"

#include <string.h>

#include "round.h"
#include "variant.h"

#define RATE_WORDS (RATE / 8)
#define ALIGNED __attribute__((aligned(4)))

typedef enum { ENCRYPT, DECRYPT } direction;

INLINE word load(const uint8_t *bytes) {
    uint32_t first, second;
    memcpy(&first, __builtin_assume_aligned(bytes, 4), 4);
    memcpy(&second, __builtin_assume_aligned(bytes + 4, 4), 4);
    if (BIG_ENDIAN_WORDS)
        return word_of((uint64_t)swap_bytes(first) << 32 | swap_bytes(second));
    return word_of((uint64_t)second << 32 | first);
}

INLINE void store(uint8_t *bytes, word x) {
    uint64_t value = value_of(x);
    uint32_t low = (uint32_t)value, high = (uint32_t)(value >> 32);
    uint32_t first = BIG_ENDIAN_WORDS ? swap_bytes(high) : low;
    uint32_t second = BIG_ENDIAN_WORDS ? swap_bytes(low) : high;
    memcpy(__builtin_assume_aligned(bytes, 4), &first, 4);
    memcpy(__builtin_assume_aligned(bytes + 4, 4), &second, 4);
}

static __attribute__((noinline)) void permute(state *s, int rounds) {
    state local = *s;
#pragma GCC unroll 1
    for (int round = ROUNDS - rounds; round < ROUNDS; round++)
        apply_round(&local, round);
    *s = local;
}

INLINE void absorb(word *into, const uint8_t *bytes, int words) {
    for (int i = 0; i < words; i++)
        into[i] = word_xor(into[i], load(bytes + 8 * i));
}

// The last block has fewer than RATE bytes, perhaps none.
static void absorb_last(state *s, const uint8_t *bytes, size_t length) {
    uint8_t block[RATE] ALIGNED = {0};
    memcpy(block, bytes, length);
    block[length] = PADDING;
    absorb(s->x, block, RATE_WORDS);
}

static void start(state *s, const uint8_t *ad, size_t ad_length, const uint8_t *nonce,
                  const uint8_t *key) {
    *s = (state){{word_of(INITIAL_VALUE), load(key), load(key + 8), load(nonce), load(nonce + 8)}};
    permute(s, ROUNDS);
    absorb(&s->x[3], key, 2);
    if (ad_length > 0) {
        for (; ad_length >= RATE; ad_length -= RATE, ad += RATE) {
            absorb(s->x, ad, RATE_WORDS);
            permute(s, BLOCK_ROUNDS);
        }
        absorb_last(s, ad, ad_length);
        permute(s, BLOCK_ROUNDS);
    }
    s->x[4] = word_xor(s->x[4], word_of(END_OF_AD));
}

INLINE void crypt_blocks(state *s, uint8_t *out, const uint8_t *in, size_t length, direction way) {
    state local = *s;
    for (const uint8_t *end = in + length; in != end; in += RATE, out += RATE) {
        for (int i = 0; i < RATE_WORDS; i++) {
            word given = load(in + 8 * i), sum = word_xor(local.x[i], given);
            store(out + 8 * i, sum);
            local.x[i] = way == ENCRYPT ? sum : given; // the ciphertext, either way
        }
#pragma GCC unroll 8
        for (int round = ROUNDS - BLOCK_ROUNDS; round < ROUNDS; round++)
            apply_round(&local, round);
    }
    *s = local;
}

INLINE void crypt_last(state *s, uint8_t *out, const uint8_t *in, size_t length, direction way) {
    uint8_t stream[RATE] ALIGNED;
    for (int i = 0; i < RATE_WORDS; i++)
        store(stream + 8 * i, s->x[i]);
    for (size_t i = 0; i < length; i++)
        out[i] = in[i] ^ stream[i];
    absorb_last(s, way == ENCRYPT ? in : out, length);
}

INLINE void crypt_text(state *s, uint8_t *out, const uint8_t *in, size_t length, direction way) {
    size_t whole = length - length % RATE;
    crypt_blocks(s, out, in, whole, way);
    crypt_last(s, out + whole, in + whole, length % RATE, way);
}

static void finish(state *s, uint8_t *tag, const uint8_t *key) {
    absorb(&s->x[RATE_WORDS], key, 2);
    permute(s, ROUNDS);
    absorb(&s->x[3], key, 2);
    store(tag, s->x[3]);
    store(tag + 8, s->x[4]);
}

void ascon_encrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    state s;
    uint32_t tag[ASCON_TAG_BYTES / 4];
    start(&s, ad, ad_length, nonce, key);
    crypt_text(&s, out, in, length, ENCRYPT);
    finish(&s, (uint8_t *)tag, key);
    for (size_t i = 0; i < sizeof tag; i++) // by bytes: the text may end inside a word
        out[length + i] = (uint8_t)(tag[i / 4] >> 8 * (i % 4));
}

bool ascon_decrypt(uint8_t *out, const uint8_t *in, size_t length, const uint8_t *ad,
                   size_t ad_length, const uint8_t *nonce, const uint8_t *key) {
    state s;
    uint32_t tag[ASCON_TAG_BYTES / 4];
    start(&s, ad, ad_length, nonce, key);
    crypt_text(&s, out, in, length, DECRYPT);
    finish(&s, (uint8_t *)tag, key);

    // No early exit: the time must not tell how much of a forged tag is right.
    uint8_t difference = 0;
    for (size_t i = 0; i < sizeof tag; i++)
        difference |= ((const uint8_t *)tag)[i] ^ in[length + i];
    if (difference != 0)
        memset(out, 0, length);
    return difference == 0;
}
