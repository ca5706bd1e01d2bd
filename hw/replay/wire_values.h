// The wires that a leak is traced to. ibexlab/targets/wires.py has the same order.
#pragma once

#include <array>

#include "wires.h"

enum Wire { kRegister, kOperandA, kOperandB, kResult, kLoadBus, kStoreBus, kInstruction, kWires };

using WireValues = std::array<uint32_t, kWires>;

// `destination` is what the instruction's destination register holds.
inline WireValues values_of(uint32_t destination, const Wires &wires) {
    return {destination,    wires.operand_a, wires.operand_b,  wires.result,
            wires.load_bus, wires.store_bus, wires.instruction};
}
