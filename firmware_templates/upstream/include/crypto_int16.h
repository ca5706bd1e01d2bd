/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include <stdint.h>

typedef int16_t crypto_int16;
