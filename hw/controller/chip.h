/* The hardware as the controller's firmware sees it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proact_map.h"

#define WORDS_AT(address) ((volatile uint32_t *)(address))
#define REGISTER(name) (*WORDS_AT(PROACT_CONTROLLER_REGISTERS + PROACT_REGISTER_##name))
#define IDENTITY(name) (*WORDS_AT(PROACT_CONTROLLER_IDENTITY + PROACT_IDENTITY_WORD_##name))

/* Sleeps, with the clock stopped, until one of `events` holds. Returns those that do. */
static inline uint32_t wait_for(uint32_t events) {
    REGISTER(WAKE_ON) = events;
    uint32_t happened;
    while (!(happened = REGISTER(EVENTS) & events)) {
        __asm__ volatile("wfi");
    }
    return happened;
}
