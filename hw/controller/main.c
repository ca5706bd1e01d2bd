/* The controller sleeps until a request arrives, and serves it. */
#include "commands.h"

static bool await_target_or_stop(void) {
    return !(wait_for(PROACT_EVENT_IDLE | PROACT_EVENT_STOP) & PROACT_EVENT_STOP);
}

static void serve_mailbox(void) {
    REGISTER(RESPONSE_LENGTH) =
        serve_request(WORDS_AT(PROACT_CONTROLLER_REQUEST), REGISTER(REQUEST_LENGTH),
                      WORDS_AT(PROACT_CONTROLLER_RESPONSE), await_target_or_stop);
}

int main(void) {
    for (;;) {
        wait_for(PROACT_EVENT_REQUEST);
        serve_mailbox();
    }
}
