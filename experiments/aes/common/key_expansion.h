// KeyExpansion of FIPS 197, in steps of one key length. The including file decides whether to
// unroll the loop over the steps.

#ifndef AES_KEY_EXPANSION_H
#define AES_KEY_EXPANSION_H

#include "cipher.h"
#include "key_words.h"

#define EXPANSION_STEPS ((AES_SCHEDULE_WORDS - 1) / AES_KEY_WORDS)

// SubWord, after a rotation by `rows` bytes.
AES_INLINE uint32_t sub_word(uint32_t word, int rows) {
    return sub_byte(word, rows) ^ sub_byte(word, (rows + 1) % 4) << 8 ^
           sub_byte(word, (rows + 2) % 4) << 16 ^ sub_byte(word, (rows + 3) % 4) << 24;
}

AES_INLINE void start_expansion(aes_schedule *schedule, recent_words *recent, const uint8_t *key) {
    AES_UNROLL
    for (int i = 0; i < AES_KEY_WORDS; i++)
        schedule->words[i] = recent->word[i] = load_word(key + 4 * i);
}

// Steps count from 1. With the longer keys, the last step gives only four words.
AES_INLINE void expansion_step(aes_schedule *schedule, recent_words *recent, int step) {
    uint32_t previous = recent->word[AES_KEY_WORDS - 1];
    AES_UNROLL
    for (int i = 0; i < AES_KEY_WORDS; i++) {
        if (i == 4 && step == EXPANSION_STEPS)
            return;
        if (i == 0)
            previous = sub_word(previous, 1) ^ round_constants[step - 1];
        else if (is_substituted(i))
            previous = sub_word(previous, 0);
        previous ^= recent->word[i];
        schedule->words[step * AES_KEY_WORDS + i] = recent->word[i] = previous;
    }
}

#endif
