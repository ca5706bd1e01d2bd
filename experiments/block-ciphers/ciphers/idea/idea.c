// IDEA: XOR, addition modulo 2^16 and multiplication modulo 2^16 + 1, on four 16-bit words.
//
// The usual code leaks through time in three places: it branches on a factor of zero, reduces with
// a division, and inverts keys by Euclid's algorithm. This does none of them.

#include "../block_cipher.h"
#include "../words.h"

// The word 0 stands for 2^16, which is -1. So high * 2^16 + low is low - high, and a product with
// the word 0 is 1 minus the other factor.
INLINE uint16_t multiply(uint16_t a, uint16_t b) {
    uint32_t product = (uint32_t)a * b;
    uint32_t difference = (product & 0xffff) - (product >> 16);
    uint32_t if_zero = -(uint32_t)(product == 0);
    return (uint16_t)(difference + (difference >> 31) + ((1 - a - b) & if_zero));
}

// By Fermat, the inverse is x^(2^16 - 1). Each pass doubles the number of ones in the exponent.
static uint16_t invert(uint16_t x) {
    for (int ones = 1; ones < 16; ones *= 2) {
        uint16_t shifted = x;
        for (int i = 0; i < ones; i++)
            shifted = multiply(shifted, shifted);
        x = multiply(x, shifted);
    }
    return x;
}

// Eight subkeys at a time are cut from the key, which then rotates left by 25 bits.
void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    uint32_t words[4] = {load_be(key, 0), load_be(key, 1), load_be(key, 2), load_be(key, 3)};
    UNROLL
    for (unsigned i = 0; i < SUBKEYS; i += 2) {
        uint32_t two = bits_at(words, i / 8 * 25 + i % 8 * 16);
        schedule->keys[i] = (uint16_t)(two >> 16);
        schedule->keys[i + 1] = (uint16_t)two;
    }
}

void expand_decryption_key(cipher_schedule *schedule, const uint8_t *key) {
    cipher_schedule forward;
    expand_key(&forward, key);
    for (int round = 0; round <= ROUNDS; round++) {
        const uint16_t *from = &forward.keys[6 * (ROUNDS - round)];
        uint16_t *to = &schedule->keys[6 * round];
        int crossed = round != 0 && round != ROUNDS; // as the middle words are, between rounds
        to[0] = invert(from[0]);
        to[1] = (uint16_t)-from[1 + crossed];
        to[2] = (uint16_t)-from[2 - crossed];
        to[3] = invert(from[3]);
        if (round < ROUNDS) {
            to[4] = from[-2];
            to[5] = from[-1];
        }
    }
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    uint32_t first = load_be(in, 0), second = load_be(in, 1);
    uint16_t a = first >> 16, b = (uint16_t)first, c = second >> 16, d = (uint16_t)second;
    const uint16_t *key = schedule->keys;
    for (int round = 0; round < ROUNDS; round++, key += 6) {
        a = multiply(a, key[0]);
        b += key[1];
        c += key[2];
        d = multiply(d, key[3]);
        uint16_t p = multiply(a ^ c, key[4]);
        uint16_t q = multiply((b ^ d) + p, key[5]);
        p += q;
        a ^= q;
        d ^= p;
        uint16_t crossing = b ^ p;
        b = c ^ q;
        c = crossing;
    }
    store_be(out, 0, (uint32_t)multiply(a, key[0]) << 16 | (uint16_t)(c + key[1]));
    store_be(out, 1, (uint32_t)(b + key[2]) << 16 | multiply(d, key[3]));
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    encrypt_block(schedule, in, out);
}
