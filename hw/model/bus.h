// Who answers on the data bus. Like Ibex's requests, each access lies within one word.
#pragma once

#include "code.h"
#include "state.h"

class Bus {
  public:
    Bus(State &state, const Code &code)
        : state_(state), code_words_(code.words()), code_bytes_(code.bytes()) {}

    bool is_open_data(uint32_t address) const {
        return address - PROACT_TARGET_DATA < state_.run.open_bytes;
    }

    bool surely_answers_read(uint32_t address) const {
        return is_open_data(address) || is_code(address) || is_port(address);
    }

    // Puts the whole word on the load bus, and returns whether there is one.
    bool read(uint32_t address) {
        if (is_open_data(address)) {
            state_.load_bus = state_.data_word = state_.data.word(address - PROACT_TARGET_DATA);
        } else if (is_code(address)) {
            state_.load_bus = code_words_[(address - PROACT_TARGET_CODE) / 4];
        } else if (is_port(address)) {
            state_.load_bus = port_of(address) == PROACT_PORT_RANDOM ? random_word() : 0;
        } else if (is_runtime_word(address)) {
            state_.load_bus = state_.data_word = state_.data.word(address - PROACT_TARGET_DATA);
        } else {
            state_.load_bus = state_.data_word;
            return false;
        }
        return true;
    }

    bool write(uint32_t address, uint32_t value, uint32_t size, uint64_t now, uint32_t pc) {
        if (is_open_data(address) || is_runtime_word(address)) {
            state_.data.write(address - PROACT_TARGET_DATA, &value, size);
            return true;
        }
        if (is_port(address)) {
            write_port(port_of(address), now, pc);
        }
        return is_port(address);
    }

    // A stack above the buffers must stay there. While it is lower, data memory faults.
    void follow_stack_pointer(uint32_t sp) {
        constexpr uint32_t kLowBytes = PROACT_TARGET_HIGH_DATA - PROACT_TARGET_DATA;
        const uint32_t bytes = state_.data.bytes;
        if (state_.run.settings.options & PROACT_OPTION_HIGH_STACK && bytes > kLowBytes) {
            const bool overflowed = sp >= PROACT_TARGET_CODE && sp < PROACT_TARGET_HIGH_DATA;
            state_.run.open_bytes = overflowed ? 0 : bytes;
        }
    }

  private:
    static constexpr uint32_t kPortBytes = 32;

    bool is_code(uint32_t address) const {
        return address - PROACT_TARGET_CODE < code_bytes_;
    }

    static bool is_port(uint32_t address) {
        return address - PROACT_TARGET_PORTS < kPortBytes;
    }

    // These answer even after an overflow, so that the trap can be noted.
    static bool is_runtime_word(uint32_t address) {
        return address - PROACT_TARGET_RUNTIME < PROACT_RUNTIME_BYTES;
    }

    static uint32_t port_of(uint32_t address) {
        return (address - PROACT_TARGET_PORTS) & ~3u;
    }

    uint32_t random_word() {
        RunState &run = state_.run;
        return run.settings.options & PROACT_OPTION_ZERO_RANDOM ? 0 : run.random.next();
    }

    void write_port(uint32_t port, uint64_t now, uint32_t pc) {
        switch (port) {
        case PROACT_PORT_TRIGGER_ON:
            return state_.run.timer.trigger_on(now);
        case PROACT_PORT_TRIGGER_OFF:
            return state_.run.timer.trigger_off(now, pc);
        case PROACT_PORT_EXIT:
            state_.run.asked = PROACT_ENDING_EXIT;
            return;
        case PROACT_PORT_TRAP:
            state_.run.asked = PROACT_ENDING_TRAP;
            return;
        }
    }

    State &state_;
    const uint32_t *code_words_;
    uint32_t code_bytes_;
};
