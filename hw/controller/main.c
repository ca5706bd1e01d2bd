/* The controller sleeps until a request arrives at either door, and serves it. */
#include "commands.h"
#include "serial.h"

static bool await_target_or_stop(void) {
    return !(wait_for(PROACT_EVENT_IDLE | PROACT_EVENT_STOP) & PROACT_EVENT_STOP);
}

static void serve_mailbox(void) {
    REGISTER(RESPONSE_LENGTH) =
        serve_request(WORDS_AT(PROACT_CONTROLLER_REQUEST), REGISTER(REQUEST_LENGTH),
                      WORDS_AT(PROACT_CONTROLLER_RESPONSE), await_target_or_stop);
}

int main(void) {
    commands_init();
    serial_init();
    for (;;) {
        if (wait_for(PROACT_EVENT_REQUEST | PROACT_EVENT_RECEIVED) & PROACT_EVENT_REQUEST) {
            serve_mailbox();
        } else {
            serve_serial();
        }
    }
}
