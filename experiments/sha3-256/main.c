// SHA3-256, measured in one window, padding included.
// The fields data and result, and the parameter IMPL, are declared in experiment.toml.

#include "sha3_256.h"

int main(void) {
    Trigger(1);
    sha3_256(proact_out.result, proact_in.data, proact_in.data_length);
    Trigger(0);
    return 0;
}
