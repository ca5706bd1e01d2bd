// Ibex, cycle by cycle: RV32IMC with two pipeline stages and the fast multiplier, on memories that
// answer in the next cycle.
//
// Each instruction's function lists its cycles: every call of cycle(), request(), retire() or
// idle() is one.
//
//   ALU, fence, CSR, extension, branch not taken     1
//   load, store                                      2, and 3 across two words
//   mul; mulh, mulhsu, mulhu                         3; 4
//   division                                         37, and 2 by zero
//   jal, jalr, fence.i                               2 and the landing
//   taken branch, mret                               3 and the landing
//   setting bits of mstatus or mie                   3
//   trap                                             3; for a load or store, its own and 2
//   landing                                          1 if the target needs two words, else 0
//
// The prefetch buffer needs no model. It fetches a word a cycle, and no instruction uses more, so
// it only ever runs empty straight after a jump.
#pragma once

#include "bus.h"
#include "decoder.h"
#include "tick.h"

// No instruction takes more cycles.
constexpr uint64_t kLongestInstruction = 37;

// The last cycle in which an instruction may begin, if it must be over before `cycle`.
inline uint64_t well_before(uint64_t cycle) {
    return cycle - std::min(cycle, kLongestInstruction + 1);
}

// A watcher may overload this to get code of its own into each action of `run`. The instruction may
// yet be left to the exact watcher.
template <Action, typename Watcher> void before_action(Watcher &, const Instruction &, uint64_t) {}

template <typename Watcher> class Core {
  public:
    // Executes the instructions that begin before the cycle `until`, or stops at one that needs
    // the exact watcher.
    //
    // Each action ends in a jump of its own to the next, which the host predicts far better than
    // one shared `switch`. Flattening keeps the core's variables in the host's registers.
    __attribute__((flatten)) static Watcher
    run(State &state, Code &code, const Extensions &extensions, Watcher watcher, uint64_t until) {
        static const void *const kActions[] = {
#define ACTION(name, call) &&name,
#include "actions.def"
#undef ACTION
        };
        Core core(state, code, extensions, watcher, until);
#define NEXT_ACTION                                                                                \
    if (!core.begins_another()) {                                                                  \
        goto done;                                                                                 \
    }                                                                                              \
    goto *kActions[static_cast<int>(core.in_->action)];
#define ACTION(name, call)                                                                         \
    name:                                                                                          \
    before_action<Action::name>(core.watcher_, *core.in_, core.now_);                              \
    core.call;                                                                                     \
    NEXT_ACTION

        NEXT_ACTION
#include "actions.def"
#undef ACTION
#undef NEXT_ACTION

    done:
        return core.leave();
    }

    // Executes one instruction. After wfi it passes one cycle, since nothing can wake the target.
    static void step(State &state, Code &code, const Extensions &extensions, Watcher watcher) {
        Core core(state, code, extensions, watcher, 0);
        core.watcher_.begin(*core.in_);
        if (state.run.asleep) {
            core.idle(*core.in_);
        } else {
            switch (core.in_->action) {
#define ACTION(name, call)                                                                         \
    case Action::name:                                                                             \
        core.call;                                                                                 \
        break;
#include "actions.def"
#undef ACTION
            }
        }
        core.leave();
    }

  private:
    Core(State &state, Code &code, const Extensions &extensions, Watcher watcher, uint64_t until)
        : state_(state), code_(code), extensions_(extensions), bus_(state, code), watcher_(watcher),
          in_(state.run.next), now_(state.run.counts.cycles),
          retired_(state.run.counts.instructions), until_(until) {}

    bool begins_another() {
        watcher_.begin(*in_);
        return __builtin_expect(now_ < until_, true);
    }

    Watcher leave() {
        state_.run.next = in_;
        state_.run.counts = {now_, retired_};
        return watcher_;
    }

    void go_on_elsewhere() {
        in_ = in_->target;
    }

    ////////////
    // Cycles //
    ////////////

    // The store bus always carries the register that bits 24:20 name, turned as for a store to
    // the adder's address, whatever the instruction is.
    void show(const Instruction &held, const Datapath &path, Tick::Kind kind, uint32_t flips,
              Transfer transfer = {}) {
        const uint32_t store_bus = rotated_left(state_.registers[held.rs2], 8 * path.adder);
        const uint32_t without_extensions = extension_at_work_ ? path.adder : path.result;
        const Wires wires = {path.a,          path.b,    path.result, without_extensions,
                             state_.load_bus, store_bus, held.word};
        watcher_.see({now_++, kind, held.pc, path.adder, transfer, flips, wires});
        extension_at_work_ = false;
    }

    void cycle(const Datapath &path) {
        show(*in_, path, Tick::kBusy, 0);
    }

    // A cycle in which a load or store is on the bus.
    void request(const Datapath &path, uint8_t loaded, uint8_t stored) {
        show(*in_, path, Tick::kAccess, 0, {loaded, stored});
    }

    // An instruction's last cycle, at whose end its destination takes `value`.
    void retire(const Datapath &path, uint32_t value) {
        const uint8_t rd = in_->rd;
        const bool too_late = ended();
        show(*in_, path, Tick::kBusy, rd == kNoRegister ? 0 : state_.registers[rd] ^ value);
        retired_++;
        if (!too_late) {
            state_.registers[rd] = value;
        }
        if (__builtin_expect(rd == kStackPointer, false) && !ended()) { // seen a cycle later
            state_.run.monitor.note_stack_pointer(value, state_.data.bytes);
            bus_.follow_stack_pointer(value);
        }
    }

    void finish(const Datapath &path) {
        retire(path, path.result);
        in_++;
    }

    // A cycle in which nothing is executed. What the decode stage holds still drives the wires.
    void idle(const Instruction &held) {
        show(held, Watcher::kSeesWires ? driven_by(held, false) : Datapath{}, Tick::kWaiting, 0);
    }

    // A cycle in which the instruction is present, but only the controller acts on it.
    void linger(const Instruction &held) {
        show(held, driven_by(held, true), Tick::kBusy, 0);
    }

    Datapath driven_by(const Instruction &held, bool first_cycle) {
        const uint32_t rs1 = state_.registers[held.rs1], rs2 = state_.registers[held.rs2];
        if (const Claim claim = claim_of(held, rs1, rs2); claim.match) {
            return through_extension(rs1, rs2, claim);
        }
        const Controls controls =
            first_cycle ? controls_of(held.word, held.length, true) : held.idle;
        const uint32_t choices[] = {rs1, held.pc, held.rs1, 0};
        const uint32_t a = choices[controls.a];
        const uint32_t b = controls.b == Controls::kRs2 ? rs2 : controls.immediate;
        if (controls.operation == Alu::kDivider) {
            return {a, b, state_.run.last_product, -b};
        }
        // The shifter is set up for the second half of a rotation, which this Ibex does not have.
        const bool reversed = !first_cycle && is_shift(controls.operation);
        return reversed ? Datapath{a, b, compute(controls.operation, a, -b).result, a + b}
                        : compute(controls.operation, a, b);
    }

    bool ended() const {
        return Watcher::kExact && state_.run.ending;
    }

    // Whether this instruction is left undone, for the exact watcher.
    bool hands_over() {
        if (!Watcher::kExact) {
            until_ = 0;
        }
        return !Watcher::kExact;
    }

    uint32_t rs1() const {
        return state_.registers[in_->rs1];
    }

    uint32_t rs2() const {
        return state_.registers[in_->rs2];
    }

    uint32_t immediate() const {
        return in_->immediate;
    }

    ////////////////
    // Arithmetic //
    ////////////////

    void with_register(Alu operation) {
        finish(compute(operation, rs1(), rs2()));
    }

    void with_immediate(Alu operation) {
        finish(compute(operation, rs1(), immediate()));
    }

    void add_to_pc() {
        finish(compute(Alu::kAdd, in_->pc, immediate()));
    }

    //////////////////////
    // Loads and stores //
    //////////////////////

    // A request goes out in one cycle, and is answered in the next. An access across two words
    // makes a second request in between, whose address the ALU computes.

    template <typename Value> void load() {
        const Datapath sum = compute(Alu::kAdd, rs1(), immediate());
        const uint32_t address = sum.adder, offset = address % 4;
        const bool split = offset + sizeof(Value) > 4;
        if ((split || !bus_.surely_answers_read(address)) && hands_over()) {
            return;
        }
        request(sum, split ? 4 - offset : sizeof(Value), 0);
        std::optional<uint32_t> fault;
        if (!bus_.read(address) && Watcher::kExact) {
            fault = address;
        }
        uint32_t value = state_.load_bus >> 8 * offset;
        if (split) {
            const uint32_t second = address - offset + 4;
            second_request(address, offset + sizeof(Value) - 4, 0);
            if (!bus_.read(second) && !fault) {
                fault = second;
            }
            value |= state_.load_bus << (32 - 8 * offset);
        }
        if (fault) {
            return access_fault(sum, Cause::kLoadFault, *fault);
        }
        retire(sum, static_cast<uint32_t>(static_cast<Value>(value)));
        in_++;
    }

    void store(uint32_t size) {
        const Datapath sum = compute(Alu::kAdd, rs1(), immediate());
        const uint32_t address = sum.adder, room = 4 - address % 4;
        const bool split = size > room;
        if ((split || !bus_.is_open_data(address)) && hands_over()) {
            return;
        }
        std::optional<uint32_t> fault;
        if (!bus_.write(address, rs2(), split ? room : size, now_, in_->pc)) {
            fault = address;
        }
        request(sum, 0, split ? room : size);
        if (split && !ended()) {
            const uint32_t second = address + room;
            if (!bus_.write(second, rs2() >> 8 * room, size - room, now_, in_->pc) && !fault) {
                fault = second;
            }
            second_request(address, 0, size - room);
        }
        if (fault) {
            return access_fault(sum, Cause::kStoreFault, *fault);
        }
        cycle(sum);
        retired_++;
        in_++;
    }

    void second_request(uint32_t address, uint8_t loaded, uint8_t stored) {
        if (!ended()) {
            state_.run.monitor.note_split_access(in_->pc);
        }
        request(compute(Alu::kAdd, address, 4), loaded, stored);
    }

    ////////////////////////
    // Branches and jumps //
    ////////////////////////

    // There is one ALU, so comparing and adding the offset take a cycle each. By then the next
    // instruction has entered the decode stage. It is dropped, but its operands reach the wires.
    void branch(Alu comparison) {
        const Datapath decision = compute(comparison, rs1(), rs2());
        cycle(decision);
        retired_++;
        if (!decision.result) {
            in_++;
            return;
        }
        cycle(compute(Alu::kAdd, in_->pc, immediate()));
        const Instruction &skipped = in_[1];
        idle(skipped);
        land(code_.target_of(*in_), skipped);
    }

    void jump_relative() {
        jump(in_->pc, code_.target_of(*in_));
    }

    void jump_to_register() {
        const uint32_t target = (rs1() + immediate()) & ~1u;
        if (in_->rd == kNoRegister) {
            state_.calls.jump(in_->pc, target, in_->rs1 == kReturnAddress, state_.registers);
        }
        jump(rs1(), code_.at(target));
    }

    // The target is fetched while the ALU computes the return address.
    void jump(uint32_t base, Instruction *target) {
        cycle(compute(Alu::kAdd, base, immediate()));
        const Datapath link = compute(Alu::kAdd, in_->pc, in_->length);
        retire(link, link.result);
        if (in_->rd != kNoRegister && target->pc != link.result) { // or it only asks where it is
            state_.calls.enter(link.result, in_->rd == kReturnAddress, state_.registers);
        }
        land(target, *in_);
    }

    void land(Instruction *target, const Instruction &held) {
        if (target->late) {
            idle(held);
        }
        in_ = target;
        if (Watcher::kSeesWires) {
            state_.run.landed_at = now_;
        }
    }

    /////////////////////////////////
    // Multiplication and division //
    /////////////////////////////////

    // One product of two halves in each cycle, added to what is there so far.
    void multiply() {
        const uint32_t a = rs1(), b = rs2();
        const uint32_t first = (a & 0xffff) * (b & 0xffff);
        cycle({a, b, first, -b});
        cycle({a, b, first + (a * (b >> 16) << 16), -b});
        finish({a, b, state_.run.last_product = a * b, -b});
    }

    void multiply_high() {
        const uint32_t funct3 = bits(in_->word, 14, 12); // mulh, mulhsu or mulhu
        const uint32_t a = rs1(), b = rs2();
        const Halves x(a, funct3 != 3), y(b, funct3 == 1);
        const auto showing = [a, b](int64_t sum) {
            return Datapath{a, b, static_cast<uint32_t>(sum), -b};
        };
        int64_t sum = x.low * y.low;
        cycle(showing(sum));
        sum = x.low * y.high + (sum >> 16);
        cycle(showing(sum));
        sum += x.high * y.low;
        cycle(showing(sum));
        sum = x.high * y.high + (sum >> 16);
        state_.run.last_product = static_cast<uint32_t>(sum);
        finish(showing(sum));
    }

    // Long division of the magnitudes, a bit a cycle. The result wires show the shared register.
    void divide() {
        const bool is_signed = !bit(in_->word, 12), wants_remainder = bit(in_->word, 13);
        const uint32_t a = rs1(), b = rs2();
        const bool a_negative = is_signed && bit(a, 31), b_negative = is_signed && bit(b, 31);
        cycle({a, b, state_.run.last_product, -b}); // is b zero?
        uint32_t result = wants_remainder ? a : UINT32_MAX;
        if (b) {
            const uint32_t dividend = a_negative ? -a : a, divisor = b_negative ? -b : b;
            cycle({a, b, result, -a});
            cycle({a, b, result, -b});
            uint32_t remainder = 0;
            for (int position = 31; position >= 0; position--) {
                remainder = remainder << 1 | bit(dividend, position);
                cycle({a, b, remainder, remainder - divisor});
                remainder -= remainder >= divisor ? divisor : 0;
            }
            result = wants_remainder ? dividend % divisor : dividend / divisor;
            cycle({a, b, result, -result});
            if (wants_remainder ? a_negative : a_negative != b_negative) {
                result = -result;
            }
        }
        finish({a, b, state_.run.last_product = result, -b});
    }

    ////////////////
    // Extensions //
    ////////////////

    Claim claim_of(const Instruction &held, uint32_t a, uint32_t b) const {
        if (held.module != kNoModule) {
            return extensions_.built_in[held.module](held.word, a, b);
        }
        return has_users_opcode(held.word) ? extensions_.ask_users(held.word, a, b) : Claim{};
    }

    // Ibex is shown an `add`, and the module's result takes the place of the sum.
    Datapath through_extension(uint32_t a, uint32_t b, Claim claim) {
        extension_at_work_ = true;
        return {a, b, claim.result, a + b};
    }

    void extension() {
        if (const Claim claim = claim_of(*in_, rs1(), rs2()); claim.match) {
            finish(through_extension(rs1(), rs2(), claim));
        } else if (!hands_over()) {
            illegal();
        }
    }

    ////////////////////
    // CSRs and traps //
    ////////////////////

    void system() {
        if (hands_over()) {
            return;
        }
        Csrs &csrs = state_.run.csrs;
        switch (in_->system) {
        case System::kCsr:
            return access_csr();
        case System::kEcall:
            return trap(*in_, csrs.in_user_mode() ? Cause::kUserCall : Cause::kMachineCall, 0);
        case System::kEbreak:
            return trap(*in_, Cause::kBreakpoint, 0);
        case System::kFetchFault: { // perhaps only of its second half
            const bool straddles = in_->pc - PROACT_TARGET_CODE < code_.bytes();
            return trap(*in_, Cause::kFetchFault, in_->pc + 2 * straddles);
        }
        case System::kIllegal:
            return illegal();
        default:
            return privileged();
        }
    }

    void access_csr() {
        enum Operation { kWrite = 1, kSet, kClear };
        const uint32_t operation = bits(in_->word, 13, 12), number = in_->word >> 20;
        const bool writes = operation == kWrite || in_->rs1 != 0;
        Csrs &csrs = state_.run.csrs;
        const std::optional<uint32_t> old = csrs.read(number, writes, {now_, retired_});
        if (!old) {
            return illegal();
        }
        const Datapath path = driven_by(*in_, true);
        if (writes) {
            const uint32_t value = operation == kWrite ? path.a
                                   : operation == kSet ? *old | path.a
                                                       : *old & ~path.a;
            csrs.write(number, value, {now_, retired_});
        }
        retire(path, *old);
        if (writes && operation != kClear && Csrs::flushes(number)) {
            flush(*in_);
        }
        in_++;
    }

    // mret, wfi and dret. Ibex counts them as retired, even where they are illegal.
    void privileged() {
        Csrs &csrs = state_.run.csrs;
        retired_++;
        if (in_->system == System::kMret && !csrs.in_user_mode()) {
            linger(*in_);
            flush(*in_);
            land(code_.at(csrs.leave_trap()), *in_);
        } else if (in_->system == System::kWfi && csrs.may_sleep()) {
            linger(*in_);
            flush(*in_);
            state_.run.asleep = true;
        } else {
            illegal();
        }
    }

    void illegal() {
        const bool landed = state_.run.landed_at == now_;
        const uint32_t value = in_->length == 4 ? in_->word : code_.halfword(in_->pc);
        trap(landed ? code_.as_first_fetched(*in_) : *in_, Cause::kIllegalInstruction, value);
    }

    void trap(const Instruction &held, Cause cause, uint32_t value) {
        linger(held);
        enter_handler(held, cause, value);
    }

    void access_fault(const Datapath &sum, Cause cause, uint32_t address) {
        cycle(sum);
        enter_handler(*in_, cause, address);
    }

    void enter_handler(const Instruction &held, Cause cause, uint32_t value) {
        flush(held);
        in_ = code_.at(state_.run.csrs.enter_trap(cause, held.pc, value));
    }

    // The controller empties the decode stage in one cycle, and waits for a fetch in the next.
    void flush(const Instruction &held) {
        linger(held);
        idle(held);
    }

    State &state_;
    Code &code_;
    const Extensions &extensions_;
    Bus bus_;
    Watcher watcher_;

    // Copies of the state's busiest members, which the compiler can keep in registers.
    Instruction *in_;
    uint64_t now_, retired_;

    uint64_t until_;
    bool extension_at_work_ = false;
};
