// The cipher for cores with AES instructions: unrolled, and without any table.
//
// Shared by zkn, xaes and xaes-bytes, which differ only in the five functions declared first.

#ifndef AES_EXTENDED_ROUNDS_H
#define AES_EXTENDED_ROUNDS_H

#include "../common/key_words.h"

// sum ^ SubWord(word), and sum ^ SubWord(RotWord(word)).
AES_INLINE uint32_t add_sub_word(uint32_t sum, uint32_t word);
AES_INLINE uint32_t add_rotated_sub_word(uint32_t sum, uint32_t word);
// The `last` round leaves out MixColumns.
AES_INLINE aes_state encrypt_round(aes_state state, aes_state key, int last);
AES_INLINE aes_state decrypt_round(aes_state state, aes_state key, int last);
// A word of an inner round key as decrypt_round wants it. The function must be linear.
AES_INLINE uint32_t decryption_word(uint32_t word);

// Word `index` of the schedule is the word one key length before it, plus a function of word
// `index - 1`. Both take the same place in `recent`, and adding twice cancels: so this turns the
// earlier into the later when going forwards, and the later into the earlier when going back.
AES_INLINE void roll_key(recent_words *recent, int index) {
    uint32_t *word = &recent->word[index % AES_KEY_WORDS];
    uint32_t previous = recent->word[(index - 1) % AES_KEY_WORDS];
    if (index % AES_KEY_WORDS == 0)
        *word = add_rotated_sub_word(*word, previous) ^ round_constants[index / AES_KEY_WORDS - 1];
    else if (is_substituted(index))
        *word = add_sub_word(*word, previous);
    else
        *word ^= previous;
}

// Word `index` of the schedule. Start from the key, and ask for each word in turn.
AES_INLINE uint32_t next_word(recent_words *recent, int index) {
    if (index >= AES_KEY_WORDS)
        roll_key(recent, index);
    return recent->word[index % AES_KEY_WORDS];
}

// The same, from the end of the schedule down.
AES_INLINE uint32_t previous_word(recent_words *recent, int index) {
    if (index + AES_KEY_WORDS < AES_SCHEDULE_WORDS)
        roll_key(recent, index + AES_KEY_WORDS);
    return recent->word[index % AES_KEY_WORDS];
}

AES_INLINE recent_words load_key(const uint8_t *key) {
    recent_words recent;
    AES_UNROLL
    for (int i = 0; i < AES_KEY_WORDS; i++)
        recent.word[i] = load_word(key + 4 * i);
    return recent;
}

// A key_source gives the round keys, in the order in which the cipher uses them.
#ifdef AES_KEYS_ON_THE_FLY

typedef recent_words key_source;

AES_INLINE key_source open_keys(const aes_schedule *schedule) {
    return load_key((const uint8_t *)schedule->words);
}

AES_INLINE aes_state encryption_key(key_source *keys, int round) {
    aes_state key;
    AES_UNROLL
    for (int i = 0; i < 4; i++)
        key.column[i] = next_word(keys, 4 * round + i);
    return key;
}

AES_INLINE aes_state decryption_key(key_source *keys, int round) {
    aes_state key;
    AES_UNROLL
    for (int i = 3; i >= 0; i--) {
        uint32_t word = previous_word(keys, 4 * round + i);
        key.column[i] = round == 0 || round == AES_ROUNDS ? word : decryption_word(word);
    }
    return key;
}

#else

typedef const aes_schedule *key_source;

AES_INLINE key_source open_keys(const aes_schedule *schedule) {
    return schedule;
}

AES_INLINE aes_state encryption_key(key_source *keys, int round) {
    return round_key(*keys, round);
}

AES_INLINE aes_state decryption_key(key_source *keys, int round) {
    return round_key(*keys, round);
}

#endif

AES_INLINE aes_state encrypt(const aes_schedule *schedule, aes_state state) {
    key_source keys = open_keys(schedule);
    state = xor_states(state, encryption_key(&keys, 0));
    AES_UNROLL
    for (int round = 1; round <= AES_ROUNDS; round++)
        state = encrypt_round(state, encryption_key(&keys, round), round == AES_ROUNDS);
    return state;
}

AES_INLINE aes_state decrypt(const aes_schedule *schedule, aes_state state) {
    key_source keys = open_keys(schedule);
    state = xor_states(state, decryption_key(&keys, AES_ROUNDS));
    AES_UNROLL
    for (int round = AES_ROUNDS - 1; round >= 0; round--)
        state = decrypt_round(state, decryption_key(&keys, round), round == 0);
    return state;
}

#endif
