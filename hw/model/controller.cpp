#include "controller.h"

#include <algorithm>
#include <cstring>

namespace {

constexpr uint32_t kOffsetBits = 0x00ffffff; // the rest of an address selects the memory

uint32_t crc32(const uint8_t *bytes, size_t count) {
    uint32_t state = ~0u;
    for (size_t index = 0; index < count; index++) {
        state ^= bytes[index];
        for (int step = 0; step < 8; step++) {
            state = state >> 1 ^ (state & 1 ? 0xedb88320 : 0);
        }
    }
    return ~state;
}

} // namespace

void Controller::accept(const uint8_t *request, size_t bytes) {
    stop(); // a replay leaves its run anywhere
    request_.resize(bytes / 4);
    std::copy_n(request, bytes / 4 * 4, reinterpret_cast<uint8_t *>(request_.data()));
    position_ = 0;
    response_.assign(1, PROACT_REPLY_OK);
}

bool Controller::serve_for(uint64_t cycles) {
    while (running_ || (response_[0] == PROACT_REPLY_OK && has_arguments(1))) {
        if (!running_) {
            const uint32_t reply = serve(take()); // first, since it may move the response
            response_[0] = reply;
            continue;
        }
        const uint64_t before = target_.state.run.counts.cycles;
        if (!target_.run_for(cycles)) {
            return false;
        }
        cycles -= std::min(cycles, target_.state.run.counts.cycles - before);
        answer_with_record();
    }
    return true;
}

void Controller::stop() {
    if (running_) {
        target_.halt();
        answer_with_record();
        response_[0] = PROACT_REPLY_STOPPED;
    }
}

uint32_t Controller::serve(uint32_t command) {
    switch (command) {
    case PROACT_COMMAND_RESTORE:
        target_.state.data.restore();
        return PROACT_REPLY_OK;
    case PROACT_COMMAND_RUN:
        return start_run();
    default:
        return serve_range(command);
    }
}

uint32_t Controller::start_run() {
    if (!loaded_) {
        return PROACT_REPLY_NOT_LOADED;
    }
    if (!has_arguments(5)) {
        return PROACT_REPLY_BAD_COMMAND;
    }
    const auto take_two = [this] {
        const uint64_t low = take();
        return uint64_t{take()} << 32 | low;
    };
    target_.start({take_two(), take_two(), take()});
    running_ = true;
    return PROACT_REPLY_OK;
}

uint32_t Controller::serve_range(uint32_t command) {
    if (!has_arguments(2)) {
        return PROACT_REPLY_BAD_COMMAND;
    }
    const uint32_t address = take(), bytes = take();
    if (!is_open_range(address, bytes)) {
        return PROACT_REPLY_BAD_RANGE;
    }
    switch (command) {
    case PROACT_COMMAND_WRITE:
        if (!has_arguments(bytes / 4)) {
            return PROACT_REPLY_BAD_COMMAND;
        }
        std::memcpy(to_write(address, bytes), request_.data() + position_, bytes);
        position_ += bytes / 4;
        return PROACT_REPLY_OK;
    case PROACT_COMMAND_CLEAR:
        std::memset(to_write(address, bytes), 0, bytes);
        return PROACT_REPLY_OK;
    case PROACT_COMMAND_READ:
        answer(to_read(address), bytes / 4);
        return PROACT_REPLY_OK;
    case PROACT_COMMAND_READ_COUNTED:
        return read_counted(to_read(address), bytes);
    case PROACT_COMMAND_CHECKSUM:
        response_.push_back(crc32(to_read(address), bytes));
        return PROACT_REPLY_OK;
    default:
        return PROACT_REPLY_BAD_COMMAND;
    }
}

uint32_t Controller::read_counted(const uint8_t *range, uint32_t bytes) {
    if (!has_arguments(2)) {
        return PROACT_REPLY_BAD_COMMAND;
    }
    const uint32_t count_address = take(), covered = take();
    if (!is_open_range(count_address, 4)) {
        return PROACT_REPLY_BAD_RANGE;
    }
    answer(to_read(count_address), 1);
    const uint32_t left = response_.back() - std::min(response_.back(), covered);
    answer(range, (std::min(left, bytes) + 3) / 4);
    return PROACT_REPLY_OK;
}

bool Controller::is_open_range(uint32_t address, uint32_t bytes) const {
    const uint32_t memory = address & ~kOffsetBits, offset = address & kOffsetBits;
    uint32_t size = 0;
    if (memory == PROACT_CONTROLLER_DATA || memory == PROACT_CONTROLLER_IMAGE) {
        size = target_.state.data.bytes;
    } else if (memory == PROACT_CONTROLLER_CODE) {
        size = target_.code.bytes();
    }
    return (address | bytes) % 4 == 0 && offset < size && bytes <= size - offset;
}

const uint8_t *Controller::to_read(uint32_t address) const {
    const uint32_t memory = address & ~kOffsetBits, offset = address & kOffsetBits;
    if (memory == PROACT_CONTROLLER_CODE) {
        return reinterpret_cast<const uint8_t *>(target_.code.words()) + offset;
    }
    const DataMemory &data = target_.state.data;
    return (memory == PROACT_CONTROLLER_DATA ? data.live : data.image) + offset;
}

uint8_t *Controller::to_write(uint32_t address, uint32_t bytes) {
    const uint32_t memory = address & ~kOffsetBits, offset = address & kOffsetBits;
    if (memory == PROACT_CONTROLLER_CODE) {
        loaded_ = true;
        return reinterpret_cast<uint8_t *>(target_.code.words_to_change()) + offset;
    }
    DataMemory &data = target_.state.data;
    data.mark_changed(offset, bytes);
    return (memory == PROACT_CONTROLLER_DATA ? data.live : data.image) + offset;
}

void Controller::answer(const void *content, size_t words) {
    const size_t start = response_.size();
    response_.resize(start + words);
    std::memcpy(response_.data() + start, content, 4 * words);
}

void Controller::answer_with_record() {
    const RunState &run = target_.state.run;
    const Ending &ending = *run.ending;
    const uint64_t after = ending.elapsed + 1; // the last cycle still counts
    const uint64_t sum = run.timer.sum_before(after);
    uint32_t record[PROACT_RECORD_WINDOW_COUNT / 4 + 1];
    const auto put = [&record](uint32_t offset, uint64_t value) {
        record[offset / 4] = static_cast<uint32_t>(value);
    };
    put(PROACT_RECORD_ENDING, ending.kind | run.timer.is_open(after) * PROACT_FLAG_WINDOW_OPEN);
    put(PROACT_RECORD_VALUE, ending.value);
    put(PROACT_RECORD_PC, ending.pc);
    put(PROACT_RECORD_LOWEST_SP, run.monitor.lowest_sp);
    put(PROACT_RECORD_MISALIGNED, run.monitor.misaligned);
    put(PROACT_RECORD_MISALIGNED_PC, run.monitor.misaligned_pc);
    put(PROACT_RECORD_ELAPSED_LOW, ending.elapsed);
    put(PROACT_RECORD_ELAPSED_HIGH, ending.elapsed >> 32);
    put(PROACT_RECORD_SUM_LOW, sum);
    put(PROACT_RECORD_SUM_HIGH, sum >> 32);
    put(PROACT_RECORD_SHORT_WINDOW_PC, run.timer.short_window_pc);
    put(PROACT_RECORD_WINDOW_COUNT, run.timer.count);
    answer(record, std::size(record));
    answer(run.timer.windows, 2 * std::min<uint32_t>(run.timer.count, PROACT_CHIP_WINDOWS));
    running_ = false;
}
