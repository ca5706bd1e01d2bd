// The key schedules, as loops.

#include "../common/key_expansion.h"

void aes_expand_key(aes_schedule *schedule, const uint8_t *key) {
    recent_words recent;
    start_expansion(schedule, &recent, key);
    for (int step = 1; step <= EXPANSION_STEPS; step++)
        expansion_step(schedule, &recent, step);
}

void aes_expand_decryption_key(aes_schedule *schedule, const uint8_t *key) {
    aes_expand_key(schedule, key);
    for (int i = 4; i < 4 * AES_ROUNDS; i++)
        schedule->words[i] = inverse_mix_column(schedule->words[i]);
}
