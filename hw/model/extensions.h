// The extension port. Each module is its own SystemVerilog, Verilated with module.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

constexpr uint8_t kNoModule = 0xff;

struct Claim {
    uint32_t result;
    uint32_t match;
};

struct Module {
    Claim (*evaluate)(void *instance, uint32_t word, uint32_t rs1, uint32_t rs2);
    void *instance;

    Claim operator()(uint32_t word, uint32_t rs1, uint32_t rs2) const {
        return evaluate(instance, word, rs1, rs2);
    }
};

struct Extensions {
    std::vector<Module> built_in, users;

    // Ours decide by the instruction alone, and no two claim the same.
    uint8_t module_for(uint32_t word) const {
        for (size_t index = 0; index < built_in.size(); index++) {
            if (built_in[index](word, 0, 0).match) {
                return static_cast<uint8_t>(index);
            }
        }
        return kNoModule;
    }

    // As in the RTL, the results of all that claim an instruction are combined by OR.
    Claim ask_users(uint32_t word, uint32_t rs1, uint32_t rs2) const {
        Claim all = {};
        for (const Module &module : users) {
            if (const Claim claim = module(word, rs1, rs2); claim.match) {
                all = {all.result | claim.result, true};
            }
        }
        return all;
    }
};
