// What the two forms of Namazi Rizi et al. share: a loop over the rounds, and no gather, which was
// slow on their unit.

.macro rotate_rows to, from, rows
    as_columns
    vsrl.vi SPARE, \from, 8 * \rows
    vsll.vi \to, \from, 32 - 8 * \rows
    vor.vv \to, \to, SPARE
    as_bytes
.endm

.macro for_rounds count, round
    li ROUNDS_LEFT, \count
1:  \round
    addi ROUNDS_LEFT, ROUNDS_LEFT, -1
    bnez ROUNDS_LEFT, 1b
.endm
