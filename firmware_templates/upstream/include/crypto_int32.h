/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include <stdint.h>

typedef int32_t crypto_int32;
