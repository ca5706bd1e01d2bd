// SHA-512 of FIPS 180-4.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SHA512_DIGEST_BYTES 64

// Both buffers must be word-aligned.
void sha512(uint8_t digest[SHA512_DIGEST_BYTES], const uint8_t *message, size_t length);
