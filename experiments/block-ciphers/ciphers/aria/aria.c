// ARIA: a substitution-permutation network whose diffusion layer is its own inverse.
//
// That layer, a 16 x 16 matrix over bytes, is the product of four cheap steps: replace each byte by
// the XOR of the three others in its word; mix the words; reorder the bytes of each word; and mix
// the words again. The tables hold the S-boxes together with the first step.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

// The fraction of 1 / pi.
static const aria_block constants[3] = {
    {{0x517cc1b7, 0x27220a94, 0xfe13abe8, 0xfa9a6ee0}},
    {{0x6db14acc, 0x9e21c820, 0xff28b1d5, 0xef5de2b0}},
    {{0xdb92371d, 0x2126e970, 0x03249775, 0x04e8c90e}},
};

INLINE void mix_words(uint32_t x[4]) {
    x[1] ^= x[2];
    x[2] ^= x[3];
    x[0] ^= x[1];
    x[3] ^= x[1];
    x[2] ^= x[0];
    x[1] ^= x[2];
}

// The last three steps. Word number `kept` keeps the order of its bytes.
INLINE void diffuse(uint32_t x[4], int kept) {
    mix_words(x);
    x[kept ^ 1] = rotate_right(swap_bytes(x[kept ^ 1]), 16);
    x[kept ^ 2] = rotate_right(x[kept ^ 2], 16);
    x[kept ^ 3] = swap_bytes(x[kept ^ 3]);
    mix_words(x);
}

INLINE void odd_round(uint32_t x[4], const aria_block *key) {
    UNROLL
    for (int i = 0; i < 4; i++)
        x[i] = xor_look_ups(x[i] ^ key->word[i], sb1, sb2, sb3, sb4);
    diffuse(x, 0);
}

// The tables are laid out for odd rounds. Here they leave each word rotated by 16 bits, which
// another order of bytes makes up for.
INLINE void even_round(uint32_t x[4], const aria_block *key) {
    UNROLL
    for (int i = 0; i < 4; i++)
        x[i] = xor_look_ups(x[i] ^ key->word[i], sb3, sb4, sb1, sb2);
    diffuse(x, 2);
}

// The S-boxes of an even round, without diffusion.
INLINE uint32_t substitute(uint32_t x) {
    return (LOOK_UP(sb3, x, 3) & 0xff000000) | (LOOK_UP(sb4, x, 2) & 0x00ff0000) |
           (LOOK_UP(sb1, x, 1) & 0x0000ff00) | (LOOK_UP(sb2, x, 0) & 0x000000ff);
}

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    // Three Feistel rounds make W1 to W3 from the key's halves. before[n] is W(n - 1).
    uint32_t before[5][4], (*w)[4] = before + 1;
    UNROLL
    for (int i = 0; i < 4; i++) {
        w[0][i] = load_be(key, i);
        before[0][i] = 4 + i < KEYSIZE / 32 ? load_be(key, 4 + i) : 0;
    }
    UNROLL
    for (int n = 0; n < 3; n++) {
        uint32_t x[4] = {w[n][0], w[n][1], w[n][2], w[n][3]};
        const aria_block *constant = &constants[(KEYSIZE / 64 - 2 + n) % 3];
        if (n == 1)
            even_round(x, constant);
        else
            odd_round(x, constant);
        UNROLL
        for (int i = 0; i < 4; i++)
            w[n + 1][i] = x[i] ^ before[n][i];
    }

    static const uint8_t left_rotations[5] = {128 - 19, 128 - 31, 61, 31, 19};
    for (unsigned n = 0; n <= ROUNDS; n++) {
        unsigned rotation = left_rotations[n / 4];
        UNROLL
        for (int i = 0; i < 4; i++)
            schedule->keys[n].word[i] = w[n % 4][i] ^ bits_at(w[(n + 1) % 4], rotation + 32 * i);
    }
}

// The same keys in reverse, the inner ones passed through the diffusion layer.
void expand_decryption_key(cipher_schedule *schedule, const uint8_t *key) {
    cipher_schedule forward;
    expand_key(&forward, key);
    schedule->keys[0] = forward.keys[ROUNDS];
    schedule->keys[ROUNDS] = forward.keys[0];
    for (int n = 1; n < ROUNDS; n++) {
        uint32_t *x = schedule->keys[n].word;
        UNROLL
        for (int i = 0; i < 4; i++) {
            uint32_t word = forward.keys[ROUNDS - n].word[i];
            uint32_t pairs = word ^ rotate_right(word, 16);
            x[i] = word ^ pairs ^ rotate_right(pairs, 8);
        }
        diffuse(x, 0);
    }
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    uint32_t x[4] = {load_be(in, 0), load_be(in, 1), load_be(in, 2), load_be(in, 3)};
    const aria_block *keys = schedule->keys;
    for (int round = 0;; round += 2) {
        odd_round(x, &keys[round]);
        if (round == ROUNDS - 2)
            break;
        even_round(x, &keys[round + 1]);
    }
    UNROLL
    for (int i = 0; i < 4; i++)
        store_be(out, i, substitute(x[i] ^ keys[ROUNDS - 1].word[i]) ^ keys[ROUNDS].word[i]);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    encrypt_block(schedule, in, out);
}
