/* Gives its input back. */
#include <string.h>

int main(void) {
    Trigger(1);
    memcpy(PROACT_OUT, PROACT_IN, proact_input_length());
    Trigger(0);
    return 0;
}
