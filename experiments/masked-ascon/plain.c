// The masked permutation as a paper would give it. Every value that this source names is
// independent of the state, so it is secure at first order in the probing model. On Ibex it leaks.

#ifdef VERSION_PLAIN

#include "masked.h"

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    uint64_t s0, s1;
} shared;

INLINE uint64_t random_word(void) {
    const uint64_t low = proact_random();
    return (uint64_t)proact_random() << 32 | low;
}

INLINE shared add(shared a, shared b) {
    a.s0 ^= b.s0;
    a.s1 ^= b.s1;
    return a;
}

// x ^ (~a & b). A fresh mask covers each share before the products are added to it.
INLINE shared chi(shared x, shared a, shared b) {
    const uint64_t fresh = random_word();
    x.s0 ^= fresh;
    x.s0 ^= ~a.s0 & b.s0;
    x.s0 ^= ~a.s0 & b.s1;
    x.s1 ^= fresh;
    x.s1 ^= a.s1 & b.s1;
    x.s1 ^= a.s1 & b.s0;
    return x;
}

INLINE uint64_t rotate(uint64_t word, int bits) {
    return word >> bits | word << (64 - bits);
}

INLINE shared diffuse(shared x, int first, int second) {
    x.s0 ^= rotate(x.s0, first) ^ rotate(x.s0, second);
    x.s1 ^= rotate(x.s1, first) ^ rotate(x.s1, second);
    return x;
}

INLINE void apply_round(shared x[5], uint64_t constant) {
    x[2].s0 ^= constant;

    x[0] = add(x[0], x[4]);
    x[4] = add(x[4], x[3]);
    x[2] = add(x[2], x[1]);
    shared y0 = chi(x[0], x[1], x[2]);
    shared y1 = chi(x[1], x[2], x[3]);
    shared y2 = chi(x[2], x[3], x[4]);
    shared y3 = chi(x[3], x[4], x[0]);
    shared y4 = chi(x[4], x[0], x[1]);
    y1 = add(y1, y0);
    y0 = add(y0, y4);
    y3 = add(y3, y2);
    y2.s0 = ~y2.s0;

    x[0] = diffuse(y0, 19, 28);
    x[1] = diffuse(y1, 61, 39);
    x[2] = diffuse(y2, 1, 6);
    x[3] = diffuse(y3, 10, 17);
    x[4] = diffuse(y4, 7, 41);
}

void masked_permute(masked_state *state) {
    shared x[5];
    for (int i = 0; i < 5; i++)
        x[i] = (shared){state->share[0][i], state->share[1][i]};
    for (int constant = 0xf0; constant >= 0x4b; constant -= 0x0f)
        apply_round(x, constant);
    for (int i = 0; i < 5; i++) {
        state->share[0][i] = x[i].s0;
        state->share[1][i] = x[i].s1;
    }
}

#endif
