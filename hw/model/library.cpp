// The model's C interface, which ibexlab/targets/model.py loads.
#include <utility>

#include "chip.h"

EXPORT Chip *chip_create(uint32_t code_bytes, uint32_t data_bytes) {
    return new Chip(code_bytes, data_bytes);
}

EXPORT void chip_destroy(Chip *chip) {
    delete chip;
}

EXPORT void chip_add_module(Chip *chip, decltype(Module::evaluate) evaluate, void *instance,
                            bool built_in) {
    Extensions &extensions = chip->target.extensions;
    (built_in ? extensions.built_in : extensions.users).push_back({evaluate, instance});
}

EXPORT void chip_accept(Chip *chip, const uint8_t *request, size_t bytes) {
    chip->controller.accept(request, bytes);
}

EXPORT bool chip_serve_for(Chip *chip, uint64_t cycles) {
    return chip->controller.serve_for(cycles);
}

EXPORT void chip_stop(Chip *chip) {
    chip->controller.stop();
}

EXPORT size_t chip_response(Chip *chip, const uint32_t **words) {
    *words = chip->controller.response().data();
    return 4 * chip->controller.response().size();
}

EXPORT void chip_observe(Chip *chip, uint32_t kind, const uint64_t *arguments) {
    chip->target.observer = make_observer(kind, arguments);
}

EXPORT size_t chip_take_observed(Chip *chip, const uint8_t **bytes) {
    return chip->target.observer->take(bytes);
}

// Those of all runs since the last call.
EXPORT size_t chip_take_breaches(Chip *chip, const Calls::Breach **breaches) {
    Calls &calls = chip->target.state.calls;
    *breaches = calls.breaches;
    return sizeof(Calls::Breach) * std::exchange(calls.breach_count, 0);
}
