/* abort() and a failed assert() end the run as failed, and tell the host where they were called. */
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "proact_private.h"

enum { EXIT_ABORTED = 134 }; /* what a shell reports for SIGABRT */

static _Noreturn void fail(const void *return_address) {
    RUNTIME_WORD(FAULT_RA) = (uintptr_t)return_address;
    _exit(EXIT_ABORTED);
}

REPLACEABLE void abort(void) {
    fail(__builtin_return_address(0));
}

/* Does without printf, which would add kilobytes to every program that asserts. */
REPLACEABLE void __assert_func(const char *file, int line, const char *function,
                               const char *expression) {
    char digits[11] = {0};
    char *first = &digits[sizeof digits - 1];
    do {
        *--first = (char)('0' + line % 10);
        line /= 10;
    } while (line);

    const char *const parts[] = {file, ":", first, ": assertion failed: ", expression, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        proact_log(parts[i]);
    }
    (void)function;
    RUNTIME_WORD(FAULT_VALUE) = 1; /* an assertion, not a plain abort */
    fail(__builtin_return_address(0));
}
