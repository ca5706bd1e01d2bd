// Sends one request to the simulator many times, so that the C++ compiler can learn which paths
// through the model are hot. See ibexlab/gateware/training.py.
#include <cstdint>
#include <cstdio>

#include "proact_map.h"

struct Chip;
extern "C" {
Chip *chip_create();
void chip_write(Chip *chip, uint32_t address, const uint32_t *words, size_t count);
void chip_read(Chip *chip, uint32_t address, uint32_t *words, size_t count);
void chip_run_while_busy(Chip *chip, uint64_t cycles);
}

int main(int, char **arguments) {
    constexpr int kRepeats = 20;
    constexpr uint64_t kMaxCycles = 1000000;

    uint32_t request[PROACT_CHIP_PACKET_BYTES / 4];
    std::FILE *file = std::fopen(arguments[1], "rb");
    const size_t words = std::fread(request, 4, PROACT_CHIP_PACKET_BYTES / 4, file);
    const uint32_t bytes = 4 * words;

    Chip *chip = chip_create();
    for (int i = 0; i < kRepeats; i++) {
        chip_write(chip, PROACT_HOST_REQUEST, request, words);
        chip_write(chip, PROACT_HOST_REQUEST_LENGTH, &bytes, 1);
        chip_run_while_busy(chip, kMaxCycles);
    }
    uint32_t reply;
    chip_read(chip, PROACT_HOST_RESPONSE, &reply, 1);
    return reply != PROACT_REPLY_OK;
}
