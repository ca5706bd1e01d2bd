#include "taint.h"

#include <cstring>
#include <utility>

#include "follow.h"

namespace taint {

namespace {

enum Csr : uint32_t {
    kMstatus = 0x300,
    kMtvec = 0x305,
    kMcountinhibit = 0x320,
    kMscratch = 0x340,
    kMepc = 0x341,
    kMtval = 0x343,
};

constexpr uint32_t kRandomPort = PROACT_TARGET_PORTS + PROACT_PORT_RANDOM;

bool is_counter(uint32_t csr) {
    return (csr & ~0x82u) == 0xb00; // either half of mcycle or minstret
}

bool leaks_here(Kind kind) {
    return kind < Kind::kDivision;
}

uint32_t slot_of(uint32_t pc, Kind kind, bool timed) {
    return 4 * place_of(pc) + 2 * leaks_here(kind) + timed;
}

// Puts each action's rule into that action's code, so that an instruction is dispatched only once.
struct Watcher {
    static constexpr bool kExact = false, kSeesWires = false;

    void begin(const Instruction &) {}
    void see(const Tick &) {}

    Tracker *tracker;
};

template <Action action>
void before_action(Watcher &watcher, const Instruction &instruction, uint64_t cycle) {
    if constexpr (action != Action::kContinue) {
        watcher.tracker->apply<action>(instruction, cycle);
    }
}

} // namespace

void Tracker::start(const std::vector<Span> &secrets, std::vector<Span> releases) {
    for (const Site &site : sites) {
        site_numbers_[slot_of(site.pc, site.kind, site.timed)] = 0;
    }
    sites.clear();
    addresses.clear();
    coverage.assign(target_.code.bytes() / 2, {});
    site_numbers_.resize(4 * coverage.size());
    was_read.assign(unread_ = secrets.size(), false);
    memory_.assign(state_.data.bytes, 0);
    origins_.resize(memory_.size());
    held_in_window = false;
    now_ = UINT64_MAX;
    registers_ = {};
    csrs_ = {};
    counters_ = random_ = {};
    for (uint16_t source = 0; source < secrets.size(); source++) {
        for (uint32_t index = 0; index < secrets[source].bytes; index++) {
            const uint32_t offset = secrets[source].address + index - PROACT_TARGET_DATA;
            if (offset < memory_.size()) {
                memory_[offset] = 0xff;
                origins_[offset] = Origin::of_input(source);
            }
        }
    }
    releases_.assign(releases.rbegin(), releases.rend());
}

// It returns early after many stores through wild addresses, each of which is slow to follow.
bool Tracker::follow_for(uint64_t cycles) {
    constexpr uint64_t kStride = 1 << 12, kMostBytesSearched = 1 << 24;
    const RunState &run = state_.run;
    const uint64_t until = run.counts.cycles + cycles;
    bytes_searched_ = 0;
    while (!run.ending && run.counts.cycles < until && bytes_searched_ < kMostBytesSearched) {
        const uint64_t next_release = release_until(run.counts.cycles);
        const uint64_t stop = std::min({until, next_release, run.counts.cycles + kStride});
        execute(target_, stop, *this, [this](uint64_t safe) {
            Core<Watcher>::run(target_.state, target_.code, target_.extensions, {this}, safe);
        });
    }
    return run.ending.has_value();
}

void Tracker::before(const Instruction &instruction, uint64_t cycle) {
    static constexpr void (Tracker::*kRules[])(const Instruction &, uint64_t) = {
#define ACTION(name, call) &Tracker::apply<Action::name>,
#include "actions.def"
#undef ACTION
    };
    if (cycle != now_) { // or the quick core has shown it, and then handed it over
        (this->*kRules[static_cast<int>(instruction.action)])(instruction, cycle);
    }
}

template <Action action> void Tracker::apply(const Instruction &instruction, uint64_t cycle) {
    now_ = cycle;
    if (action == Action::kSystem && place_of(instruction.pc) >= coverage.size()) {
        return; // a fetch fault
    }
    coverage[place_of(instruction.pc)].ran = true;
    const auto [fact, about] = fact_after(action, instruction);
    compute<action>(instruction);
    if (Shadow &result = registers_[instruction.rd]; fact != Fact::kNone && result.secret) {
        result.fact = fact;
        result.about = about;
    }
}

inline std::pair<Tracker::Fact, uint32_t> Tracker::fact_after(Action action,
                                                              const Instruction &in) const {
    const Shadow &a = registers_[in.rs1], &b = registers_[in.rs2];
    const auto tests = [](const Shadow &test, const Shadow &x) {
        return test.fact == Fact::kSetOnlyIfZero && x.secret && test.about == x.origin.step();
    };
    switch (action) {
    case Action::kSltiu: // seqz
        return {in.immediate == 1 ? Fact::kSetOnlyIfZero : Fact::kNone, a.origin.step()};
    case Action::kSltu: // snez
        return {in.rs1 == 0 ? Fact::kOneUnlessZero : Fact::kNone, b.origin.step()};
    case Action::kAddi:
        if (in.immediate == kAll && a.fact == Fact::kOneUnlessZero) {
            return {Fact::kSetOnlyIfZero, a.about};
        }
        return {in.immediate == 0 ? a.fact : Fact::kNone, a.about};
    case Action::kSub: // neg
        return {in.rs1 == 0 && b.fact != Fact::kOneUnlessZero ? b.fact : Fact::kNone, b.about};
    case Action::kAdd:
        if (in.rs1 == 0) { // mv, compressed
            return {b.fact, b.about};
        }
        [[fallthrough]];
    case Action::kOr:
    case Action::kXor:
        return {tests(a, b) || tests(b, a) ? Fact::kNeverZero : Fact::kNone, 0};
    default:
        return {Fact::kNone, 0};
    }
}

// Returns the cycle of the next release.
uint64_t Tracker::release_until(uint64_t cycle) {
    for (; !releases_.empty() && releases_.back().cycle <= cycle; releases_.pop_back()) {
        const uint32_t offset = releases_.back().address - PROACT_TARGET_DATA;
        if (offset < memory_.size()) {
            const size_t bytes = std::min<size_t>(releases_.back().bytes, memory_.size() - offset);
            std::fill_n(&memory_[offset], bytes, 0);
        }
    }
    return releases_.empty() ? UINT64_MAX : releases_.back().cycle;
}

template <Action action> inline void Tracker::compute(const Instruction &in) {
    const Word a = word_in(in.rs1), b = word_in(in.rs2), constant = {in.immediate, 0};
    const auto of_one = [&](uint32_t secret) { set(in, secret, registers_[in.rs1].origin); };
    const auto of_two = [&](uint32_t secret) { set(in, secret, nearer_origin(in)); };
    const bool are_two = in.rs1 != in.rs2; // x ^ x, x - x and x < x are zero whatever x is
    const uint32_t funct3 = bits(in.word, 14, 12);
    switch (action) {
    case Action::kAdd:
        return add(in, b, range_in(in.rs2), nearer_origin(in));
    case Action::kAddi:
        return add(in, constant, {in.immediate, 0}, registers_[in.rs1].origin);
    case Action::kSub:
        return of_two(are_two ? of_difference(a, b) : 0);
    case Action::kXor:
        return of_two(are_two ? a.secret | b.secret : 0);
    case Action::kXori:
        return of_one(a.secret);
    case Action::kOr:
        return of_two(of_or(a, b));
    case Action::kOri:
        return of_one(of_or(a, constant));
    case Action::kAnd:
        return of_two(of_and(a, b));
    case Action::kAndi:
        return of_one(of_and(a, constant));
    case Action::kSll:
        return of_two(of_shift(Alu::kShiftLeft, a, b));
    case Action::kSlli:
        return of_one(of_shift(Alu::kShiftLeft, a, constant));
    case Action::kSrl:
        return of_two(of_shift(Alu::kShiftRight, a, b));
    case Action::kSrli:
        return of_one(of_shift(Alu::kShiftRight, a, constant));
    case Action::kSra:
        return of_two(of_shift(Alu::kShiftRightSigned, a, b));
    case Action::kSrai:
        return of_one(of_shift(Alu::kShiftRightSigned, a, constant));
    case Action::kSlt:
    case Action::kSltu:
        return of_two(are_two && order_is_secret(a, b, action == Action::kSlt));
    case Action::kSlti:
    case Action::kSltiu:
        return of_one(order_is_secret(a, constant, action == Action::kSlti));
    case Action::kMul:
        return of_two(of_product(a, b));
    case Action::kMulh:
        return of_two(a.secret | b.secret ? of_high_product(a, b, funct3 != 3, funct3 == 1) : 0);
    case Action::kDiv:
        return divide(in);
    case Action::kLb:
    case Action::kLbu:
        return load(in, 1, action == Action::kLb);
    case Action::kLh:
    case Action::kLhu:
        return load(in, 2, action == Action::kLh);
    case Action::kLw:
        return load(in, 4, false);
    case Action::kSb:
        return store(in, 1);
    case Action::kSh:
        return store(in, 2);
    case Action::kSw:
        return store(in, 4);
    case Action::kBeq:
    case Action::kBne:
    case Action::kBlt:
    case Action::kBge:
    case Action::kBltu:
    case Action::kBgeu:
        return are_two && a.secret | b.secret ? branch(in) : void();
    case Action::kJalr:
        if (const Word to = address_of(in); to.secret & ~1u) {
            note(in, Kind::kJump, registers_[in.rs1].origin, to, {}, true);
        }
        return of_one(0);
    case Action::kJal:
    case Action::kAuipc:
        return of_one(0);
    case Action::kExtension:
        return extension(in);
    case Action::kSystem:
        return system(in);
    case Action::kContinue:
        return;
    }
}

inline void Tracker::add(const Instruction &instruction, Word b, Range b_range, Origin origin) {
    if (!(registers_[instruction.rs1].secret | b.secret)) {
        return set(instruction, 0, {});
    }
    const Range a_range = range_in(instruction.rs1);
    set(instruction, of_sum(word_in(instruction.rs1), b), origin);
    if (a_range.width <= kAll - b_range.width) {
        registers_[instruction.rd].range = {a_range.least + b_range.least,
                                            a_range.width + b_range.width};
    }
}

inline void Tracker::load(const Instruction &instruction, uint32_t size, bool is_signed) {
    const Word address = address_of(instruction);
    const uint32_t offset = address.value - PROACT_TARGET_DATA, last = address.value + size - 1;
    const uint32_t whole = kAll >> (32 - 8 * size);
    const bool is_data = offset <= state_.data.bytes - size;
    uint32_t secret = 0;
    Origin origin = {};
    if (is_data) {
        std::memcpy(&secret, &memory_[offset], size);
    }
    if (secret) {
        origin = origins_[offset + __builtin_ctz(secret) / 8];
        for (uint32_t index = 0; index < size && unread_; index++) {
            note_read(offset + index);
        }
    }
    if (address.secret) {
        const Range range = note_access(instruction, address, size);
        secret = whole;
        origin = registers_[instruction.rs1].origin;
        if (kRandomPort + 3 - range.least <= uint64_t{range.width} + size + 2) {
            random_ = {kAll, origin, {}};
        }
    } else if (!is_data && random_.secret && last - kRandomPort < size + 3) {
        secret = whole;
        origin = random_.origin;
    }
    if (is_signed && bit(secret, 8 * size - 1)) {
        secret |= ~whole;
    }
    const bool is_open = is_data && state_.run.open_bytes;
    if (is_open || (is_readable(address.value) && is_readable(last))) {
        set(instruction, secret, origin); // or it traps, and writes nothing
    }
}

inline void Tracker::note_read(uint32_t offset) {
    if (const Origin origin = origins_[offset]; memory_[offset] && !origin.depth()) {
        unread_ -= !std::exchange(was_read[origin.source()], true);
    }
}

inline void Tracker::store(const Instruction &instruction, uint32_t size) {
    const Word address = address_of(instruction);
    if (address.secret) {
        const Origin origin = step(instruction, registers_[instruction.rs1].origin);
        return store_anywhere(address, note_access(instruction, address, size), size, origin);
    }
    const uint32_t secret = registers_[instruction.rs2].secret;
    const Origin origin = secret ? step(instruction, registers_[instruction.rs2].origin) : Origin{};
    const uint32_t offset = address.value - PROACT_TARGET_DATA;
    if (uint64_t{offset} + size <= state_.run.open_bytes) {
        std::memcpy(&memory_[offset], &secret, size);
        std::fill_n(&origins_[offset], size, origin);
        return;
    }
    for (uint32_t index = 0; index < size; index++) { // it may write a part before it traps
        if (is_writable(address.value + index)) {
            memory_[offset + index] = static_cast<uint8_t>(secret >> 8 * index);
            origins_[offset + index] = origin;
        }
    }
}

// Each byte that it could have hit now tells whether it was.
__attribute__((noinline)) void Tracker::store_anywhere(Word address, Range range, uint32_t size,
                                                       Origin origin) {
    if (range.width > memory_.size()) {
        range = {PROACT_TARGET_DATA - 3, static_cast<uint32_t>(memory_.size()) + 2};
    }
    bytes_searched_ += range.width;
    for (uint32_t distance = 0; distance <= range.width; distance++) {
        const uint32_t first = range.least + distance;
        for (uint32_t index = 0; index < size && address.may_be(first); index++) {
            if (const uint32_t offset = first + index - PROACT_TARGET_DATA;
                offset < memory_.size()) {
                memory_[offset] = 0xff;
                origins_[offset] = origin;
            }
        }
    }
}

// For a secret address. Returns where it may lie.
inline Tracker::Range Tracker::note_access(const Instruction &instruction, Word address,
                                           uint32_t size) {
    const auto is_split = [&](uint32_t at) { return at % 4 + size > 4; };
    const bool varies = is_split(address.least()) != is_split(address.most());
    const Origin origin = registers_[instruction.rs1].origin;
    note(instruction, varies ? Kind::kMisaligned : Kind::kAddress, origin, address, {},
         is_split(address.value));
    csrs_[kMtval].secret = kAll; // in case it traps
    csrs_[kMtval].origin = origin;
    const Range base = range_in(instruction.rs1);
    return {base.least + instruction.immediate, base.width};
}

inline void Tracker::branch(const Instruction &instruction) {
    const Word a = word_in(instruction.rs1), b = word_in(instruction.rs2);
    const bool orders = bit(instruction.word, 14), is_signed = !bit(instruction.word, 13);
    if (orders ? order_is_secret(a, b, is_signed) : equality_is_secret(a, b)) {
        const Alu test = !orders ? Alu::kEqual : is_signed ? Alu::kLess : Alu::kLessUnsigned;
        const bool taken = ::compute(test, a.value, b.value).result != bit(instruction.word, 12);
        note(instruction, Kind::kBranch, nearer_origin(instruction), a, b, taken);
    }
}

__attribute__((noinline)) void Tracker::divide(const Instruction &instruction) {
    const Word a = word_in(instruction.rs1), b = word_in(instruction.rs2);
    if (!(a.secret | b.secret)) {
        return set(instruction, 0, {});
    }
    const bool may_be_quick =
        b.secret && b.may_be(0) && registers_[instruction.rs2].fact != Fact::kNeverZero;
    const Origin origin =
        may_be_quick ? registers_[instruction.rs2].origin : nearer_origin(instruction);
    note(instruction, may_be_quick ? Kind::kZeroDivisor : Kind::kDivision, origin, a, b, !b.value);
    set(instruction, of_division(a, b, !bit(instruction.word, 12), bit(instruction.word, 13)),
        origin);
}

__attribute__((noinline)) void Tracker::extension(const Instruction &instruction) {
    const Word a = word_in(instruction.rs1), b = word_in(instruction.rs2);
    const Extensions &extensions = target_.extensions;
    const uint32_t word = instruction.word;
    const bool has_rs2 = bits(word, 6, 0) != kOpImm;
    const Origin origin = has_rs2 ? nearer_origin(instruction) : registers_[instruction.rs1].origin;
    if (instruction.module == kNoModule) { // a user's, of which nothing is known
        if (extensions.ask_users(word, a.value, b.value).match) {
            set(instruction, a.secret | b.secret ? kAll : 0, origin);
        }
    } else if (!(a.secret | b.secret)) {
        set(instruction, 0, origin);
    } else if (is_xaddr(word)) {
        const Word index = index_of_xaddr(word, b);
        add(instruction, index, {index.least(), index.secret},
            a.secret ? registers_[instruction.rs1].origin : origin);
    } else {
        set(instruction, of_extension(extensions.built_in[instruction.module], word, a, b), origin);
    }
}

__attribute__((noinline)) void Tracker::system(const Instruction &instruction) {
    if (instruction.system == System::kCsr) {
        access_csr(instruction);
    } else if (const Shadow &to = csrs_[kMepc]; instruction.system == System::kMret && to.secret) {
        const uint32_t address = state_.run.csrs.read(kMepc, false, {}).value_or(0);
        note(instruction, Kind::kJump, to.origin, {address, to.secret}, {}, true);
    }
}

void Tracker::access_csr(const Instruction &instruction) {
    const uint32_t number = instruction.word >> 20;
    const bool replaces = bits(instruction.word, 13, 12) == 1;
    if (!state_.run.csrs.read(number, replaces || instruction.rs1, {})) {
        return; // it traps
    }
    const Shadow given = bit(instruction.word, 14) ? Shadow{} : registers_[instruction.rs1];
    Shadow &csr = is_counter(number) ? counters_ : csrs_[number];
    const Shadow old = csr;
    if (given.secret) {
        const uint32_t kept = replaces ? 0 : old.secret;
        csr = {
            number == kMscratch ? given.secret | kept : kAll, step(instruction, given.origin), {}};
        if (number == kMcountinhibit) {
            counters_ = csr;
        } else if (number == kMtvec || number == kMstatus) { // they decide where traps lead
            note(instruction, Kind::kJump, given.origin, word_in(instruction.rs1), {}, true);
        }
    } else if (replaces && !is_counter(number)) {
        csr = {};
    }
    set(instruction, old.secret, old.origin);
}

inline void Tracker::set(const Instruction &instruction, uint32_t secret, Origin from) {
    Shadow &destination = registers_[instruction.rd];
    destination.secret = secret;
    destination.range.width = 0;
    destination.fact = Fact::kNone;
    if (secret) {
        destination.origin = step(instruction, from);
    }
}

inline Origin Tracker::step(const Instruction &instruction, Origin from) {
    coverage[place_of(instruction.pc)].held_secret = true;
    if (__builtin_expect(!held_in_window, false)) {
        held_in_window = state_.run.timer.is_open(now_);
    }
    return trail_.extend(from, instruction.pc);
}

inline void Tracker::note(const Instruction &instruction, Kind kind, Origin from, Word a, Word b,
                          bool outcome) {
    const bool timed = state_.run.timer.is_open(now_);
    uint32_t &number = site_numbers_[slot_of(instruction.pc, kind, timed)];
    if (__builtin_expect(!number, false)) {
        number = add_site(instruction.pc, kind, timed, step(instruction, from));
    }
    Site &site = sites[number - 1];
    const uint64_t count = ++site.count;
    if (__builtin_expect(count <= Site::kFirst || !(count & (count - 1)) ||
                             !bit(site.outcomes, outcome),
                         false)) {
        site.outcomes |= 1 << outcome;
        site.kept = std::min(site.kept + 1, Site::kKept);
        site.executions[site.kept - 1] = {now_, a, b, outcome};
    }
    if (leaks_here(kind)) {
        counters_.secret = kAll;
        counters_.origin = step(instruction, from);
    }
}

__attribute__((noinline)) uint32_t Tracker::add_site(uint32_t pc, Kind kind, bool timed,
                                                     Origin origin) {
    const auto append = [this](auto first, auto last) {
        addresses.insert(addresses.end(), first, last);
        return static_cast<uint32_t>(addresses.size());
    };
    const std::vector<uint32_t> path = trail_.path_to(origin);
    const uint32_t *const calls = state_.calls.return_addresses;
    const auto start = static_cast<uint32_t>(addresses.size());
    const uint32_t path_end = append(path.rbegin(), path.rend());
    const uint32_t end = append(calls, calls + state_.calls.depth);
    sites.push_back({0, pc, kind, timed, 0, 0, origin.source(), start, path_end, end, {}});
    return static_cast<uint32_t>(sites.size());
}

inline Word Tracker::address_of(const Instruction &instruction) const {
    const Word base = word_in(instruction.rs1);
    return {base.value + instruction.immediate, of_sum(base, {instruction.immediate, 0})};
}

inline Tracker::Range Tracker::range_in(uint8_t number) const {
    const Word word = word_in(number);
    const Range range = registers_[number].range;
    return range.width && range.width < word.secret ? range : Range{word.least(), word.secret};
}

// Of two secret operands, the one with the shorter path explains the result.
inline Origin Tracker::nearer_origin(const Instruction &instruction) const {
    const Shadow &a = registers_[instruction.rs1], &b = registers_[instruction.rs2];
    return !b.secret || (a.secret && a.origin.depth() <= b.origin.depth()) ? a.origin : b.origin;
}

inline bool Tracker::is_writable(uint32_t address) const {
    return address - PROACT_TARGET_DATA < state_.run.open_bytes ||
           address - PROACT_TARGET_RUNTIME < PROACT_RUNTIME_BYTES;
}

inline bool Tracker::is_readable(uint32_t address) const {
    return is_writable(address) || Bus(state_, target_.code).surely_answers_read(address);
}

} // namespace taint
