/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include <stdint.h>

typedef uint64_t crypto_uint64;
