// MISTY1: Feistel networks three deep. The cipher's round is FO, whose round is FI, whose rounds
// are S-boxes of 9 and 7 bits. Rounds are counted from 0.

#include "../block_cipher.h"
#include "../words.h"
#include "tables.h"

#define KEY(n) schedule->key[(n) % 8]
#define DERIVED(n) schedule->derived[(n) % 8]

// Half a block, as two 16-bit words.
typedef struct {
    uint32_t high, low;
} half_block;

INLINE uint32_t fi(uint32_t x, uint32_t key) {
    uint32_t nine = x >> 7, seven = x & 0x7f;
    nine = s9[nine] ^ seven;
    seven = s7[seven] ^ (nine & 0x7f) ^ key >> 9;
    nine = s9[nine ^ (key & 0x1ff)] ^ seven;
    return seven << 9 | nine;
}

// Adds FO of x to the other half.
INLINE void add_fo(const cipher_schedule *schedule, int round, half_block x, half_block *other) {
    x.high = fi(x.high ^ KEY(round), DERIVED(round + 5)) ^ x.low;
    x.low = fi(x.low ^ KEY(round + 2), DERIVED(round + 1)) ^ x.high;
    x.high = fi(x.high ^ KEY(round + 7), DERIVED(round + 3)) ^ x.low;
    other->high ^= x.low ^ KEY(round + 4);
    other->low ^= x.high;
}

// FL on both halves, before an even round and after the last.
INLINE void fl(const cipher_schedule *schedule, int round, half_block *left, half_block *right) {
    left->low ^= left->high & KEY(round / 2);
    left->high ^= left->low | DERIVED(round / 2 + 6);
    right->low ^= right->high & DERIVED(round / 2 + 2);
    right->high ^= right->low | KEY(round / 2 + 4);
}

INLINE void inverse_fl(const cipher_schedule *schedule, int round, half_block *left,
                       half_block *right) {
    left->high ^= left->low | DERIVED(round / 2 + 6);
    left->low ^= left->high & KEY(round / 2);
    right->high ^= right->low | KEY(round / 2 + 4);
    right->low ^= right->high & DERIVED(round / 2 + 2);
}

INLINE half_block load_half(const uint8_t *bytes, int index) {
    uint32_t word = load_be(bytes, index);
    return (half_block){word >> 16, word & 0xffff};
}

INLINE void store_half(uint8_t *bytes, int index, half_block x) {
    store_be(bytes, index, x.high << 16 | x.low);
}

void expand_key(cipher_schedule *schedule, const uint8_t *key) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        half_block two = load_half(key, i);
        KEY(2 * i) = (uint16_t)two.high;
        KEY(2 * i + 1) = (uint16_t)two.low;
    }
    UNROLL
    for (int i = 0; i < 8; i++)
        DERIVED(i) = (uint16_t)fi(KEY(i), KEY(i + 1));
}

void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    half_block left = load_half(in, 0), right = load_half(in, 1);
    UNROLL
    for (int round = 0; round < ROUNDS; round += 2) {
        fl(schedule, round, &left, &right);
        add_fo(schedule, round, left, &right);
        add_fo(schedule, round + 1, right, &left);
    }
    fl(schedule, ROUNDS, &left, &right);
    store_half(out, 0, right);
    store_half(out, 1, left);
}

void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out) {
    half_block right = load_half(in, 0), left = load_half(in, 1);
    inverse_fl(schedule, ROUNDS, &left, &right);
    UNROLL
    for (int round = ROUNDS - 2; round >= 0; round -= 2) {
        add_fo(schedule, round + 1, right, &left);
        add_fo(schedule, round, left, &right);
        inverse_fl(schedule, round, &left, &right);
    }
    store_half(out, 0, left);
    store_half(out, 1, right);
}
