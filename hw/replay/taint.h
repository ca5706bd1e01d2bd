// Follows secret bits through one run, and notes each instruction whose time or address they can
// decide.
#pragma once

#include <array>
#include <vector>

#include "taint_rules.h"
#include "taint_trail.h"
#include "target.h"

namespace taint {

enum class Kind : uint32_t { kBranch, kJump, kZeroDivisor, kMisaligned, kDivision, kAddress };

struct Span {
    uint64_t cycle; // from which on it is public; unused for a secret
    uint32_t address, bytes;
};

struct Execution {
    uint64_t cycle;
    Word a, b; // of an access or a jump: the address, and nothing
    uint32_t outcome;
};

// An instruction that secrets have reached, in one way, either inside the windows or outside.
struct Site {
    // Of its executions: the first few, each power of two, and the first with each outcome.
    static constexpr uint32_t kFirst = 8, kKept = 32;

    uint64_t count;
    uint32_t pc;
    Kind kind;
    uint32_t timed;
    uint32_t outcomes; // a bit for each that was seen
    uint32_t kept;
    uint32_t source;
    uint32_t path_start, path_end, calls_end; // in `addresses`, for its first execution
    Execution executions[kKept];
};

struct Coverage {
    bool ran, held_secret;
};

class Tracker {
  public:
    explicit Tracker(Target &target) : target_(target), state_(target.state) {}

    void start(const std::vector<Span> &secrets, std::vector<Span> releases);

    // Goes on for at most so many cycles, and returns whether the run has ended.
    bool follow_for(uint64_t cycles);

    // For an instruction that the exact watcher is about to execute.
    void before(const Instruction &instruction, uint64_t cycle);

    template <Action action> void apply(const Instruction &instruction, uint64_t cycle);

    Word word_in(uint8_t number) const {
        return {state_.registers[number], registers_[number].secret};
    }

    std::vector<Site> sites;
    std::vector<uint32_t> addresses;
    std::vector<Coverage> coverage; // for each halfword of code
    std::vector<uint8_t> was_read;  // for each secret
    bool held_in_window = false;

  private:
    // From `least` to `least + width`, which may wrap.
    struct Range {
        uint32_t least, width;
    };

    // The one relation between values that is followed: the usual way to keep a divisor from zero,
    // as in `x | -(x == 0)`. It holds for all secrets.
    enum class Fact : uint8_t { kNone, kSetOnlyIfZero, kOneUnlessZero, kNeverZero };

    struct Shadow {
        uint32_t secret;
        Origin origin;
        // Of a sum, and else of no width. Where a table lies across a power of two, the secret bits
        // of an address in it reach much further than the address does.
        Range range;
        Fact fact = Fact::kNone;
        uint32_t about = 0; // the step that made the value which was compared with zero
    };

    uint64_t release_until(uint64_t cycle);
    template <Action action> void compute(const Instruction &instruction);
    void add(const Instruction &instruction, Word b, Range b_range, Origin origin);
    void load(const Instruction &instruction, uint32_t size, bool is_signed);
    void note_read(uint32_t offset);
    void store(const Instruction &instruction, uint32_t size);
    void store_anywhere(Word address, Range range, uint32_t size, Origin origin);
    Range note_access(const Instruction &instruction, Word address, uint32_t size);
    void branch(const Instruction &instruction);
    void divide(const Instruction &instruction);
    void extension(const Instruction &instruction);
    void system(const Instruction &instruction);
    void access_csr(const Instruction &instruction);

    void set(const Instruction &instruction, uint32_t secret, Origin from);
    Origin step(const Instruction &instruction, Origin from);
    uint32_t add_site(uint32_t pc, Kind kind, bool timed, Origin origin);
    void note(const Instruction &instruction, Kind kind, Origin from, Word a, Word b, bool outcome);

    Word address_of(const Instruction &instruction) const;
    std::pair<Fact, uint32_t> fact_after(Action action, const Instruction &instruction) const;
    Range range_in(uint8_t number) const;
    Origin nearer_origin(const Instruction &instruction) const;
    bool is_writable(uint32_t address) const;
    bool is_readable(uint32_t address) const;

    Target &target_;
    State &state_;
    size_t unread_ = 0;
    uint64_t now_ = 0, bytes_searched_ = 0;

    std::array<Shadow, kNoRegister + 1> registers_ = {};
    std::array<Shadow, 4096> csrs_ = {};
    Shadow counters_ = {};        // secret once the time may have depended on a secret
    Shadow random_ = {};          // secret once a secret may have decided how many words were drawn
    std::vector<uint8_t> memory_; // the secret bits of each byte of data
    std::vector<Origin> origins_;
    Trail trail_;

    std::vector<Span> releases_;         // those still to come, the next one last
    std::vector<uint32_t> site_numbers_; // four for each halfword of code; from 1
};

} // namespace taint
