// The key schedule. With keys on the fly it stops after the key itself.

#include "cipher.h"

void aes_expand_key(aes_schedule *schedule, const uint8_t *key) {
    recent_words recent = load_key(key);
    AES_UNROLL
    for (int i = 0; i < AES_STORED_WORDS; i++)
        schedule->words[i] = next_word(&recent, i);
}
