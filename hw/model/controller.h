// Serves requests as hw/controller/commands.c does, but of any length, and in no time.
#pragma once

#include <vector>

#include "target.h"

class Controller {
  public:
    explicit Controller(Target &target) : target_(target) {}

    void accept(const uint8_t *request, size_t bytes);

    // Serves for about so many of the target's cycles, and returns whether the response is ready.
    bool serve_for(uint64_t cycles);

    // Ends the request at the run that is under way.
    void stop();

    const std::vector<uint32_t> &response() const {
        return response_;
    }

  private:
    bool has_arguments(size_t words) const {
        return request_.size() - position_ >= words;
    }

    uint32_t take() {
        return request_[position_++];
    }

    uint32_t serve(uint32_t command);
    uint32_t serve_range(uint32_t command);
    uint32_t start_run();
    uint32_t read_counted(const uint8_t *range, uint32_t bytes);
    bool is_open_range(uint32_t address, uint32_t bytes) const;
    const uint8_t *to_read(uint32_t address) const;
    uint8_t *to_write(uint32_t address, uint32_t bytes);
    void answer(const void *content, size_t words);
    void answer_with_record();

    Target &target_;
    std::vector<uint32_t> request_, response_;
    size_t position_ = 0;
    bool loaded_ = false, running_ = false;
};
