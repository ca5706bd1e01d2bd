// The simulator's C interface, which ibexlab/targets/verilated.py loads.
#include <algorithm>
#include <cstddef>

#include "chip.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

EXPORT Chip *chip_create() {
    return new Chip;
}

EXPORT void chip_destroy(Chip *chip) {
    delete chip;
}

EXPORT void chip_write(Chip *chip, uint32_t address, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        chip->write(address + 4 * i, words[i]);
    }
}

EXPORT void chip_read(Chip *chip, uint32_t address, uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        words[i] = chip->read(address + 4 * i);
    }
}

EXPORT void chip_run_while_busy(Chip *chip, uint64_t cycles) {
    chip->run_while_busy(cycles);
}

EXPORT bool chip_open_waves(Chip *chip, const char *path, uint64_t max_cycles) {
    return chip->waves().open(path, max_cycles);
}

EXPORT bool chip_close_waves(Chip *chip) {
    return chip->waves().close();
}

EXPORT void chip_serial_send(Chip *chip, const uint8_t *bytes, size_t count) {
    chip->serial().to_chip.insert(chip->serial().to_chip.end(), bytes, bytes + count);
}

EXPORT bool chip_serial_run(Chip *chip, uint64_t cycles, double clocks_per_bit) {
    return chip->run_serial(cycles, clocks_per_bit);
}

EXPORT size_t chip_serial_receive(Chip *chip, uint8_t *bytes, size_t capacity) {
    auto &received = chip->serial().from_chip;
    const size_t count = std::min(capacity, received.size());
    std::copy_n(received.begin(), count, bytes);
    received.erase(received.begin(), received.begin() + count);
    return count;
}

EXPORT void chip_observe(Chip *chip, uint32_t kind, const uint64_t *arguments) {
    chip->observe(make_observer(kind, arguments));
}

EXPORT size_t chip_take_observed(Chip *chip, const uint8_t **bytes) {
    return chip->observer().take(bytes);
}
