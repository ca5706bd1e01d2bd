// PRESENT (ISO/IEC 29192-2), from the experiment present.
#pragma once

#include <stdint.h>

#include "present.h"

#define BLOCK_BYTES 8

typedef present_schedule cipher_schedule;
