/* Frames on the UART: header, body and CRC-32, between SLIP delimiters (RFC 1055). */
#pragma once

#include "chip.h"

typedef struct {
    uint16_t kind;
    uint16_t sequence;
    uint32_t session;
    uint16_t offset;
    uint16_t size;
} header_t;

typedef struct {
    header_t header;
    uint32_t body[PROACT_WIRE_BODY_BYTES / 4 + 1]; /* the CRC lands behind it */
} frame_t;

typedef enum { FRAME_NONE, FRAME_DAMAGED, FRAME_GOOD } arrival_t;

extern frame_t received;
extern uint32_t received_body_bytes;

void frames_init(void);

/* Takes the bytes that are waiting, up to the end of a frame. */
arrival_t receive_frame(void);

/* Throws away the bytes that are waiting. */
void discard_waiting(void);

/* Returns when the last bit has left. */
void send_frame(const header_t *header, const volatile void *body, uint32_t body_bytes);
