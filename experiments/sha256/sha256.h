// SHA-256 of FIPS 180-4.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SHA256_DIGEST_BYTES 32

// Both buffers must be word-aligned.
void sha256(uint8_t digest[SHA256_DIGEST_BYTES], const uint8_t *message, size_t length);
