// The registers and macros of the assembly implementation: the algorithm of opt2, by hand.
// A block needs only registers that a function may overwrite, so it never touches the stack.

#include "../aes.h"
#include "../common/function.inc"

// The arguments, in the order of aes.h.
#define SCHEDULE a0
#define IN a1
#define OUT a2
#define LENGTH a3
#define END a3 // IN + LENGTH, once LENGTH has been used
#define IV a4  // also A0: read it before the state is loaded

// Rounds take the state from A to B and back, so it is never copied.
#define A0 a4
#define A1 a5
#define A2 a6
#define A3 a7
#define B0 t3
#define B1 t4
#define B2 t5
#define B3 t6
#define STATE_A A0, A1, A2, A3
#define STATE_B B0, B1, B2, B3

#define TEMP t0
#define TABLE t1 // the middle of a T-table, from where a load's offset reaches all four rows
#define SBOX t2  // the upper 20 bits of an S-box's address; each load adds the lower 12

// The linker must not shorten %hi and %lo pairs: here an index is added between the two.
.option norelax

.macro use_tables table, sbox
    lla TABLE, \table + 2048
    lui SBOX, %hi(\sbox)
.endm

// ---- Blocks in memory

.macro load_state pointer, c0, c1, c2, c3
    lw \c3, 12(\pointer)
    lw \c2, 8(\pointer)
    lw \c1, 4(\pointer)
    lw \c0, 0(\pointer) // last, so that the pointer may be in this register
.endm

.macro store_state pointer, c0, c1, c2, c3
    sw \c0, 0(\pointer)
    sw \c1, 4(\pointer)
    sw \c2, 8(\pointer)
    sw \c3, 12(\pointer)
.endm

.macro xor_word column, offset, pointer
    lw TEMP, (\offset)(\pointer)
    xor \column, \column, TEMP
.endm

.macro xor_state offset, pointer, c0, c1, c2, c3
    xor_word \c0, (\offset + 0), \pointer
    xor_word \c1, (\offset + 4), \pointer
    xor_word \c2, (\offset + 8), \pointer
    xor_word \c3, (\offset + 12), \pointer
.endm

// Ends a loop over blocks. A branch cannot reach back across the unrolled rounds, but a jump can.
.macro next_block loop, done
    addi IN, IN, AES_BLOCK_BYTES
    addi OUT, OUT, AES_BLOCK_BYTES
    beq IN, END, \done
    j \loop
.endm

// ---- One byte

// result = sum ^ table[row][the byte of column in that row]. 6 cycles.
.macro look_up result, sum, column, row
    .if \row == 0
        slli TEMP, \column, 2
    .else
        srli TEMP, \column, 8 * \row - 2
    .endif
    andi TEMP, TEMP, 0x3fc
    add TEMP, TEMP, TABLE
    lw TEMP, (1024 * \row - 2048)(TEMP)
    xor \result, \sum, TEMP
.endm

// TEMP = sbox[the byte of column in that row].
.macro sub_byte sbox, column, row
    .if \row == 0
        andi TEMP, \column, 0xff
    .elseif \row == 3
        srli TEMP, \column, 24
    .else
        srli TEMP, \column, 8 * \row
        andi TEMP, TEMP, 0xff
    .endif
    add TEMP, TEMP, SBOX
    lbu TEMP, %lo(\sbox)(TEMP)
.endm

// XORs the substituted byte from `row` of column into `to_row` of result.
.macro add_sub_byte sbox, result, to_row, column, row
    sub_byte \sbox, \column, \row
    .if \to_row != 0
        slli TEMP, TEMP, 8 * \to_row
    .endif
    xor \result, \result, TEMP
.endm

// ---- One column, from a word of the schedule and the columns r0 to r3 that supply its rows

.macro mixed_column result, round, index, r0, r1, r2, r3
    lw \result, (16 * \round + 4 * \index)(SCHEDULE)
    look_up \result, \result, \r0, 0
    look_up \result, \result, \r1, 1
    look_up \result, \result, \r2, 2
    look_up \result, \result, \r3, 3
.endm

.macro last_column sbox, result, round, index, r0, r1, r2, r3
    lw \result, (16 * \round + 4 * \index)(SCHEDULE)
    add_sub_byte \sbox, \result, 0, \r0, 0
    add_sub_byte \sbox, \result, 1, \r1, 1
    add_sub_byte \sbox, \result, 2, \r2, 2
    add_sub_byte \sbox, \result, 3, \r3, 3
.endm

// ---- One round, from columns c0 to c3 into n0 to n3. ShiftRows is only the order of operands.

.macro encrypt_round round, c0, c1, c2, c3, n0, n1, n2, n3
    mixed_column \n0, \round, 0, \c0, \c1, \c2, \c3
    mixed_column \n1, \round, 1, \c1, \c2, \c3, \c0
    mixed_column \n2, \round, 2, \c2, \c3, \c0, \c1
    mixed_column \n3, \round, 3, \c3, \c0, \c1, \c2
.endm

.macro decrypt_round round, c0, c1, c2, c3, n0, n1, n2, n3
    mixed_column \n0, \round, 0, \c0, \c3, \c2, \c1
    mixed_column \n1, \round, 1, \c1, \c0, \c3, \c2
    mixed_column \n2, \round, 2, \c2, \c1, \c0, \c3
    mixed_column \n3, \round, 3, \c3, \c2, \c1, \c0
.endm

// ---- The cipher, from STATE_A to STATE_A

// `first` is odd, and the number of rounds is even.
.macro encrypt_from_round first
    encrypt_round \first, STATE_A, STATE_B
    .set .Lround, \first + 1
    .rept (AES_ROUNDS - 1 - \first) / 2
        encrypt_round .Lround, STATE_B, STATE_A
        encrypt_round (.Lround + 1), STATE_A, STATE_B
        .set .Lround, .Lround + 2
    .endr
    last_column aes_sbox, A0, AES_ROUNDS, 0, B0, B1, B2, B3
    last_column aes_sbox, A1, AES_ROUNDS, 1, B1, B2, B3, B0
    last_column aes_sbox, A2, AES_ROUNDS, 2, B2, B3, B0, B1
    last_column aes_sbox, A3, AES_ROUNDS, 3, B3, B0, B1, B2
.endm

.macro encrypt
    xor_state 0, SCHEDULE, STATE_A
    encrypt_from_round 1
.endm

.macro decrypt
    xor_state (16 * AES_ROUNDS), SCHEDULE, STATE_A
    decrypt_round (AES_ROUNDS - 1), STATE_A, STATE_B
    .set .Lround, AES_ROUNDS - 2
    .rept (AES_ROUNDS - 2) / 2
        decrypt_round .Lround, STATE_B, STATE_A
        decrypt_round (.Lround - 1), STATE_A, STATE_B
        .set .Lround, .Lround - 2
    .endr
    last_column aes_inverse_sbox, A0, 0, 0, B0, B3, B2, B1
    last_column aes_inverse_sbox, A1, 0, 1, B1, B0, B3, B2
    last_column aes_inverse_sbox, A2, 0, 2, B2, B1, B0, B3
    last_column aes_inverse_sbox, A3, 0, 3, B3, B2, B1, B0
.endm
