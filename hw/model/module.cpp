// One Verilated extension module as a library. ibexlab/targets/model.py hands it to the model.
#include "Vmodule.h"
#include "Vmodule___024root.h"
#include "extensions.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

// What eval() calls in the end. Its bookkeeping around that takes as long as most modules do.
void Vmodule___024root___eval(Vmodule___024root *root);

namespace {

struct Instance {
    Instance() : module(single_threaded(context)) {
        module.eval();
    }

    ~Instance() {
        Verilated::threadContextp(&context);
    }

    static VerilatedContext *single_threaded(VerilatedContext &context) {
        Verilated::threadContextp(&context);
        context.threads(1);
        return &context;
    }

    VerilatedContext context;
    Vmodule module;
};

} // namespace

EXPORT void *module_create() {
    return new Instance;
}

EXPORT void module_destroy(void *instance) {
    delete static_cast<Instance *>(instance);
}

EXPORT Claim module_evaluate(void *instance, uint32_t word, uint32_t rs1, uint32_t rs2) {
    Vmodule___024root *root = static_cast<Instance *>(instance)->module.rootp;
    root->instr_i = word;
    root->rs1_i = rs1;
    root->rs2_i = rs2;
    Vmodule___024root___eval(root);
    return {root->result_o, root->match_o};
}
