// RISC-V's instruction formats, in both directions.
#pragma once

#include "bits.h"

enum Opcode : uint32_t {
    kLoad = 0x03,
    kMiscMem = 0x0f,
    kOpImm = 0x13,
    kAuipc = 0x17,
    kStore = 0x23,
    kCustom1 = 0x2b,
    kOp = 0x33,
    kLui = 0x37,
    kCustom2 = 0x5b,
    kBranch = 0x63,
    kJalr = 0x67,
    kJal = 0x6f,
    kSystem = 0x73,
    kCustom3 = 0x7b,
};

enum SystemWord : uint32_t {
    kEcallWord = 0x00000073,
    kEbreakWord = 0x00100073,
    kWfiWord = 0x10500073,
    kMretWord = 0x30200073,
    kDretWord = 0x7b200073,
};

constexpr uint32_t i_immediate(uint32_t word) {
    return sign_extended(word >> 20, 12);
}

constexpr uint32_t s_immediate(uint32_t word) {
    return sign_extended(bits(word, 31, 25) << 5 | bits(word, 11, 7), 12);
}

constexpr uint32_t b_immediate(uint32_t word) {
    return sign_extended(bit(word, 31) << 12 | bit(word, 7) << 11 | bits(word, 30, 25) << 5 |
                             bits(word, 11, 8) << 1,
                         13);
}

constexpr uint32_t u_immediate(uint32_t word) {
    return word & 0xfffff000;
}

constexpr uint32_t j_immediate(uint32_t word) {
    return sign_extended(bit(word, 31) << 20 | bits(word, 19, 12) << 12 | bit(word, 20) << 11 |
                             bits(word, 30, 21) << 1,
                         21);
}

constexpr uint32_t i_type(Opcode opcode, uint32_t funct3, uint32_t rd, uint32_t rs1,
                          uint32_t immediate) {
    return immediate << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode;
}

constexpr uint32_t r_type(uint32_t funct3, uint32_t funct7, uint32_t rd, uint32_t rs1,
                          uint32_t rs2) {
    return i_type(kOp, funct3, rd, rs1, funct7 << 5 | rs2);
}

constexpr uint32_t s_type(uint32_t funct3, uint32_t rs1, uint32_t rs2, uint32_t offset) {
    return i_type(kStore, funct3, bits(offset, 4, 0), rs1, bits(offset, 11, 5) << 5 | rs2);
}

constexpr uint32_t b_type(uint32_t funct3, uint32_t rs1, uint32_t rs2, uint32_t offset) {
    const uint32_t high = bit(offset, 12) << 6 | bits(offset, 10, 5);
    return i_type(kBranch, funct3, bits(offset, 4, 1) << 1 | bit(offset, 11), rs1, high << 5 | rs2);
}

constexpr uint32_t j_type(uint32_t rd, uint32_t offset) {
    return bit(offset, 20) << 31 | bits(offset, 10, 1) << 21 | bit(offset, 11) << 20 |
           bits(offset, 19, 12) << 12 | rd << 7 | kJal;
}

constexpr bool has_users_opcode(uint32_t word) {
    return bits(word, 6, 0) == kCustom2 || bits(word, 6, 0) == kCustom3;
}
