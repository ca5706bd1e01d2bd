// HIGHT: a generalised Feistel network on eight bytes.
//
// Byte 0 of key and block comes first, as in KISA's code; the paper prints it last. Each byte has a
// register, whose upper bits are ignored. A round should move every byte up by one place: here the
// bytes stay and their names move, and are back in place after eight rounds.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

#define X(n) x[((n) + 8 - round) % 8]

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    for (int i = 0; i < 4; i++) {
        schedule->whitening[i] = key[12 + i];
        schedule->whitening[4 + i] = key[i];
    }
    for (unsigned i = 0; i < 8; i++) {
        UNROLL
        for (unsigned j = 0; j < 16; j++)
            schedule->keys[16 * i + j] = key[j / 8 * 8 + (j - i) % 8] + delta[16 * i + j];
    }
}

// A sign of -1 undoes what a sign of 1 does, here and in mix.
INLINE void whiten(uint32_t x[8], int round, const uint8_t key[4], int sign) {
    X(0) += sign * key[0];
    X(2) ^= key[1];
    X(4) += sign * key[2];
    X(6) ^= key[3];
}

INLINE void mix(uint32_t x[8], int round, const uint8_t key[4], int sign) {
    X(1) += sign * (LOOK_UP(f1, X(0), 0) ^ key[0]);
    X(3) ^= LOOK_UP(f0, X(2), 0) + key[1];
    X(5) += sign * (LOOK_UP(f1, X(4), 0) ^ key[2]);
    X(7) ^= LOOK_UP(f0, X(6), 0) + key[3];
}

// The last round moves nothing, so the ciphertext keeps that round's names.
#define LAST 7

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    uint32_t x[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        x[i] = in[i];
    whiten(x, 0, &schedule->whitening[0], 1);
    for (int done = 0; done < ROUNDS; done += 8) {
        UNROLL
        for (int round = 0; round < 8; round++)
            mix(x, round, &schedule->keys[4 * (done + round)], 1);
    }
    whiten(x, LAST, &schedule->whitening[4], 1);
    UNROLL
    for (int i = 0, round = LAST; i < 8; i++)
        out[i] = (uint8_t)X(i);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    uint32_t x[8];
    UNROLL
    for (int i = 0, round = LAST; i < 8; i++)
        X(i) = in[i];
    whiten(x, LAST, &schedule->whitening[4], -1);
    for (int done = ROUNDS - 8; done >= 0; done -= 8) {
        UNROLL
        for (int round = 7; round >= 0; round--)
            mix(x, round, &schedule->keys[4 * (done + round)], -1);
    }
    whiten(x, 0, &schedule->whitening[0], -1);
    UNROLL
    for (int i = 0; i < 8; i++)
        out[i] = (uint8_t)x[i];
}
