// GOST 28147-89: 32 Feistel rounds, whose keys are the key's own words. All is little-endian.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

#if defined(SBOXES_CRYPTOPRO)
#define TABLES cryptopro_tables
#else
#define TABLES test_tables
#endif

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    UNROLL
    for (int i = 0; i < 8; i++)
        schedule->keys[i] = load_le(key, i);
}

// Each table holds two 4-bit S-boxes, and the rotation by 11 bits that follows them.
INLINE uint32_t f(uint32_t x) {
    return xor_look_ups(x, TABLES[3], TABLES[2], TABLES[1], TABLES[0]);
}

INLINE void eight_rounds(uint32_t n[2], const uint32_t *key, int step) {
    UNROLL
    for (int round = 0; round < 8; round++)
        n[1 - round % 2] ^= f(n[round % 2] + key[round * step]);
}

// Four passes over the key: some forwards, and the rest backwards.
INLINE void run(const cipher_schedule *schedule, int forwards, const uint8_t *in, uint8_t *out) {
    uint32_t n[2] = {load_le(in, 0), load_le(in, 1)};
    for (int pass = 0; pass < forwards; pass++)
        eight_rounds(n, &schedule->keys[0], 1);
    for (int pass = forwards; pass < 4; pass++)
        eight_rounds(n, &schedule->keys[7], -1);
    store_le(out, 0, n[1]);
    store_le(out, 1, n[0]);
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, 3, in, out);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    run(schedule, 1, in, out);
}
