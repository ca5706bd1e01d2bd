// SIMON-128: a Feistel network of rotations, AND and XOR.
//
// Key and block are little-endian, as in the designers' implementation guide and in Crypto++. So
// their bytes are in the reverse of the order in which the paper prints them.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

#define KEY_WORDS (KEYSIZE / 64)

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    word64 *k = schedule->keys;
    for (int i = 0; i < KEY_WORDS; i++)
        k[i] = load64(key, i);
    for (int i = KEY_WORDS; i < ROUNDS; i++) {
        word64 mixed = right64(k[i - 1], 3);
        if (KEY_WORDS == 4)
            mixed = xor64(mixed, k[i - 3]);
        mixed = xor64(xor64(mixed, right64(mixed, 1)), xor64(k[i - KEY_WORDS], THREE));
        const uint8_t *z = KEY_WORDS == 2 ? z2 : KEY_WORDS == 3 ? z3 : z4;
        k[i] = (word64){~mixed.a ^ z[i - KEY_WORDS], ~mixed.b};
    }
}

INLINE word64 f(word64 x, word64 key) {
    return xor64(xor64(and64(left64(x, 1), left64(x, 8)), left64(x, 2)), key);
}

// Decryption is encryption with the words exchanged and the keys reversed. `x_at` is x's place.
INLINE void run(const word64 *keys, int step, int x_at, const uint8_t *in, uint8_t *out) {
    word64 x = load64(in, x_at), y = load64(in, 1 - x_at);
    for (int round = 0; round + 1 < ROUNDS; round += 2) {
        y = xor64(y, f(x, keys[round * step]));
        x = xor64(x, f(y, keys[(round + 1) * step]));
    }
    if (ROUNDS % 2 == 1) {
        word64 next = xor64(y, f(x, keys[(ROUNDS - 1) * step]));
        y = x;
        x = next;
    }
    store64(out, x_at, x);
    store64(out, 1 - x_at, y);
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(&schedule->keys[0], 1, 1, in, out);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(&schedule->keys[ROUNDS - 1], -1, 0, in, out);
}
