// PRESENT (Bogdanov and others, CHES 2007). Keys and blocks are big-endian, as printed there.
#pragma once

#include <stdint.h>

#define PRESENT_ROUNDS 31

typedef struct {
    uint64_t round_keys[PRESENT_ROUNDS + 1];
} present_schedule;

void present_expand_key(present_schedule *schedule, const uint8_t key[10]);
void present_expand_key_128(present_schedule *schedule, const uint8_t key[16]);
void present_encrypt(const present_schedule *schedule, const uint8_t in[8], uint8_t out[8]);
void present_decrypt(const present_schedule *schedule, const uint8_t in[8], uint8_t out[8]);
