/* Adds one to every input byte, and times the loop.
 *
 * PROACT_IN, PROACT_OUT, Trigger() and the stdint.h types need no include. */
#include <stdio.h>

int main(void) {
    const size_t length = proact_input_length();

    Trigger(1);
    for (size_t i = 0; i < length; i++) {
        PROACT_OUT[i] = PROACT_IN[i] + 1;
    }
    Trigger(0);

    /* A note names a value, to be compared with the one in reference.py. It has no instruction, but
     * inside the loop above it would keep the compiler from adding four bytes at once. */
    for (size_t i = 0; i < length; i++) {
        PROACT_NOTE("sum", PROACT_OUT[i]);
    }

    printf("processed %u bytes\n", (unsigned)length);
    return 0; /* anything else marks the run as failed */
}
