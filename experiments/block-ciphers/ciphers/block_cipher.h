// What each cipher's folder provides. KEYSIZE, in bits, is fixed when compiling, and every buffer
// must be word-aligned.
//
// No branch depends on key or data, so cycle counts are constant on Ibex, which has no cache. The
// addresses of table look-ups do depend on both, and nothing here hides from power analysis.
#pragma once

#include "schedule.h" // the cipher's own: BLOCK_BYTES and cipher_schedule

void expand_key(cipher_schedule *schedule, const uint8_t *key);
void encrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out);
void decrypt_block(const cipher_schedule *schedule, const uint8_t *in, uint8_t *out);

#if defined(DECRYPTION_HAS_ITS_OWN_SCHEDULE)
void expand_decryption_key(cipher_schedule *schedule, const uint8_t *key);
#endif
