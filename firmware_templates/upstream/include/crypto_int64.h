/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include <stdint.h>

typedef int64_t crypto_int64;
