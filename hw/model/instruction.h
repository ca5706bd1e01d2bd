// An instruction, decoded once so that executing it is quick.
#pragma once

#include <cstdint>

#include "alu.h"

enum class Action : uint8_t {
#define ACTION(name, call) name,
#include "actions.def"
#undef ACTION
};

// The rare instructions, which share the action kSystem.
enum class System : uint8_t { kIllegal, kFetchFault, kCsr, kEcall, kEbreak, kMret, kDret, kWfi };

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

constexpr uint8_t kReturnAddress = 1, kStackPointer = 2;
constexpr uint8_t kNoRegister = 32; // stands for x0 as a destination, so that x0 stays zero

struct Instruction {
    Action action;
    uint8_t rd, rs1, rs2;
    uint32_t immediate;
    uint32_t pc;
    uint32_t word;       // expanded, if it is compressed
    Instruction *target; // of a branch or jal, once it has been taken
    Controls idle;       // in every cycle but its first, and when it is only passing through
    System system;
    uint8_t length;
    uint8_t module; // of the built-in extension that claims it
    bool late;      // a jump to it waits for a second word
};
