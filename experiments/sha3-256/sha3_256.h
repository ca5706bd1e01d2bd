// SHA3-256 of FIPS 202.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SHA3_256_DIGEST_BYTES 32

// Both buffers must be word-aligned.
void sha3_256(uint8_t digest[SHA3_256_DIGEST_BYTES], const uint8_t *message, size_t length);
