// Shares the state, permutes it, and joins it again. Only the permutation is in the window, since
// the other two steps handle the bare state. The fields are declared in experiment.toml.

#include <string.h>

#include "masked.h"

static masked_state state;

static __attribute__((noinline)) void split(void) {
    memcpy(state.share[0], proact_in.state, sizeof state.share[0]);
    proact_random_bytes(state.share[1], sizeof state.share[1]);
    for (int i = 0; i < 5; i++)
        state.share[0][i] ^= state.share[1][i];
}

static __attribute__((noinline)) void join(void) {
    for (int i = 0; i < 5; i++)
        state.share[0][i] ^= state.share[1][i];
    memcpy(proact_out.result, state.share[0], sizeof state.share[0]);
}

// What split() leaves in the registers and on the load bus would leak when it is replaced.
static __attribute__((noinline)) void forget_state(void) {
#ifdef __riscv
    __asm__ volatile(".irp r, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7\n"
                     "li \\r, 0\n"
                     ".endr" ::
                         : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3", "a4",
                           "a5", "a6", "a7");
#endif
    (void)proact_random();
}

int main(void) {
    split();
    forget_state();
    Trigger(1);
    masked_permute(&state);
    Trigger(0);
    join();
    return 0;
}
