// The key schedule, as a loop.

#include "../common/key_expansion.h"

void aes_expand_key(aes_schedule *schedule, const uint8_t *key) {
    recent_words recent;
    start_expansion(schedule, &recent, key);
    for (int step = 1; step <= EXPANSION_STEPS; step++)
        expansion_step(schedule, &recent, step);
}

// The plain inverse cipher uses the same round keys, last to first.
void aes_expand_decryption_key(aes_schedule *schedule, const uint8_t *key) {
    aes_expand_key(schedule, key);
}
