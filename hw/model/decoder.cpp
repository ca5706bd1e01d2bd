#include "decoder.h"

#include "compressed.h"
#include "extensions.h"

namespace {

using A = Action;

// Each of these tables is indexed by funct3.
constexpr A kNone = A::kSystem; // unless it is a system instruction, it is illegal
constexpr A kLoads[] = {A::kLb, A::kLh, A::kLw, kNone, A::kLbu, A::kLhu, kNone, kNone};
constexpr A kStores[] = {A::kSb, A::kSh, A::kSw, kNone, kNone, kNone, kNone, kNone};
constexpr A kBranches[] = {A::kBeq, A::kBne, kNone, kNone, A::kBlt, A::kBge, A::kBltu, A::kBgeu};
constexpr A kWithRegister[] = {A::kAdd, A::kSll, A::kSlt, A::kSltu,
                               A::kXor, A::kSrl, A::kOr,  A::kAnd};
constexpr A kAlternatives[] = {A::kSub, kNone, kNone, kNone, kNone, A::kSra, kNone, kNone};
constexpr A kWithImmediate[] = {A::kAddi, A::kSlli, A::kSlti, A::kSltiu,
                                A::kXori, A::kSrli, A::kOri,  A::kAndi};
constexpr A kMultiplications[] = {A::kMul, A::kMulh, A::kMulh, A::kMulh,
                                  A::kDiv, A::kDiv,  A::kDiv,  A::kDiv};

constexpr Alu kDefault = Alu::kLessUnsigned; // what the ALU does when it is not told otherwise
constexpr Alu kArithmetic[] = {Alu::kAdd, Alu::kShiftLeft,  Alu::kLess, Alu::kLessUnsigned,
                               Alu::kXor, Alu::kShiftRight, Alu::kOr,   Alu::kAnd};
constexpr Alu kComparisons[] = {Alu::kEqual,        Alu::kNotEqual,       kDefault,
                                kDefault,           Alu::kLess,           Alu::kNotLess,
                                Alu::kLessUnsigned, Alu::kNotLessUnsigned};

constexpr uint32_t kAlternative = 0x20, kMultiply = 0x01; // values of funct7

System system_instruction(uint32_t word) {
    switch (word) {
    case kEcallWord:
        return System::kEcall;
    case kEbreakWord:
        return System::kEbreak;
    case kMretWord:
        return System::kMret;
    case kDretWord:
        return System::kDret;
    case kWfiWord:
        return System::kWfi;
    default:
        return bits(word, 6, 0) == kSystem && bits(word, 13, 12) ? System::kCsr : System::kIllegal;
    }
}

Action action_of(uint32_t word) {
    const uint32_t funct3 = bits(word, 14, 12), funct7 = bits(word, 31, 25);
    switch (bits(word, 6, 0)) {
    case kLui: // adds its immediate to zero
        return A::kAddi;
    case kAuipc:
        return A::kAuipc;
    case kJal:
        return A::kJal;
    case kJalr:
        return funct3 ? kNone : A::kJalr;
    case kBranch:
        return kBranches[funct3];
    case kLoad:
        return kLoads[funct3];
    case kStore:
        return kStores[funct3];
    case kOpImm:
        if (is_shift(kArithmetic[funct3]) && funct7) {
            return funct7 == kAlternative && funct3 == 5 ? A::kSrai : kNone;
        }
        return kWithImmediate[funct3];
    case kOp:
        return funct7 == 0              ? kWithRegister[funct3]
               : funct7 == kAlternative ? kAlternatives[funct3]
               : funct7 == kMultiply    ? kMultiplications[funct3]
                                        : kNone;
    case kMiscMem: // fence is an addition without a destination, fence.i a jump to what follows
        return funct3 == 0 ? A::kAddi : funct3 == 1 ? A::kJal : kNone;
    default:
        return kNone;
    }
}

Alu operation_with_immediate(uint32_t word) {
    const Alu operation = kArithmetic[bits(word, 14, 12)];
    if (operation != Alu::kShiftRight || bits(word, 31, 27) == 0) {
        return operation;
    }
    return bits(word, 31, 27) == kAlternative >> 2 ? Alu::kShiftRightSigned : kDefault;
}

Alu operation_with_register(uint32_t word) {
    const uint32_t funct3 = bits(word, 14, 12);
    switch (bits(word, 31, 25)) {
    case 0:
        return kArithmetic[funct3];
    case kAlternative:
        return funct3 == 0 ? Alu::kSub : funct3 == 5 ? Alu::kShiftRightSigned : kDefault;
    case kMultiply:
        return funct3 < 4 ? Alu::kMultiplier : Alu::kDivider;
    default:
        return kDefault;
    }
}

} // namespace

Controls controls_of(uint32_t word, uint32_t length, bool first_cycle) {
    using C = Controls;
    const uint32_t funct3 = bits(word, 14, 12);
    const Controls next_pc = {Alu::kAdd, C::kPc, C::kImmediate, length};
    const Controls rs1_plus_offset = {Alu::kAdd, C::kRs1, C::kImmediate, i_immediate(word)};
    const Controls unknown = {kDefault, C::kZero, C::kImmediate, i_immediate(word)};
    switch (bits(word, 6, 0)) {
    case kLui:
        return {Alu::kAdd, C::kZero, C::kImmediate, u_immediate(word)};
    case kAuipc:
        return {Alu::kAdd, C::kPc, C::kImmediate, u_immediate(word)};
    case kJal:
        return first_cycle ? C{Alu::kAdd, C::kPc, C::kImmediate, j_immediate(word)} : next_pc;
    case kJalr:
        return first_cycle ? rs1_plus_offset : next_pc;
    case kBranch:
        return first_cycle ? C{kComparisons[funct3], C::kRs1, C::kRs2, b_immediate(word)}
                           : C{Alu::kAdd, C::kPc, C::kImmediate, b_immediate(word)};
    case kLoad:
        return rs1_plus_offset;
    case kStore:
        return {Alu::kAdd, C::kRs1, funct3 < 4 ? C::kImmediate : C::kRs2, s_immediate(word)};
    case kOpImm:
        return {operation_with_immediate(word), C::kRs1, C::kImmediate, i_immediate(word)};
    case kOp:
        return {operation_with_register(word), C::kRs1, C::kRs2, 0};
    case kMiscMem:
        return funct3 == 0 ? rs1_plus_offset : funct3 == 1 ? next_pc : unknown;
    case kSystem:
        return {kDefault, funct3 < 4 ? C::kRs1 : C::kRs1Field, C::kImmediate, i_immediate(word)};
    default:
        return unknown;
    }
}

Instruction decode(uint32_t pc, uint32_t fetched) {
    const auto [word, legal] = expand(fetched);
    const uint32_t opcode = bits(word, 6, 0), rd = bits(word, 11, 7);
    Instruction instruction = {};
    instruction.action = legal ? action_of(word) : kNone;
    instruction.system = legal ? system_instruction(word) : System::kIllegal;
    instruction.rd = rd && opcode != kMiscMem ? rd : kNoRegister;
    instruction.rs1 = opcode == kLui ? 0 : bits(word, 19, 15);
    instruction.rs2 = bits(word, 24, 20);
    instruction.pc = pc;
    instruction.word = word;
    instruction.length = is_compressed(fetched) ? 2 : 4;
    instruction.immediate = controls_of(word, instruction.length, true).immediate;
    instruction.idle = controls_of(word, instruction.length, false);
    instruction.module = kNoModule;
    instruction.late = pc & 2 && instruction.length == 4;
    return instruction;
}
