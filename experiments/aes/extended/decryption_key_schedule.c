// The decryption schedule. It has a file of its own so that encrypting needs no Zknd.

#include "cipher.h"

#ifdef AES_KEYS_ON_THE_FLY

// Decryption starts at the end of the schedule, so only the last key length of words is kept.
void aes_expand_decryption_key(aes_schedule *schedule, const uint8_t *key) {
    recent_words recent = load_key(key);
    AES_UNROLL
    for (int i = AES_KEY_WORDS; i < AES_SCHEDULE_WORDS; i++)
        roll_key(&recent, i);
    AES_UNROLL
    for (int i = 0; i < AES_KEY_WORDS; i++)
        schedule->words[i] = recent.word[i];
}

#else

// As in opt2: where a word is the XOR of two earlier inner ones, so is its image.
void aes_expand_decryption_key(aes_schedule *schedule, const uint8_t *key) {
    recent_words recent = load_key(key);
    uint32_t *words = schedule->words;
    AES_UNROLL
    for (int i = 0; i < AES_SCHEDULE_WORDS; i++) {
        uint32_t word = next_word(&recent, i);
        if (i < 4 || i >= 4 * AES_ROUNDS)
            words[i] = word;
        else if (is_substituted(i) || i - AES_KEY_WORDS < 4)
            words[i] = decryption_word(word);
        else
            words[i] = words[i - 1] ^ words[i - AES_KEY_WORDS];
    }
}

#endif
