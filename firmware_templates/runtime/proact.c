/* The parts of proact.h that are not inline. */
#include "proact_private.h"

/* What a file-scope `uint8_t *PROACT_IN;` stands for, in all files alike. */
REPLACEABLE void *proact_in_pointer = PROACT_IN;
REPLACEABLE void *proact_out_pointer = PROACT_OUT;

void proact_random_bytes(void *buffer, size_t length) {
    uint8_t *bytes = buffer;
    uint32_t word = 0;
    for (size_t i = 0; i < length; i++) {
        word = i % 4 ? word >> 8 : proact_random();
        bytes[i] = (uint8_t)word;
    }
}
