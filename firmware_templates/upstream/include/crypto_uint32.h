/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include <stdint.h>

typedef uint32_t crypto_uint32;
