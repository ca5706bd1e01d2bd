// Abuses the whole chip's AXI port. Usage: bench SEED [FAULT]
#include <algorithm>
#include <numeric>
#include <vector>

#include "axi_master.h"
#include "memory_map.h"

namespace {

using Words = std::vector<uint32_t>;

constexpr uint32_t kPayloadBytes = 2048;
constexpr uint32_t kJumpToItself = 0x0000006f;

std::mt19937 random_words;

Words payload() {
    Words words(kPayloadBytes / 4);
    std::generate(words.begin(), words.end(), std::ref(random_words));
    return words;
}

// A request can only be read back by having the controller store it, and answer with that.
void append_echo(Words &request, const Words &words) {
    request.insert(request.end(), {PROACT_COMMAND_WRITE, PROACT_CONTROLLER_DATA, kPayloadBytes});
    request.insert(request.end(), words.begin(), words.end());
    request.insert(request.end(), {PROACT_COMMAND_READ, PROACT_CONTROLLER_DATA, kPayloadBytes});
}

// Each word goes in two writes with opposite strobes, and with noise in the unused lanes.
void submit(AxiMaster &master, const Words &request) {
    for (size_t i = 0; i < request.size(); i++) {
        const uint8_t first = random_words() % 16;
        for (const uint8_t strobes : {first, uint8_t(first ^ 0xf)}) {
            uint32_t lanes = 0;
            for (int lane = 0; lane < 4; lane++) {
                lanes |= (strobes >> lane & 1) * 0xffu << 8 * lane;
            }
            const uint32_t data = (request[i] & lanes) | (random_words() & ~lanes);
            master.write(PROACT_HOST_REQUEST + 4 * i, data, strobes);
        }
        master.read(random_words());
    }
    master.write(PROACT_HOST_REQUEST_LENGTH, 4 * request.size());
    master.finish();
}

void await_response(AxiMaster &master) {
    for (int polls = 0; master.read_now(PROACT_HOST_STATUS) & PROACT_STATUS_BUSY; polls++) {
        require(polls < 100000, "the controller never answered");
    }
}

void expect(AxiMaster &master, uint16_t address, const Words &words) {
    for (size_t i = 0; i < words.size(); i++) {
        master.read(address + 4 * i, words[i]);
    }
    master.finish();
}

void check_echo(AxiMaster &master) {
    const Words words = payload();
    Words request;
    append_echo(request, words);
    submit(master, request);
    await_response(master);
    expect(master, PROACT_HOST_RESPONSE, {PROACT_REPLY_OK});
    expect(master, PROACT_HOST_RESPONSE + 4, words);
}

// Reads and writes every byte address, in random order and both at once.
void sweep(AxiMaster &master, bool spare_stop) {
    std::vector<uint16_t> addresses(PROACT_HOST_BYTES);
    std::iota(addresses.begin(), addresses.end(), 0);
    std::shuffle(addresses.begin(), addresses.end(), random_words);
    for (const uint16_t address : addresses) {
        master.read(address);
        if (!spare_stop || address != PROACT_HOST_STOP) {
            master.write(address, random_words(), random_words() % 16);
        }
    }
    master.finish();
}

void around_resets(AxiMaster &master) {
    for (int round = 0; round < 500; round++) {
        master.reset(1 + random_words() % 4);
        for (int i = 0; i < 8; i++) {
            master.read(PROACT_HOST_IDENTITY, PROACT_CHIP_MAGIC);
            master.write(random_words(), random_words(), random_words() % 16);
        }
        for (int cycles = random_words() % 64; cycles; cycles--) {
            master.step();
        }
    }
    master.reset(1);
    check_echo(master); // while the controller is still starting
}

void while_idle(AxiMaster &master) {
    sweep(master, false);
    master.write(PROACT_HOST_STOP, 1); // the sweep has rung for a request of noise
    await_response(master);
    check_echo(master);
}

// One echo is answered before the run, and both buffers have to come through the sweep unharmed.
void while_running(AxiMaster &master, const Vchip &chip) {
    const Words before = payload(), after = payload();
    const uint32_t entry = PROACT_CONTROLLER_CODE + PROACT_TARGET_ENTRY - PROACT_TARGET_CODE;
    constexpr uint32_t kCycles = 1500000, kRecordBytes = PROACT_RECORD_WINDOW_COUNT + 4;
    Words request = {PROACT_COMMAND_WRITE, entry, 4, kJumpToItself};
    append_echo(request, before);
    request.insert(request.end(), {PROACT_COMMAND_RUN, 0, 0, kCycles, 0, 0});
    append_echo(request, after);
    submit(master, request);
    for (int cycles = 0; !chip.running_o; cycles++) {
        require(cycles < 100000, "the target never started");
        master.step();
    }
    sweep(master, true);
    expect(master, PROACT_HOST_RESPONSE + 4, before);
    require(chip.running_o, "the run ended before the sweep");
    for (uint32_t cycles = 0; chip.running_o; cycles++) {
        require(cycles < kCycles, "the run never ended");
        master.step();
    }
    await_response(master);
    expect(master, PROACT_HOST_RESPONSE, {PROACT_REPLY_OK});
    expect(master, PROACT_HOST_RESPONSE + 4 + kPayloadBytes + kRecordBytes, after);
}

} // namespace

int main(int count, char **arguments) {
    const int seed = std::atoi(arguments[1]);
    random_words.seed(seed);
    VerilatedContext context;
    context.randReset(2); // flip-flops and memories start as noise
    context.randSeed(seed);
    Vchip chip(&context);
    chip.clk_i = 0;
    chip.uart_rx_i = 1;

    AxiMaster master(chip, random_words, count > 2 ? arguments[2] : "");
    around_resets(master);
    while_running(master, chip);
    while_idle(master);
    const auto &orders = master.orders;
    require(std::min({orders.address_first, orders.data_first, orders.together}) > 1000,
            "an order of address and data was hardly tried");
    std::puts("PASSED");
}
