// Try: ibexlab time timing-leaks --set EXAMPLE=power, and then with --set VERSION=repaired.

#include "operation.h"

int main(void) {
    Trigger(1);
    operate(proact_out.result, proact_in.secret, proact_in.data);
    Trigger(0);
    return 0;
}
