// The rounds of the bundled Ascon that follow each block, with nothing else in the window.
// The fields data and result, and the parameters, are declared in experiment.toml.

#include <string.h>

#include "round.h"

#define BLOCK_ROUNDS 6

// Keeps the compiler from moving work out of the window, or merging the layers of two rounds.
INLINE void pin(state *s) {
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) {
        PROACT_PIN(s->x[i].part[0]);
        PROACT_PIN(s->x[i].part[1]);
    }
}

INLINE void apply_step(state *s, int round) {
#if defined(STEP_SBOX)
    (void)round;
    substitute(s, 0);
    substitute(s, 1);
#elif defined(STEP_LINEAR)
    (void)round;
    s->x[0] = SIGMA(s->x[0], 0, 19, 28);
    s->x[1] = SIGMA(s->x[1], 1, 61, 39);
    s->x[2] = SIGMA(s->x[2], 2, 1, 6);
    s->x[3] = SIGMA(s->x[3], 3, 10, 17);
    s->x[4] = SIGMA(s->x[4], 4, 7, 41);
#else
    apply_round(s, round);
#endif
}

int main(void) {
    uint64_t words[5];
    state s;
    memcpy(words, proact_in.data, sizeof words);
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        s.x[i] = word_of(words[i]);
    pin(&s);

    Trigger(1);
    pin(&s);
#pragma GCC unroll 6
    for (int round = ROUNDS - BLOCK_ROUNDS; round < ROUNDS; round++) {
        apply_step(&s, round);
        pin(&s);
    }
    Trigger(0);

    pin(&s);
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        words[i] = value_of(s.x[i]);
    memcpy(proact_out.result, words, sizeof words);
    return 0;
}
