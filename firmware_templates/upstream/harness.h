/* What the harnesses of all kinds share. See docs/other-code.md. */
#pragma once

#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "api.h"

/* A name of the implementation's, in its namespace if it has one. */
#define HARNESS_PASTE(prefix, name) prefix##name
#define HARNESS_JOIN(prefix, name) HARNESS_PASTE(prefix, name)
#define UPSTREAM(name) HARNESS_JOIN(HARNESS_PREFIX, name)

/* The fields were sized when the folder was opened, and a later flag may change what api.h says. */
#define HARNESS_SIZE(field, name)                                                                  \
    _Static_assert(sizeof(field) == UPSTREAM(name),                                                \
                   "a field does not have the size " #name ": put the defines that change api.h "  \
                   "at the top of experiment.toml")
#define HARNESS_ROOM(output, bytes)                                                                \
    _Static_assert(sizeof(output) >= (bytes), "raise the max_size of the output too")

/* What any correct scheme does. The host leaves it unchecked: were the reference to fail on the
 * same input, the failure would pass for a rejection. */
#ifdef __riscv
#define HARNESS_EXPECT(condition) assert(condition)
#else
#define HARNESS_EXPECT(condition) ((void)(condition))
#endif

/* SUPERCOP writes a length as unsigned long long and PQClean as size_t. This takes either, since
 * it starts as zero and the low bytes come first. */
typedef union {
    unsigned long long value;
    size_t narrow;
} harness_length;

/* See randombytes.c. */
void harness_seed(const uint8_t seed[48]);
void harness_record(void);
void harness_replay(void);

#define HARNESS_TIMED(call)                                                                        \
    __extension__({                                                                                \
        Trigger(1);                                                                                \
        const int harness_status = (call);                                                         \
        Trigger(0);                                                                                \
        harness_status;                                                                            \
    })

/* NIST's generator costs tens of thousands of cycles a call, and its bytes depend on the lengths
 * asked for. So the call is first made outside the window, and then again on the recorded bytes. */
#define HARNESS_TIMED_WITH_COINS(call)                                                             \
    (harness_record(), (void)(call), harness_replay(), HARNESS_TIMED(call))
