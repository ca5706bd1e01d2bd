// What each wire carries before and in chosen cycles of a window, for many runs.
#include "chip.h"
#include "wire_values.h"

namespace {

// All zero for a cycle that the run does not reach.
struct Transition {
    uint32_t step; // a hash of where the core is in this cycle, and was in the one before
    uint32_t path; // and of where it has been since the span began
    WireValues before, after;
    uint32_t unturned[2]; // the store bus's two values, as their registers hold them
};

class TransitionRecorder : public Observer {
  public:
    TransitionRecorder(const State &state, uint32_t window, uint64_t first,
                       std::vector<uint64_t> cycles)
        : state_(state), window_(window), span_{first, cycles.back() + 1},
          cycles_(std::move(cycles)) {}

    Span span_in(uint32_t window) const override {
        return window == window_ ? span_ : Span{0, 0};
    }

    bool reads_wires() const override {
        return true;
    }

    // The state still has the wires of the cycle before, and the destination's old value.
    void on_cycle(const Cycle &cycle) override {
        if (cycle.window != window_ || cycle.offset < span_.first || cycle.offset >= span_.end) {
            return;
        }
        const uint32_t earlier = place_, earlier_adder = adder_;
        adder_ = cycle.address;
        place_ = mixed(cycle.begins ? 0 : place_, cycle.pc);
        path_ = mixed(path_, place_);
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
    static uint32_t mixed(uint32_t hash, uint32_t value) {
        return (rotated_left(hash, 13) ^ value) * 0x9e3779b1;
    }

    const State &state_;
    uint32_t window_;
    Span span_;
    std::vector<uint64_t> cycles_;
    std::vector<Transition> run_;
    uint32_t place_ = 0, path_ = 0, adder_ = 0;
};

} // namespace

// Takes the place of the chip's observer. The cycles ascend, from `first` or later.
EXPORT void transitions_observe(Chip *chip, uint32_t window, uint64_t first, const uint64_t *cycles,
                                size_t count) {
    chip->target.observer = std::make_unique<TransitionRecorder>(
        chip->target.state, window, first, std::vector<uint64_t>(cycles, cycles + count));
}
