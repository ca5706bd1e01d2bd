#include "csrs.h"

#include "bits.h"
#include "proact_map.h"

namespace {

enum Number : uint32_t {
    kMstatus = 0x300,
    kMisa = 0x301,
    kMie = 0x304,
    kMtvec = 0x305,
    kMcounteren = 0x306,
    kMenvcfg = 0x30a,
    kMstatush = 0x310,
    kMenvcfgh = 0x31a,
    kMcountinhibit = 0x320,
    kMscratch = 0x340,
    kMepc = 0x341,
    kMcause = 0x342,
    kMtval = 0x343,
    kMip = 0x344,
    kCpuctrlsts = 0x7c0,
    kSecureseed = 0x7c1,
    kMcycle = 0xb00,
    kMinstret = 0xb02,
    kMcycleh = 0xb80,
    kMinstreth = 0xb82,
    kMvendorid = 0xf11,
    kMarchid = 0xf12,
    kMimpid = 0xf13,
    kMhartid = 0xf14,
    kMconfigptr = 0xf15,
};

enum Status : uint32_t {
    kInterruptsOn = 1 << 3,
    kInterruptsWereOn = 1 << 7,
    kWasMachineMode = 3 << 11,
    kModifyPrivilege = 1 << 17,
    kTimeoutWait = 1 << 21,
};

enum CpuStatus : uint32_t { kInTrap = 1 << 6, kDoubleFault = 1 << 7 };

constexpr uint32_t kRv32imcu = 0x40101104, kIbexArchitecture = 22;
constexpr uint32_t kInterrupts = 0x7fff0888, kVectored = 1;

// mhpmevent3 to 31, and both halves of mhpmcounter3 to 31: they exist, and are always zero.
bool is_event_register(uint32_t number) {
    const uint32_t group = number & ~31u;
    return number % 32 >= 3 && (group == kMcountinhibit || group == kMcycle || group == kMcycleh);
}

// Ibex keeps five bits, and whether they name an external interrupt or an internal one.
uint32_t stored_cause(uint32_t value) {
    const uint32_t kind = value >> 30, code = value & 31;
    return kind == 3 ? 0xffffffe0 | code : kind == 2 ? 0x80000000 | code : code;
}

} // namespace

Csrs::Csrs() : mstatus_(kInterruptsWereOn), mtvec_(PROACT_TARGET_CODE | kVectored) {}

std::optional<uint32_t> Csrs::read(uint32_t number, bool to_write, Counts now) const {
    // All that Ibex has belong to machine mode.
    if (user_mode_ || (to_write && bits(number, 11, 10) == 3)) {
        return {};
    }
    switch (number) {
    case kMstatus:
        return mstatus_;
    case kMisa:
        return kRv32imcu;
    case kMarchid:
        return kIbexArchitecture;
    case kMie:
        return mie_;
    case kMtvec:
        return mtvec_;
    case kMcountinhibit:
        return minstret_.inhibited << 2 | mcycle_.inhibited;
    case kMscratch:
        return mscratch_;
    case kMepc:
        return mepc_;
    case kMcause:
        return mcause_;
    case kMtval:
        return mtval_;
    case kCpuctrlsts:
        return cpuctrlsts_;
    case kMcycle:
    case kMcycleh:
        return static_cast<uint32_t>(mcycle_.at(now.cycles) >> 32 * (number == kMcycleh));
    case kMinstret:
    case kMinstreth:
        return static_cast<uint32_t>(minstret_.at(now.instructions) >> 32 * (number == kMinstreth));
    case kMcounteren:
    case kMenvcfg:
    case kMenvcfgh:
    case kMstatush:
    case kMip:
    case kSecureseed:
    case kMvendorid:
    case kMimpid:
    case kMhartid:
    case kMconfigptr:
        return 0;
    default:
        return is_event_register(number) ? std::optional<uint32_t>(0) : std::nullopt;
    }
}

void Csrs::write(uint32_t number, uint32_t value, Counts now) {
    switch (number) {
    case kMstatus:
        mstatus_ = value & (kInterruptsOn | kInterruptsWereOn | kModifyPrivilege | kTimeoutWait);
        if ((value & kWasMachineMode) == kWasMachineMode) { // any other mode is taken for user's
            mstatus_ |= kWasMachineMode;
        }
        break;
    case kMie:
        mie_ = value & kInterrupts;
        break;
    case kMtvec:
        mtvec_ = (value & ~0xffu) | kVectored;
        break;
    case kMcountinhibit:
        mcycle_.inhibit(bit(value, 0), now.cycles);
        minstret_.inhibit(bit(value, 2), now.instructions);
        break;
    case kMscratch:
        mscratch_ = value;
        break;
    case kMepc:
        mepc_ = value & ~1u;
        break;
    case kMcause:
        mcause_ = stored_cause(value);
        break;
    case kMtval:
        mtval_ = value;
        break;
    case kCpuctrlsts:
        cpuctrlsts_ = value & (kInTrap | kDoubleFault);
        break;
    case kMcycle:
    case kMcycleh:
        mcycle_.write_half(number == kMcycleh, value, now.cycles);
        break;
    case kMinstret:
    case kMinstreth:
        minstret_.write_half(number == kMinstreth, value, now.instructions);
        break;
    }
}

bool Csrs::flushes(uint32_t number) {
    return number == kMstatus || number == kMie;
}

uint32_t Csrs::enter_trap(Cause cause, uint32_t pc, uint32_t value) {
    const uint32_t before =
        (mstatus_ & kInterruptsOn ? kInterruptsWereOn : 0u) | (user_mode_ ? 0u : kWasMachineMode);
    mstatus_ = (mstatus_ & (kModifyPrivilege | kTimeoutWait)) | before;
    cpuctrlsts_ |= cpuctrlsts_ & kInTrap ? kDoubleFault : kInTrap;
    user_mode_ = false;
    mepc_ = pc;
    mcause_ = static_cast<uint32_t>(cause);
    mtval_ = value;
    return mtvec_ - kVectored;
}

uint32_t Csrs::leave_trap() {
    user_mode_ = !(mstatus_ & kWasMachineMode);
    const uint32_t kept = mstatus_ & (user_mode_ ? kTimeoutWait : kTimeoutWait | kModifyPrivilege);
    mstatus_ = kept | kInterruptsWereOn | (mstatus_ & kInterruptsWereOn ? kInterruptsOn : 0u);
    cpuctrlsts_ &= ~kInTrap;
    return mepc_;
}

bool Csrs::may_sleep() const {
    return !(user_mode_ && mstatus_ & kTimeoutWait);
}

// The write takes the place of the increment for the instruction that makes it.
void Csrs::Counter::write_half(bool upper, uint32_t half, uint64_t count) {
    const uint64_t old = at(count);
    value = upper ? uint64_t{half} << 32 | (old & 0xffffffff) : old >> 32 << 32 | half;
    since = count + 1;
}

// The instruction that makes the change is still counted as before it.
void Csrs::Counter::inhibit(bool stop, uint64_t count) {
    value = at(count + 1);
    since = count + 1;
    inhibited = stop;
}
