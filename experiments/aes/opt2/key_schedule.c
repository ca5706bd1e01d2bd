// The key schedules, unrolled, with InvMixColumns only where it cannot be avoided.

#include "../common/key_expansion.h"

void aes_expand_key(aes_schedule *schedule, const uint8_t *key) {
    recent_words recent;
    start_expansion(schedule, &recent, key);
    AES_UNROLL
    for (int step = 1; step <= EXPANSION_STEPS; step++)
        expansion_step(schedule, &recent, step);
}

// InvMixColumns is linear: where a word is the XOR of two earlier ones, so is its image. That fails
// for substituted words, and for those that depend on round key 0, which is not transformed.
void aes_expand_decryption_key(aes_schedule *schedule, const uint8_t *key) {
    aes_expand_key(schedule, key);
    uint32_t *words = schedule->words;
    AES_UNROLL
    for (int i = 4; i < 4 * AES_ROUNDS; i++) {
        if (is_substituted(i) || i - AES_KEY_WORDS < 4)
            words[i] = inverse_mix_column(words[i]);
        else
            words[i] = words[i - 1] ^ words[i - AES_KEY_WORDS];
    }
}
