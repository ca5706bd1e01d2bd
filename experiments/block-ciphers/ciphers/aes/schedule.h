// AES (FIPS 197), from the experiment aes.
#pragma once

#include <stdint.h>

#include "aes.h"

#define BLOCK_BYTES 16
#define DECRYPTION_HAS_ITS_OWN_SCHEDULE

typedef aes_schedule cipher_schedule;
