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

// Whether an answer depends on what was asked before. Verilator does not see all such state: an
// assignment to a variable index keeps the other elements, and draws no warning.
EXPORT bool module_remembers(void *instance) {
    struct Question {
        uint32_t word, rs1, rs2;
        Claim answer;
    };
    const auto ask = [instance](const Question &question) {
        return module_evaluate(instance, question.word, question.rs1, question.rs2);
    };
    // Every funct7 and funct3 of the users' two opcodes, each with several sets of operands.
    constexpr uint32_t kCustom2 = 0x5b, kRegisterFields = 0x01ff8f80, kCount = 8 << 11;
    uint64_t state = 0;
    const auto random = [&state] {
        state = state * 6364136223846793005 + 1442695040888963407;
        return static_cast<uint32_t>(state >> 32);
    };
    std::vector<Question> questions;
    for (uint32_t n = 0; n < kCount; n++) {
        const uint32_t functions = (n & 127) << 25 | (n >> 7 & 7) << 12 | (n >> 10 & 1) << 5;
        questions.push_back(
            {kCustom2 | functions | (random() & kRegisterFields), random(), random(), {}});
        questions.back().answer = ask(questions.back());
    }
    for (auto question = questions.rbegin(); question != questions.rend(); ++question) {
        const Claim first = question->answer, again = ask(*question);
        if (again.match != first.match || (again.match && again.result != first.result)) {
            return true;
        }
    }
    return false;
}
