// A small AES library (FIPS 197) with the modes of SP 800-38A. KEYSIZE is fixed when compiling.
//
// Every buffer must be word-aligned, and lengths are in bytes. `in` and `out` may be the same
// buffer, except in CBC decryption.
//
// No branch depends on key or data, so cycle counts are constant on Ibex, which has no cache. The
// addresses of table look-ups do depend on both, and nothing here hides from power analysis.

#ifndef AES_H
#define AES_H

#ifndef KEYSIZE
#define KEYSIZE 128
#endif

#define AES_BLOCK_BYTES 16
#define AES_KEY_WORDS (KEYSIZE / 32)
#define AES_ROUNDS (AES_KEY_WORDS + 6)
#define AES_SCHEDULE_WORDS (4 * (AES_ROUNDS + 1))

// With keys on the fly, each block computes the round keys anew from one key length of words.
#ifdef AES_KEYS_ON_THE_FLY
#define AES_STORED_WORDS AES_KEY_WORDS
#else
#define AES_STORED_WORDS AES_SCHEDULE_WORDS
#endif

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t words[AES_STORED_WORDS];
} aes_schedule;

// The functions named "decrypt" need a decryption schedule; all others, CTR too, the ordinary one.
void aes_expand_key(aes_schedule *schedule, const uint8_t *key);
void aes_expand_decryption_key(aes_schedule *schedule, const uint8_t *key);

void aes_encrypt_block(const aes_schedule *schedule, const uint8_t *in, uint8_t *out);
void aes_decrypt_block(const aes_schedule *schedule, const uint8_t *in, uint8_t *out);

// ECB and CBC take whole blocks only.
void aes_ecb_encrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length);
void aes_ecb_decrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length);
void aes_cbc_encrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *iv);
void aes_cbc_decrypt(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *iv);

// Encrypts or decrypts any length. The counter starts at `iv`, a 128-bit big-endian number.
void aes_ctr(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
             const uint8_t *iv);

#endif
#endif
