// The host's UART: turns bytes into levels on the chip's receive pin, and the reverse.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

class SerialLine {
  public:
    std::deque<uint8_t> to_chip;
    std::vector<uint8_t> from_chip;

    bool quiet() const {
        return to_chip.empty() && !sending_.bits_left && !receiving_.bits_left;
    }

    // One clock. Takes the level of the chip's transmit pin, and gives that of its receive pin.
    bool step(bool from_pin, double clocks_per_bit) {
        receive(from_pin, clocks_per_bit);
        return send(clocks_per_bit);
    }

  private:
    static constexpr int kFrameBits = 10; // start, eight data, stop

    struct Shifter {
        uint32_t bits = 0;
        int bits_left = 0;
        double clocks_left = 0;
    };

    bool send(double clocks_per_bit) {
        if (sending_.bits_left && --sending_.clocks_left <= 0) {
            sending_ = {sending_.bits >> 1, sending_.bits_left - 1,
                        sending_.clocks_left + clocks_per_bit};
        }
        if (!sending_.bits_left && !to_chip.empty()) {
            sending_ = {1u << 9 | to_chip.front() << 1, kFrameBits, clocks_per_bit};
            to_chip.pop_front();
        }
        return !sending_.bits_left || sending_.bits & 1;
    }

    void receive(bool level, double clocks_per_bit) {
        if (!receiving_.bits_left) {
            if (was_high_ && !level) {
                receiving_ = {0, kFrameBits, clocks_per_bit / 2};
            }
        } else if (--receiving_.clocks_left <= 0) {
            receiving_ = {receiving_.bits >> 1 | level << 9, receiving_.bits_left - 1,
                          receiving_.clocks_left + clocks_per_bit};
            if (!receiving_.bits_left) {
                from_chip.push_back(static_cast<uint8_t>(receiving_.bits >> 1));
            }
        }
        was_high_ = level;
    }

    Shifter sending_, receiving_;
    bool was_high_ = true;
};
