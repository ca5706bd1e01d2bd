// Ibex's decoders: for compressed instructions, for what is legal, and for the ALU's controls.
#pragma once

#include "encoding.h"
#include "instruction.h"

// The instruction at `pc`, where memory holds `fetched`. It knows nothing of extensions.
Instruction decode(uint32_t pc, uint32_t fetched);

Controls controls_of(uint32_t word, uint32_t length, bool first_cycle);
