// The key schedule of PRESENT-128, from the paper's Appendix II.

#include "present.h"

#include "layers.h"

void present_expand_key_128(present_schedule *schedule, const uint8_t key[16]) {
    uint64_t top = load_big_endian(key), bottom = load_big_endian(key + 8);
    schedule->round_keys[0] = top;
    for (uint32_t round = 1; round <= PRESENT_ROUNDS; round++) {
        uint64_t rotated = top << 61 | bottom >> 3; // left by 61
        bottom = bottom << 61 | top >> 3;
        uint32_t nibbles = (uint32_t)(rotated >> 56);
        nibbles = sbox(nibbles >> 4) << 4 | sbox(nibbles & 0xf);
        top = (uint64_t)nibbles << 56 | (rotated & (UINT64_MAX >> 8));
        top ^= round >> 2; // the counter goes into bits 66 to 62
        bottom ^= (uint64_t)round << 62;
        schedule->round_keys[round] = top;
    }
}
