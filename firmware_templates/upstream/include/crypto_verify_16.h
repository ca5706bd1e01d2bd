/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include "crypto_verify.h"

#define crypto_verify_16(x, y) crypto_verify_bytes(x, y, 16)
