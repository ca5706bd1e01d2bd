// Where each value on a wire comes from, in chosen cycles of one run.
//
// Every register and every byte of data memory has the origin of its value. A move, a store and a
// load pass an origin on, and any other instruction starts a new one.
#include "chip.h"
#include "follow.h"
#include "wire_values.h"

namespace {

struct Origin {
    enum Kind : uint32_t { kUnknown, kComputed, kRead, kRandom, kConstant };

    uint64_t cycle;
    Kind kind;
    uint32_t pc;        // that computed the value, or first loaded it
    uint32_t address;   // for kRead: of memory that the run had not written
    uint32_t stored_by; // the last store, and the last load or move, that passed it on; or 0
    uint32_t moved_by;
};

// A value on a wire.
struct Carried {
    enum Role : uint32_t { kExecuted, kStore, kSkipped };

    Origin origin;
    uint32_t value;
    uint32_t driver; // the instruction that put it there
    Role role;       // of that instruction
    uint32_t source; // the register that holds it, or kNoRegister
};

using Carrying = std::array<Carried, kWires>;

struct Meeting {
    uint64_t pc; // of the instruction under way
    Carrying before, after;
};

// The register that an instruction only copies, or 0.
uint8_t copied_register(const Instruction &in) {
    switch (in.action) {
    case Action::kAddi:
    case Action::kOri:
    case Action::kXori:
        return in.immediate ? 0 : in.rs1;
    case Action::kAdd:
    case Action::kOr:
    case Action::kXor:
        return in.rs1 && in.rs2 ? 0 : in.rs1 | in.rs2;
    default:
        return 0;
    }
}

class OriginTracker {
  public:
    OriginTracker(State &state, uint32_t window, std::vector<uint64_t> cycles, Meeting *meetings)
        : state_(state), window_(window), cycles_(std::move(cycles)), meetings_(meetings),
          memory_(state.data.bytes) {}

    size_t found = 0;

    bool is_done() const {
        const RunState &run = state_.run;
        return found == cycles_.size() || run.timer.count > window_ || run.asked || run.asleep ||
               run.counts.cycles >= run.settings.limit;
    }

    void begin(const Instruction &in) {
        if (destination_ != kNoRegister) {
            registers_[destination_] = made_;
        }
        in_ = &in;
        first_cycle_ = true;
        destination_ = kNoRegister;
    }

    void see(const Tick &tick) {
        if (first_cycle_) {
            start(tick.now);
        }
        Carrying now = carrying(tick);
        if (const Timer &timer = state_.run.timer;
            found < cycles_.size() && timer.count == window_ && timer.counts(tick.now) &&
            timer.cycles_before(tick.now) == cycles_[found]) {
            const Origin &old = registers_[destination_];
            last_[kRegister] = {old, state_.registers[destination_],
                                old.moved_by ? old.moved_by : old.pc, Carried::kExecuted,
                                destination_};
            meetings_[found++] = {in_->pc, last_, now};
        }
        last_ = now;
        if (tick.transfer.loaded) { // the answer comes in the next cycle
            load_bus_ = {word_at(tick.address, tick.now), 0, in_->pc, Carried::kExecuted,
                         kNoRegister};
        }
        first_cycle_ = false;
    }

  private:
    void start(uint64_t now) {
        const Instruction &in = *in_;
        const uint32_t address = state_.registers[in.rs1] + in.immediate;
        destination_ = destination_of(in);
        made_ = {now, Origin::kComputed, in.pc, 0, 0, 0};
        if (is_load(in.action)) {
            made_ = loaded(address, access_bytes(in), now);
        } else if (const uint8_t copied = copied_register(in); registers_[copied].kind) {
            made_ = registers_[copied];
            made_.moved_by = in.pc;
        } else if (is_store(in.action)) {
            Origin stored = registers_[in.rs2].kind ? registers_[in.rs2] : made_;
            stored.stored_by = in.pc;
            for (uint32_t byte = 0; byte < access_bytes(in); byte++) {
                if (const uint32_t at = address + byte - PROACT_TARGET_DATA; at < memory_.size()) {
                    memory_[at] = stored;
                }
            }
        }
    }

    // Of bytes with different origins, the youngest stands for all.
    Origin loaded(uint32_t address, uint32_t bytes, uint64_t now) const {
        Origin youngest = {};
        for (uint32_t byte = 0; byte < bytes; byte++) {
            const uint32_t at = address + byte - PROACT_TARGET_DATA;
            if (at < memory_.size() && memory_[at].cycle > youngest.cycle) {
                youngest = memory_[at];
            }
        }
        if (!youngest.kind) {
            const bool random = (address & ~3u) == PROACT_TARGET_PORTS + PROACT_PORT_RANDOM;
            return {now, random ? Origin::kRandom : Origin::kRead, in_->pc, address, 0, 0};
        }
        youngest.moved_by = in_->pc;
        return youngest;
    }

    Origin word_at(uint32_t address, uint64_t now) const {
        return loaded(address & ~3u, 4, now);
    }

    Carrying carrying(const Tick &tick) const {
        const bool skipped = tick.pc != in_->pc;
        const Instruction &held = skipped ? in_[1] : *in_;
        const Carried::Role role = skipped                 ? Carried::kSkipped
                                   : is_store(held.action) ? Carried::kStore
                                                           : Carried::kExecuted;
        const Carried own = {
            {tick.now, Origin::kConstant, held.pc, 0, 0, 0}, 0, held.pc, role, kNoRegister};
        const auto from = [&](uint8_t source) {
            return source ? Carried{registers_[source], 0, held.pc, role, source} : own;
        };
        const Controls controls = controls_of(held.word, held.length, first_cycle_);
        const bool extension = held.module != kNoModule || has_users_opcode(held.word);
        const auto operand = [&](bool chosen, uint8_t source, uint32_t value) {
            return (chosen || extension) && state_.registers[source] == value ? from(source) : own;
        };

        Carrying all;
        all[kRegister] = {made_, 0, in_->pc, Carried::kExecuted, destination_};
        all[kOperandA] = operand(controls.a == Controls::kRs1, held.rs1, tick.wires.operand_a);
        all[kOperandB] = operand(controls.b == Controls::kRs2, held.rs2, tick.wires.operand_b);
        all[kResult] = from(copied_register(held));
        if (!copied_register(held)) {
            all[kResult].origin.kind = Origin::kComputed;
        }
        all[kLoadBus] = load_bus_;
        all[kStoreBus] = from(held.rs2);
        all[kInstruction] = own;
        const WireValues values =
            values_of(state_.registers[destination_] ^ tick.register_flips, tick.wires);
        for (int wire = 0; wire < kWires; wire++) {
            all[wire].value = values[wire];
        }
        return all;
    }

    const State &state_;
    uint32_t window_;
    std::vector<uint64_t> cycles_;
    Meeting *meetings_;

    Origin registers_[kNoRegister + 1] = {};
    std::vector<Origin> memory_;
    Carried load_bus_ = {};
    Carrying last_ = {};

    // The instruction under way, and what its destination will hold.
    const Instruction *in_ = nullptr;
    bool first_cycle_ = false;
    uint8_t destination_ = kNoRegister;
    Origin made_ = {};
};

struct OriginWatcher {
    static constexpr bool kExact = true, kSeesWires = true;

    void begin(const Instruction &instruction) {
        tracker->begin(instruction);
    }

    void see(const Tick &tick) {
        tracker->see(tick);
    }

    OriginTracker *tracker;
};

} // namespace

// The chip has accepted a request with a run. Returns how many of the ascending cycles it reaches.
EXPORT size_t origins_find(Chip *chip, uint32_t window, const uint64_t *cycles, size_t count,
                           Meeting *meetings) {
    chip->controller.serve_for(0);
    Target &target = chip->target;
    OriginTracker tracker(target.state, window, {cycles, cycles + count}, meetings);
    while (!tracker.is_done()) {
        Core<OriginWatcher>::step(target.state, target.code, target.extensions, {&tracker});
    }
    chip->controller.stop();
    return tracker.found;
}
