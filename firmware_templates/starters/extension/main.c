/* Uses the instruction of xmine.sv on two words. The first run builds a simulator that has it. */
#include <string.h>

#include "xmine.h"

int main(void) {
    uint32_t words[2];

    Trigger(1);
    memcpy(words, PROACT_IN, sizeof words);
    const uint32_t mixed = xorrot(words[0], words[1]);
    memcpy(PROACT_OUT, &mixed, sizeof mixed);
    Trigger(0);

    return 0;
}
