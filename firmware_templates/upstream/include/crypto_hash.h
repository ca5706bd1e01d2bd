/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include "api.h"

#define crypto_hash_BYTES CRYPTO_BYTES

#ifdef __cplusplus
extern "C" {
#endif
int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long inlen);
#ifdef __cplusplus
}
#endif
