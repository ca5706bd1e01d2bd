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

// Replaces the observer. Any kind but those of memory_map.Observation leaves none.
EXPORT void chip_observe(Chip *chip, uint32_t kind, const uint64_t *arguments) {
    switch (kind) {
    case PROACT_OBSERVATION_PROFILE:
        return chip->observe(std::make_unique<Profiler>());
    case PROACT_OBSERVATION_FINGERPRINT:
        return chip->observe(std::make_unique<Fingerprinter>());
    case PROACT_OBSERVATION_PATH:
        return chip->observe(
            std::make_unique<PathSampler>(arguments[0], arguments[1], arguments[2]));
    case PROACT_OBSERVATION_PROBE:
        return chip->observe(
            std::make_unique<Probe>(arguments[0], arguments[1], arguments[2], arguments[3] != 0));
    case PROACT_OBSERVATION_ADDRESSES:
        return chip->observe(
            std::make_unique<AddressRecorder>(arguments[0], arguments[1], arguments[2]));
    default:
        return chip->observe(nullptr);
    }
}

EXPORT size_t chip_observed_bytes(Chip *chip) {
    return chip->observer().results.size();
}

EXPORT void chip_take_observed(Chip *chip, uint8_t *bytes) {
    auto &results = chip->observer().results;
    std::copy(results.begin(), results.end(), bytes);
    results.clear();
}
