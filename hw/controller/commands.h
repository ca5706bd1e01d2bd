/* The command set, which is the same behind every door. See docs/chip.md. */
#pragma once

#include "chip.h"

/* Sleeps until the target is idle. Returns false if the host asked to stop before that. */
typedef bool (*await_target_fn)(void);

void commands_init(void);

/* Serves the commands in a request, and returns the length of the response in bytes. */
uint32_t serve_request(const volatile uint32_t *request, uint32_t request_bytes,
                       volatile uint32_t *response, await_target_fn await_target);
