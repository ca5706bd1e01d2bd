/* Runs an experiment's C on the host, as its own reference.
 *
 * Standard input brings the run's seed, the number of notes that are wanted, and the part of data
 * memory that holds the fields. When the program ends, that memory and the notes go to standard
 * output, and the exit status is 1 for any failure. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The linker places the fields' symbols in here. */
uint8_t proact_memory[MEMORY_BYTES] __attribute__((aligned(16)));

__attribute__((weak)) void *proact_in_pointer = proact_memory + IN_OFFSET;
__attribute__((weak)) void *proact_out_pointer = proact_memory + OUT_OFFSET;

static uint32_t a, b, c, counter = 1;

/* The generator of hw/rtl/ibexlab_random.sv, so that a randomised output can be checked too. */
uint32_t proact_random(void) {
    const uint32_t word = a + b + counter++;
    a = b ^ b >> 9;
    b = c + (c << 3);
    c = (c << 21 | c >> 11) + word;
    return word;
}

void proact_random_bytes(void *buffer, size_t length) {
    uint32_t word = 0;
    for (size_t i = 0; i < length; i++) {
        word = i % 4 ? word >> 8 : proact_random();
        ((uint8_t *)buffer)[i] = (uint8_t)word;
    }
}

static uint32_t notes_wanted;
static FILE *note_stream;
static char *notes;
static size_t notes_size;

void proact_note(const char *name, uint32_t value) {
    if (notes_wanted) {
        notes_wanted--;
        fprintf(note_stream, "%lu %s%c", (unsigned long)value, name, 0);
    }
}

static void finish(int exit_code, void *results) {
    fwrite(proact_memory, 1, MEMORY_BYTES, results);
    fflush(note_stream);
    fwrite(notes, 1, notes_size, results);
    fflush(results);
    _exit(exit_code != 0); /* a status keeps only the code's low byte */
}

__attribute__((constructor(101))) static void start(void) {
    enum { MIXING_STEPS = 12, BROKEN_INPUT = 2 };
    if (!fread(&b, 4, 1, stdin) || !fread(&c, 4, 1, stdin) || !fread(&notes_wanted, 4, 1, stdin) ||
        !fread(proact_memory, MEMORY_BYTES, 1, stdin)) {
        _exit(BROKEN_INPUT);
    }
    for (int i = 0; i < MIXING_STEPS; i++) {
        proact_random();
    }
    note_stream = open_memstream(&notes, &notes_size);
    on_exit(finish, fdopen(dup(STDOUT_FILENO), "wb"));
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO); /* the program's own printf */
}
