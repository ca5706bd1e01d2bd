#pragma once

#include <cstdint>

// The bytes that a cycle takes from the data bus, and those that it puts there.
struct Transfer {
    uint8_t loaded, stored;
};

// The values on the core's main wires, or the bits in which two sets of them differ.
struct Wires {
    uint32_t operand_a, operand_b, result, ibex_result, load_bus, store_bus, instruction;

    Wires operator^(const Wires &other) const {
        return {operand_a ^ other.operand_a,    operand_b ^ other.operand_b,
                result ^ other.result,          ibex_result ^ other.ibex_result,
                load_bus ^ other.load_bus,      store_bus ^ other.store_bus,
                instruction ^ other.instruction};
    }
};
