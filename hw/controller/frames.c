#include "frames.h"

/* What is left in the CRC after a message and its own checksum. */
#define CRC_RESIDUE 0xdebb20e3u

frame_t received;
uint32_t received_body_bytes;

static uint32_t length;
static bool escaped;

void frames_init(void) {
    length = 0;
    escaped = false;
}

static void feed_crc(uint8_t byte) {
    *(volatile uint8_t *)&REGISTER(CRC_DATA) = byte;
}

static arrival_t finish_frame(void) {
    const uint32_t bytes = length;
    frames_init();
    if (bytes < sizeof(header_t) + 4) {
        return FRAME_NONE; /* the gap between two frames, or noise in it */
    }
    if (bytes > sizeof received || bytes % 4) {
        return FRAME_DAMAGED;
    }
    REGISTER(CRC) = ~0u;
    for (uint32_t i = 0; i < bytes / 4; i++) {
        REGISTER(CRC_DATA) = WORDS_AT(&received)[i];
    }
    received_body_bytes = bytes - sizeof(header_t) - 4;
    return REGISTER(CRC) == CRC_RESIDUE ? FRAME_GOOD : FRAME_DAMAGED;
}

arrival_t receive_frame(void) {
    while (REGISTER(EVENTS) & PROACT_EVENT_RECEIVED) {
        uint8_t byte = (uint8_t)REGISTER(UART_DATA);
        if (byte == PROACT_WIRE_END) {
            return finish_frame();
        }
        if (byte == PROACT_WIRE_ESCAPE) {
            escaped = true;
            continue;
        }
        if (escaped) {
            byte = byte == PROACT_WIRE_ESCAPED_END ? PROACT_WIRE_END : PROACT_WIRE_ESCAPE;
            escaped = false;
        }
        if (length < sizeof received) {
            ((uint8_t *)&received)[length] = byte;
        }
        length += length <= sizeof received; /* one past the end marks it as too long */
    }
    return FRAME_NONE;
}

void discard_waiting(void) {
    while (REGISTER(EVENTS) & PROACT_EVENT_RECEIVED) {
        (void)REGISTER(UART_DATA);
    }
}

static void send_byte(uint8_t byte) {
    wait_for(PROACT_EVENT_SENT);
    REGISTER(UART_DATA) = byte;
}

static void send_escaped(const volatile void *content, uint32_t count) {
    for (const volatile uint8_t *next = content; count; count--) {
        const uint8_t byte = *next++;
        feed_crc(byte);
        if (byte == PROACT_WIRE_END || byte == PROACT_WIRE_ESCAPE) {
            send_byte(PROACT_WIRE_ESCAPE);
            send_byte(byte == PROACT_WIRE_END ? PROACT_WIRE_ESCAPED_END
                                              : PROACT_WIRE_ESCAPED_ESCAPE);
        } else {
            send_byte(byte);
        }
    }
}

void send_frame(const header_t *header, const volatile void *body, uint32_t body_bytes) {
    send_byte(PROACT_WIRE_END);
    REGISTER(CRC) = ~0u;
    send_escaped(header, sizeof *header);
    send_escaped(body, body_bytes);
    const uint32_t crc = ~REGISTER(CRC);
    send_escaped(&crc, sizeof crc);
    send_byte(PROACT_WIRE_END);
    wait_for(PROACT_EVENT_SENT);
}
