/* The instructions of xmine.sv, for C. */
#pragma once

static inline uint32_t xorrot(uint32_t a, uint32_t b) {
    return PROACT_INSN(CUSTOM_2, 0, 0, a, b); /* opcode, funct3, funct7, rs1, rs2 */
}
