#include "present.h"

#include "layers.h"

void present_expand_key(present_schedule *schedule, const uint8_t key[10]) {
    // The key register: bits 79 to 16, which are the round key, and bits 15 to 0.
    uint64_t top = load_big_endian(key);
    uint32_t bottom = (uint32_t)key[8] << 8 | key[9];
    schedule->round_keys[0] = top;
    for (uint32_t round = 1; round <= PRESENT_ROUNDS; round++) {
        uint64_t rotated = top << 61 | (uint64_t)bottom << 45 | top >> 19; // left by 61
        bottom = (uint32_t)top >> 3 & 0xffff;
        top = (uint64_t)sbox((uint32_t)(rotated >> 60)) << 60 | (rotated & (UINT64_MAX >> 4));
        top ^= round >> 1; // the counter goes into bits 19 to 15
        bottom ^= (round & 1) << 15;
        schedule->round_keys[round] = top;
    }
}

void present_encrypt(const present_schedule *schedule, const uint8_t in[8], uint8_t out[8]) {
    uint64_t state = load_big_endian(in);
    for (int round = 0; round < PRESENT_ROUNDS; round++)
        state = substitute_and_permute(state ^ schedule->round_keys[round]);
    state ^= schedule->round_keys[PRESENT_ROUNDS];
    for (int i = 7; i >= 0; i--, state >>= 8)
        out[i] = (uint8_t)state;
}
