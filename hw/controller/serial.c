/* Requests and responses cross in fragments, each of which can be repeated without harm. A request
 * runs when its last fragment brings a new sequence number, and so never twice. */
#include "serial.h"

#include "commands.h"
#include "frames.h"

enum { NO_SESSION = 0, SMALLEST_DIVISOR = 8 };

static uint32_t request[PROACT_CHIP_PACKET_BYTES / 4];
static uint32_t response[PROACT_CHIP_PACKET_BYTES / 4];
static uint32_t response_bytes;
static uint32_t session;
static uint16_t served; /* the sequence number of the request that `response` answers */

void serial_init(void) {
    frames_init();
    session = NO_SESSION;
}

/* Answers the frame that was just received, with its own header. */
static void reply(uint16_t kind, const volatile void *body, uint32_t body_bytes) {
    received.header.kind = kind;
    send_frame(&received.header, body, body_bytes);
}

static void send_response(header_t asked) {
    const uint32_t left = asked.offset < response_bytes ? response_bytes - asked.offset : 0;
    const uint32_t bytes = left < asked.size ? left : asked.size;
    asked.kind = PROACT_FRAME_DATA;
    asked.size = (uint16_t)response_bytes;
    send_frame(&asked, (const uint8_t *)response + (left ? asked.offset : 0), bytes);
}

/* While the target runs, the host may ask whether the chip is alive, or stop the run. A new host
 * stops it too: the one that started it is gone. */
static bool await_target(void) {
    while (!(wait_for(PROACT_EVENT_IDLE | PROACT_EVENT_RECEIVED) & PROACT_EVENT_IDLE)) {
        if (receive_frame() != FRAME_GOOD) {
            continue;
        }
        const header_t *header = &received.header;
        if (header->session != session) {
            if (header->kind == PROACT_FRAME_HELLO) {
                return false;
            }
        } else if (header->kind == PROACT_FRAME_STOP && header->sequence == served) {
            return false;
        } else {
            reply(PROACT_FRAME_BUSY, 0, 0);
        }
    }
    return true;
}

static void greet(void) {
    if (received.header.session != session) {
        session = received.header.session;
        served = 0;
        response_bytes = 0;
    }
    reply(PROACT_FRAME_IDENTITY, WORDS_AT(PROACT_CONTROLLER_IDENTITY), PROACT_IDENTITY_WORD_BYTES);
}

static void take_fragment(void) {
    header_t header = received.header;
    const uint32_t end = header.offset + received_body_bytes;
    if (end > sizeof request || header.offset % 4) {
        reply(PROACT_FRAME_AGAIN, 0, 0);
        return;
    }
    for (uint32_t i = 0; i < received_body_bytes / 4; i++) {
        request[header.offset / 4 + i] = received.body[i];
    }
    if (header.kind == PROACT_FRAME_PUT) {
        received.header.offset = (uint16_t)end;
        reply(PROACT_FRAME_STORED, 0, 0);
        return;
    }
    served = header.sequence;
    response_bytes = serve_request(request, end, response, await_target);
    header.offset = 0;
    send_response(header);
}

static void serve_frame(void) {
    header_t *header = &received.header;
    const bool is_fragment = header->kind == PROACT_FRAME_PUT || header->kind == PROACT_FRAME_GO;
    if (header->kind == PROACT_FRAME_HELLO) {
        greet();
    } else if (header->session != session || session == NO_SESSION) {
        reply(PROACT_FRAME_STRANGER, 0, 0);
    } else if (header->kind == PROACT_FRAME_SET_RATE && header->size >= SMALLEST_DIVISOR) {
        reply(PROACT_FRAME_STORED, 0, 0);
        REGISTER(UART_DIVISOR) = header->size;
    } else if (header->sequence == served) {
        header->offset = is_fragment ? 0 : header->offset;
        send_response(*header);
    } else if (header->sequence == (uint16_t)(served + 1) && is_fragment) {
        take_fragment();
    } else {
        reply(PROACT_FRAME_AGAIN, 0, 0);
    }
}

void serve_serial(void) {
    const arrival_t arrival = receive_frame();
    if (arrival == FRAME_GOOD) {
        serve_frame();
    } else if (arrival == FRAME_DAMAGED) {
        received.header.session = session;
        reply(PROACT_FRAME_AGAIN, 0, 0);
        /* A frame that came meanwhile has overflowed the FIFO and lost its end. Kept, it would do
         * the same to the next one, and so on for ever. */
        discard_waiting();
    }
}
