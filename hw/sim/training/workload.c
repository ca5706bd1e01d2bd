/* A target program with the instruction mix of a cipher. It computes nothing of use, and runs
 * until the cycle limit. */
#include <stdint.h>

#include "proact_map.h"

static inline uint32_t rotate(uint32_t word, int bits) {
    return word << bits | word >> (32 - bits);
}

void _start(void) {
    volatile uint32_t *const table = (uint32_t *)PROACT_TARGET_DATA;
    volatile uint8_t *const bytes = (uint8_t *)PROACT_TARGET_DATA;
    uint32_t a = 1, b = 2, c = 3;

    *(volatile uint32_t *)(PROACT_TARGET_PORTS + PROACT_PORT_TRIGGER_ON) = 0;
    for (uint32_t round = 0;; round++) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            a ^= table[(b >> 8 * i) & 0xff] ^ table[c & 0xff];
            b = rotate(a + b, 7) ^ (~a & c);
            c += bytes[a >> 24];
        }
        table[round & 0x3f] = a;
        bytes[round & 0xff] = (uint8_t)b;
        if (round % 4 == 0) {
            c = (uint32_t)((uint64_t)a * b >> 16);
        }
    }
}
