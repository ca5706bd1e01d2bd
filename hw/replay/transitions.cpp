// What each wire carries before and in chosen cycles of a window, for many runs.
#include "chip.h"
#include "wire_values.h"

namespace {

// All zero for a cycle that the run does not reach.
struct Transition {
    uint32_t step; // a hash of where the core is in this cycle, and was in the one before
    uint32_t path; // and of where it has been since the cycle `path_from`
    WireValues before, after;
    uint32_t unturned[2]; // the store bus's two values, as their registers hold them
};

class TransitionRecorder : public Observer {
  public:
    TransitionRecorder(const State &state, uint32_t window, uint64_t path_from,
                       std::vector<uint64_t> cycles)
        : state_(state), window_(window), path_from_(path_from), cycles_(std::move(cycles)) {}

    // Unless the path is wanted, the model may hurry on to just before the next chosen cycle.
    Span span_in(uint32_t window) const override {
        if (!awaits_more(window)) {
            return {0, 0};
        }
        const uint64_t next = cycles_[run_.size()];
        return {std::min(path_from_, next ? next - 1 : 0), next + 1};
    }

    bool reads_wires() const override {
        return true;
    }

    // The state still has the wires of the cycle before, and the destination's old value.
    void on_cycle(const Cycle &cycle) override {
        if (!awaits_more(cycle.window)) {
            return;
        }
        const uint32_t earlier = place_, earlier_adder = adder_;
        adder_ = cycle.address;
        place_ = mixed(cycle.begins ? 0 : place_, cycle.pc);
        path_ = cycle.offset < path_from_ ? 0 : mixed(path_, place_);
        if (cycle.offset == cycles_[run_.size()]) {
            const uint32_t old = state_.registers[state_.run.next->rd];
            const Wires &before = state_.wires, after = before ^ cycle.flips;
            run_.push_back({mixed(earlier, place_) | 1,
                            path_,
                            values_of(old, before),
                            values_of(old ^ cycle.register_flips, after),
                            {rotated_left(before.store_bus, -8 * earlier_adder),
                             rotated_left(after.store_bus, -8 * adder_)}});
        }
    }

    void on_run_end() override {
        run_.resize(cycles_.size());
        const size_t bytes = sizeof(Transition) * run_.size();
        std::memcpy(room(bytes), run_.data(), bytes);
        used_ += bytes;
        run_.clear();
        place_ = path_ = adder_ = 0;
    }

  private:
    bool awaits_more(uint32_t window) const {
        return window == window_ && run_.size() < cycles_.size();
    }

    static uint32_t mixed(uint32_t hash, uint32_t value) {
        return (rotated_left(hash, 13) ^ value) * 0x9e3779b1;
    }

    const State &state_;
    uint32_t window_;
    uint64_t path_from_;
    std::vector<uint64_t> cycles_;
    std::vector<Transition> run_;
    uint32_t place_ = 0, path_ = 0, adder_ = 0;
};

} // namespace

// Takes the place of the chip's observer. The cycles ascend.
EXPORT void transitions_observe(Chip *chip, uint32_t window, uint64_t path_from,
                                const uint64_t *cycles, size_t count) {
    chip->target.observer = std::make_unique<TransitionRecorder>(
        chip->target.state, window, path_from, std::vector<uint64_t>(cycles, cycles + count));
}
