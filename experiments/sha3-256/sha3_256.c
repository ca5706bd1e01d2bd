// The sponge around Keccak-f[1600]. Lane (x, y) of the state has the index x + 5y.

#include "sha3_256.h"

#include <string.h>

#include "lane.h"

#define ROUNDS 24
#define LANES 25
#define RATE_BYTES 136

#if defined(USE_ASM)

void keccak_f1600(lane state[LANES]); // in keccak_f1600.S

#else

// Unrolled, every index and every distance of a rotation is a constant.
#define UNROLLED _Pragma("GCC unroll 5")

static const uint64_t round_constants[ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static const uint8_t rho_distances[5][5] = {
    {0, 1, 62, 28, 27},  {36, 44, 6, 55, 20}, {3, 10, 43, 25, 39},
    {41, 45, 15, 21, 8}, {18, 2, 61, 56, 14},
};

// Finishes one row of `out` at a time, so that a lane is stored only once.
static __attribute__((noinline)) void apply_round(lane *out, const lane *in, int round) {
    lane parity[5], theta[5];
    UNROLLED
    for (int x = 0; x < 5; x++) {
        parity[x] = in[x];
        UNROLLED
        for (int y = 1; y < 5; y++)
            parity[x] = lane_xor(parity[x], in[x + 5 * y]);
    }
    UNROLLED
    for (int x = 0; x < 5; x++)
        theta[x] = lane_xor(parity[(x + 4) % 5], lane_rotate(parity[(x + 1) % 5], 1));

    UNROLLED
    for (int y = 0; y < 5; y++) {
        lane row[5];
        UNROLLED
        for (int x = 0; x < 5; x++) {
            int from_x = (x + 3 * y) % 5, from_y = x; // pi, backwards
            lane mixed = lane_xor(in[from_x + 5 * from_y], theta[from_x]);
            row[x] = lane_rotate(mixed, rho_distances[from_y][from_x]);
        }
        UNROLLED
        for (int x = 0; x < 5; x++) // chi
            out[x + 5 * y] = lane_xor(row[x], lane_and_not(row[(x + 2) % 5], row[(x + 1) % 5]));
    }
    out[0] = lane_xor(out[0], lane_of(round_constants[round])); // iota
}

INLINE void keccak_f1600(lane state[LANES]) {
    lane other[LANES];
    for (int round = 0; round < ROUNDS; round += 2) {
        apply_round(other, state, round);
        apply_round(state, other, round + 1);
    }
}

#endif

static void absorb(lane state[LANES], const uint8_t *block) {
    for (int i = 0; i < RATE_BYTES / 8; i++) {
        uint32_t low, high;
        memcpy(&low, __builtin_assume_aligned(block + 8 * i, 4), 4);
        memcpy(&high, __builtin_assume_aligned(block + 8 * i + 4, 4), 4);
        state[i] = lane_xor(state[i], lane_of((uint64_t)high << 32 | low));
    }
    keccak_f1600(state);
}

void sha3_256(uint8_t digest[SHA3_256_DIGEST_BYTES], const uint8_t *message, size_t length) {
    lane state[LANES] = {0};
    for (; length >= RATE_BYTES; length -= RATE_BYTES, message += RATE_BYTES)
        absorb(state, message);

    // The bits 01 that mark SHA-3, then the padding 10...01.
    uint8_t last[RATE_BYTES] __attribute__((aligned(4))) = {0};
    memcpy(last, message, length);
    last[length] = 0x06;
    last[RATE_BYTES - 1] |= 0x80;
    absorb(state, last);

    for (int i = 0; i < SHA3_256_DIGEST_BYTES / 8; i++) {
        uint64_t value = value_of(state[i]);
        memcpy(__builtin_assume_aligned(digest + 8 * i, 4), &value, sizeof value);
    }
}
