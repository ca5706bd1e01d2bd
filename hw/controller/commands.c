#include "commands.h"

/* How far a request has been read and its response written. */
typedef struct {
    const volatile uint32_t *in, *in_end;
    volatile uint32_t *out, *out_end;
    await_target_fn await_target; /* which also tells the doors apart */
} exchange_t;

enum {
    RECORD_WORDS = PROACT_RECORD_WINDOW_COUNT / 4 + 1,
    RUN_ARGUMENTS = 5,
};

/* The door through which code memory was last changed. A run is refused at the other, and after a
 * reset, since its host would take the result for that of its own program. */
static await_target_fn loaded_through;

void commands_init(void) {
    loaded_through = 0;
}

static bool has_arguments(const exchange_t *exchange, uint32_t words) {
    return (uint32_t)(exchange->in_end - exchange->in) >= words;
}

static bool has_room(const exchange_t *exchange, uint32_t words) {
    return (uint32_t)(exchange->out_end - exchange->out) >= words;
}

/* Whether the host may name this range: whole words within one of the target's memories. */
static bool is_open_range(uint32_t address, uint32_t bytes) {
    const uint32_t device = address & 0xff000000;
    const uint32_t offset = address - device;
    uint32_t size = 0;
    if (device == PROACT_CONTROLLER_DATA || device == PROACT_CONTROLLER_IMAGE) {
        size = IDENTITY(DATA_BYTES);
    } else if (device == PROACT_CONTROLLER_CODE) {
        size = IDENTITY(CODE_BYTES);
    }
    return (address | bytes) % 4 == 0 && offset < size && bytes <= size - offset;
}

static void copy(volatile uint32_t *to, const volatile uint32_t *from, uint32_t words) {
    for (; words >= 4; words -= 4, to += 4, from += 4) {
        to[0] = from[0];
        to[1] = from[1];
        to[2] = from[2];
        to[3] = from[3];
    }
    while (words--) {
        *to++ = *from++;
    }
}

static void answer(exchange_t *exchange, uint32_t address, uint32_t words) {
    copy(exchange->out, WORDS_AT(address), words);
    exchange->out += words;
}

static void clear(volatile uint32_t *to, uint32_t words) {
#pragma GCC unroll 8
    for (uint32_t i = 0; i < words; i++) {
        to[i] = 0;
    }
}

static uint32_t checksum(const volatile uint32_t *from, uint32_t words) {
    REGISTER(CRC) = ~0u;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < words; i++) {
        REGISTER(CRC_DATA) = from[i];
    }
    return ~REGISTER(CRC);
}

/* Answers with the count, then with what it says is in use. Long ranges come in pieces, so the
 * second argument says how much of the count the earlier pieces have covered. */
static uint32_t read_counted(exchange_t *exchange, uint32_t address, uint32_t bytes) {
    if (!has_arguments(exchange, 2)) {
        return PROACT_REPLY_BAD_COMMAND;
    }
    const uint32_t count_address = *exchange->in++;
    const uint32_t covered = *exchange->in++;
    if (!is_open_range(count_address, 4)) {
        return PROACT_REPLY_BAD_RANGE;
    }
    if (!has_room(exchange, 1 + bytes / 4)) {
        return PROACT_REPLY_TOO_LONG;
    }
    const uint32_t count = *WORDS_AT(count_address);
    const uint32_t left = count > covered ? count - covered : 0;
    *exchange->out++ = count;
    answer(exchange, address, ((left < bytes ? left : bytes) + 3) / 4);
    return PROACT_REPLY_OK;
}

/* The commands whose first arguments are an address and a length. */
static uint32_t serve_range(exchange_t *exchange, uint32_t command) {
    if (!has_arguments(exchange, 2)) {
        return PROACT_REPLY_BAD_COMMAND;
    }
    const uint32_t address = *exchange->in++;
    const uint32_t bytes = *exchange->in++;
    const uint32_t words = bytes / 4;
    if (!is_open_range(address, bytes)) {
        return PROACT_REPLY_BAD_RANGE;
    }
    if (address >> 24 == PROACT_CONTROLLER_CODE >> 24 &&
        (command == PROACT_COMMAND_WRITE || command == PROACT_COMMAND_CLEAR)) {
        loaded_through = exchange->await_target;
    }
    switch (command) {
    case PROACT_COMMAND_WRITE:
        if (!has_arguments(exchange, words)) {
            return PROACT_REPLY_BAD_COMMAND;
        }
        copy(WORDS_AT(address), exchange->in, words);
        exchange->in += words;
        return PROACT_REPLY_OK;
    case PROACT_COMMAND_READ:
        if (!has_room(exchange, words)) {
            return PROACT_REPLY_TOO_LONG;
        }
        answer(exchange, address, words);
        return PROACT_REPLY_OK;
    case PROACT_COMMAND_READ_COUNTED:
        return read_counted(exchange, address, bytes);
    case PROACT_COMMAND_CLEAR:
        clear(WORDS_AT(address), words);
        return PROACT_REPLY_OK;
    case PROACT_COMMAND_CHECKSUM:
        if (!has_room(exchange, 1)) {
            return PROACT_REPLY_TOO_LONG;
        }
        *exchange->out++ = checksum(WORDS_AT(address), words);
        return PROACT_REPLY_OK;
    default:
        return PROACT_REPLY_BAD_COMMAND;
    }
}

static uint32_t restore(void) {
    REGISTER(ACTION) = PROACT_ACTION_RESTORE;
    wait_for(PROACT_EVENT_IDLE);
    return PROACT_REPLY_OK;
}

/* Answers with the hardware's record, also of a run that the host has stopped. */
static uint32_t run(exchange_t *exchange) {
    if (loaded_through != exchange->await_target) {
        return PROACT_REPLY_NOT_LOADED;
    }
    if (!has_arguments(exchange, RUN_ARGUMENTS)) {
        return PROACT_REPLY_BAD_COMMAND;
    }
    if (!has_room(exchange, RECORD_WORDS + 2 * PROACT_CHIP_WINDOWS)) {
        return PROACT_REPLY_TOO_LONG;
    }
    REGISTER(SEED_LOW) = *exchange->in++;
    REGISTER(SEED_HIGH) = *exchange->in++;
    REGISTER(LIMIT_LOW) = *exchange->in++;
    REGISTER(LIMIT_HIGH) = *exchange->in++;
    REGISTER(OPTIONS) = *exchange->in++;
    REGISTER(ACTION) = PROACT_ACTION_START;

    const bool stopped = !exchange->await_target();
    if (stopped) {
        REGISTER(ACTION) = PROACT_ACTION_HALT;
        wait_for(PROACT_EVENT_IDLE);
    }

    const uint32_t windows = *WORDS_AT(PROACT_CONTROLLER_RECORD + PROACT_RECORD_WINDOW_COUNT);
    answer(exchange, PROACT_CONTROLLER_RECORD, RECORD_WORDS);
    answer(exchange, PROACT_CONTROLLER_RECORD + PROACT_RECORD_WINDOWS,
           2 * (windows < PROACT_CHIP_WINDOWS ? windows : PROACT_CHIP_WINDOWS));
    return stopped ? PROACT_REPLY_STOPPED : PROACT_REPLY_OK;
}

/* Flattened, so that the exchange lives in registers: a batch spends a third of its time here. */
__attribute__((flatten)) uint32_t serve_request(const volatile uint32_t *request,
                                                uint32_t request_bytes, volatile uint32_t *response,
                                                await_target_fn await_target) {
    exchange_t exchange = {
        .in = request,
        .in_end = request + request_bytes / 4,
        .out = response + 1,
        .out_end = response + PROACT_CHIP_PACKET_BYTES / 4,
        .await_target = await_target,
    };
    uint32_t reply =
        request_bytes <= PROACT_CHIP_PACKET_BYTES ? PROACT_REPLY_OK : PROACT_REPLY_TOO_LONG;
    while (reply == PROACT_REPLY_OK && has_arguments(&exchange, 1)) {
        const uint32_t command = *exchange.in++;
        if (command == PROACT_COMMAND_RESTORE) {
            reply = restore();
        } else if (command == PROACT_COMMAND_RUN) {
            reply = run(&exchange);
        } else {
            reply = serve_range(&exchange, command);
        }
    }
    response[0] = reply;
    return 4 * (uint32_t)(exchange.out - response);
}
