// Decryption undoes the steps of layers.h, last first: it separates the bytes of the two halves,
// sends bit n of byte j to bit j of nibble n, and applies the inverse S-box.

#include "present.h"

#include "layers.h"

#define INVERSE_SBOX_NIBBLES UINT64_C(0xa970364bd21c8fe5)

#if defined(USE_ZBKB_ZBKX)

static inline uint32_t zip(uint32_t x) {
    __asm__("zip %0, %1" : "=r"(x) : "r"(x));
    return x;
}

// Half 0 comes from the state's even bytes, and half 1 from its odd ones.
static inline uint32_t unpermute(uint32_t high, uint32_t low, int half) {
    return zip(zip(xperm8(low, half ? 0xffff0301 : 0xffff0200) |
                   xperm8(high, half ? 0x0301ffff : 0x0200ffff)));
}

static inline uint32_t unsubstitute(uint32_t x) {
    return xperm4((uint32_t)INVERSE_SBOX_NIBBLES, x) |
           xperm4(INVERSE_SBOX_NIBBLES >> 32, x ^ 0x88888888);
}

#else

// Two tables, which the compiler works out from the meaning that ENTRY has at the time.
#undef ENTRY
#define SPREAD_NIBBLE(x) (((x)&1) | ((x)&2) << 3 | ((x)&4) << 6 | ((x)&8) << 9)
#define ENTRY(byte) (SPREAD_NIBBLE(byte) | SPREAD_NIBBLE((byte) / 16) << 16)
static const uint32_t bits_to_nibbles[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                              ENTRIES_64(192)};

#undef ENTRY
#define INVERSE_SBOX(nibble) (INVERSE_SBOX_NIBBLES >> 4 * (nibble)&0xf)
#define ENTRY(byte) (INVERSE_SBOX((byte) % 16) | INVERSE_SBOX((byte) / 16) << 4)
static const uint8_t inverse_sboxes[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                            ENTRIES_64(192)};

// Half 0 comes from the state's even bytes, and half 1 from its odd ones.
static inline uint32_t unpermute(uint32_t high, uint32_t low, int half) {
    low >>= 8 * half;
    high >>= 8 * half;
    return bits_to_nibbles[low & 0xff] | bits_to_nibbles[low >> 16 & 0xff] << 1 |
           bits_to_nibbles[high & 0xff] << 2 | bits_to_nibbles[high >> 16 & 0xff] << 3;
}

static inline uint32_t unsubstitute(uint32_t x) {
    return inverse_sboxes[x & 0xff] | inverse_sboxes[x >> 8 & 0xff] << 8 |
           inverse_sboxes[x >> 16 & 0xff] << 16 | (uint32_t)inverse_sboxes[x >> 24] << 24;
}

#endif

void present_decrypt(const present_schedule *schedule, const uint8_t in[8], uint8_t out[8]) {
    uint64_t state = load_big_endian(in) ^ schedule->round_keys[PRESENT_ROUNDS];
    for (int round = PRESENT_ROUNDS - 1; round >= 0; round--) {
        uint32_t high = (uint32_t)(state >> 32), low = (uint32_t)state;
        state = join(unsubstitute(unpermute(high, low, 1)), unsubstitute(unpermute(high, low, 0)));
        state ^= schedule->round_keys[round];
    }
    for (int i = 7; i >= 0; i--, state >>= 8)
        out[i] = (uint8_t)state;
}
