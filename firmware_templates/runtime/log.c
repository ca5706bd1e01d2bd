/* Standard output and standard error fill the log buffer, which the host reads after the run.
 * The toolchain defines LOG_ADDRESS and LOG_BYTES. */
#include <stdio.h>

#include "proact_private.h"

static void log_character(char character) {
    const uint32_t length = RUNTIME_WORD(LOG_LENGTH);
    if (length < LOG_BYTES) {
        ((volatile char *)LOG_ADDRESS)[length] = character;
    }
    RUNTIME_WORD(LOG_LENGTH) = length + 1;
}

void proact_log(const char *text) {
    while (*text) {
        log_character(*text++);
    }
}

#ifdef __PICOLIBC__

static int put(char character, FILE *stream) {
    (void)stream;
    log_character(character);
    return (unsigned char)character;
}

static int get(FILE *stream) {
    (void)stream;
    return _FDEV_EOF;
}

static FILE log_stream = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);
REPLACEABLE FILE *const stdin = &log_stream;
REPLACEABLE FILE *const stdout = &log_stream;
REPLACEABLE FILE *const stderr = &log_stream;

#else /* newlib, whose other system calls come from libnosys */

REPLACEABLE int _write(int descriptor, const char *text, int length) {
    (void)descriptor;
    for (int i = 0; i < length; i++) {
        log_character(text[i]);
    }
    return length;
}

#endif
