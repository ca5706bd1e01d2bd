// What every form of KeyExpansion needs to know about the words of the schedule.

#ifndef AES_KEY_WORDS_H
#define AES_KEY_WORDS_H

#include "state.h"

static const uint8_t round_constants[10] = {0x01, 0x02, 0x04, 0x08, 0x10,
                                            0x20, 0x40, 0x80, 0x1b, 0x36};

// The last key length of words, kept apart from the schedule so that it can live in registers.
typedef struct {
    uint32_t word[AES_KEY_WORDS];
} recent_words;

// Whether a word of the schedule involves the S-box. Each other is the XOR of two earlier ones.
AES_INLINE int is_substituted(int index) {
    return index % AES_KEY_WORDS == 0 || (KEYSIZE == 256 && index % AES_KEY_WORDS == 4);
}

#endif
