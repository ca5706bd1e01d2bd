// An instruction, decoded once so that executing it is quick.
#pragma once

#include <cstdint>

#include "alu.h"

// What the core does for an instruction: Core::execute has a case for each.
enum class Action : uint8_t {
    // clang-format off
    kAdd, kSub, kXor, kOr, kAnd, kSll, kSrl, kSra, kSlt, kSltu,
    kAddi, kXori, kOri, kAndi, kSlli, kSrli, kSrai, kSlti, kSltiu, kAuipc,
    kLb, kLbu, kLh, kLhu, kLw, kSb, kSh, kSw,
    kBeq, kBne, kBlt, kBge, kBltu, kBgeu, kJal, kJalr,
    kMul, kMulh, kMulhsu, kMulhu, kDiv, kDivu, kRem, kRemu,
    // clang-format on
    kExtension,
    kUsersOpcode, // an extension's if one claims it, which may depend on the operands
    kCsr,
    kEcall,
    kEbreak,
    kMret,
    kDret,
    kWfi,
    kIllegal,
    kFetchFault,
    kContinue, // no instruction: the next one was decoded earlier, and lies at `target`
};

// How the decoder sets the ALU and the multiplexers in front of it. It does so for any 32 bits,
// whether they are an instruction or not.
struct Controls {
    enum A : uint8_t { kRs1, kPc, kRs1Field, kZero };
    enum B : uint8_t { kRs2, kImmediate };

    Alu operation;
    A a;
    B b;
    uint32_t immediate;
};

constexpr uint8_t kStackPointer = 2;
constexpr uint8_t kNoRegister = 32; // stands for x0 as a destination, so that x0 stays zero
constexpr uint8_t kNoModule = 0xff;

struct Instruction {
    Action action;
    uint8_t rd, rs1, rs2;
    uint32_t immediate;
    uint32_t pc;
    uint32_t word;       // expanded, if it is compressed
    Instruction *target; // of a branch or jal, once it has been taken
    Controls idle;       // in every cycle but its first, and when it is only passing through
    uint8_t length;
    uint8_t module; // of the built-in extension that claims it
    bool late;      // a jump to it waits for a second word
};
