// PRESENT-80, measured in two windows: the key schedule, then the cipher.
// The fields key, data and result, and the parameter IMPL, are declared in experiment.toml.

#include "present.h"

int main(void) {
    present_schedule schedule;

    Trigger(1);
    present_expand_key(&schedule, proact_in.key);
    Trigger(0);

    Trigger(1);
    present_encrypt(&schedule, proact_in.data, proact_out.result);
    Trigger(0);

    return 0;
}
