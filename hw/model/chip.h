// What the C interfaces hand to Python as a pointer.
#pragma once

#include "controller.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

struct Chip {
    Chip(uint32_t code_bytes, uint32_t data_bytes)
        : target(code_bytes, data_bytes), controller(target) {}

    Target target;
    Controller controller;
};
