/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

/* 0 if the bytes are equal and -1 if not, in constant time. */
static inline int crypto_verify_bytes(const unsigned char *x, const unsigned char *y, int length) {
    unsigned difference = 0;
    for (int i = 0; i < length; i++) {
        difference |= x[i] ^ y[i];
    }
    return (int)((difference - 1) >> 8 & 1) - 1;
}
