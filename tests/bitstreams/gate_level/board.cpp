// A board's netlist with a clock and a serial line. Nobody presses its button, so the chip has to
// reset itself.
#include <algorithm>
#include <cstddef>

#include "Vboard.h"
#include "serial_line.h"

struct Board {
    VerilatedContext context;
    Vboard pins{&context};
    SerialLine line;
};

extern "C" Board *board_create() {
    return new Board;
}

extern "C" void board_destroy(Board *board) {
    delete board;
}

// Queues `sent`, runs for `cycles`, and returns the number of bytes put into `received`.
extern "C" size_t board_run(Board *board, const uint8_t *sent, size_t count, int cycles,
                            double clocks_per_bit, uint8_t *received) {
    SerialLine &line = board->line;
    line.to_chip.insert(line.to_chip.end(), sent, sent + count);
    line.from_chip.clear();
    for (; cycles; cycles--) {
        board->pins.uart_rx_i = line.step(board->pins.uart_tx_o, clocks_per_bit);
        for (const int level : {0, 1}) {
            board->pins.clk_i = level;
            board->pins.eval();
        }
    }
    std::copy(line.from_chip.begin(), line.from_chip.end(), received);
    return line.from_chip.size();
}
