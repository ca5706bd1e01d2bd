/* Private to the run-time library. */
#pragma once

#include "proact.h"

/* A word that the host reads after the run. */
#define RUNTIME_WORD(name) (*(volatile uint32_t *)(PROACT_TARGET_RUNTIME + PROACT_RUNTIME_##name))

/* A program's own function of the same name takes precedence. */
#define REPLACEABLE __attribute__((weak, used))

void proact_log(const char *text);
