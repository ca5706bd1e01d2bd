// void keccak_f1600(lane state[25]): the permutation, on lanes with interleaved bits.
//
// A lane is a word of its even bits and then a word of its odd bits, so a round falls into two
// halves that each need only five words of a row at a time. That leaves registers for theta's ten
// words and for the ten parities of the next round, which are summed as the lanes are stored.
// So a round loads and stores each word once. Rounds go from the state to the stack and back.
//
// The plain core has no andn. There, six lanes are kept inverted between rounds, which leaves one
// NOT in a row of chi in place of five: the lane complementing of "Keccak implementation overview".

#define ROUNDS 24
#define STATE_BYTES 200
#define FRAME_BYTES 256 // a second state, then ra and the s registers
#define INVERTED_LANES 1, 2, 8, 12, 17, 20

#define STATE a0
#define CONSTANTS ra
#define T a1

// Half a row, between pi and chi.
#define B0 s0
#define B1 s1
#define B2 a2
#define B3 a3
#define B4 a4

// The parity of each column: its even bits, then its odd bits.
#define C0 s2, s7
#define C1 s3, s8
#define C2 s4, s9
#define C3 s5, s10
#define C4 s6, s11
#define EVEN_PARITIES s2, s3, s4, s5, s6
#define ODD_PARITIES s7, s8, s9, s10, s11

// What theta adds to each column, likewise.
#define D0 t0, t5
#define D1 t1, t6
#define D2 t2, a5
#define D3 t3, a6
#define D4 t4, a7

.macro rotate_left to, from, bits
#if defined(USE_ZBKB)
    rori \to, \from, 32 - (\bits)
#else
    srli T, \from, 32 - (\bits)
    slli \to, \from, \bits
    or \to, \to, T
#endif
.endm

// D = left ^ (right rotated by one bit).
.macro theta even, odd, left_even, left_odd, right_even, right_odd
    rotate_left \even, \right_odd, 1
    xor \even, \even, \left_even
    xor \odd, \left_odd, \right_even
.endm

// The macros below read two symbols: .Lhalf is 0 for the even bits and 1 for the odd bits, and
// .Lrow is the row that is being made.

// Half of lane `index` after theta and rho. A rotation by an odd distance swaps the halves.
.macro take b, from, index, distance, theta_even, theta_odd
    .if (.Lhalf + \distance) % 2
        lw \b, 8 * \index + 4(\from)
        xor \b, \b, \theta_odd
    .else
        lw \b, 8 * \index(\from)
        xor \b, \b, \theta_even
    .endif
    .set .Lbits, (\distance + 1 - .Lhalf) / 2
    .if .Lbits
        rotate_left \b, \b, .Lbits
    .endif
.endm

// Chi and iota for column `x`: stores own ^ (next GATE after), and adds it to the column's parity.
// With zbkb, no lane is inverted and the gate is always chi's own.
.macro chi to, x, parity, own, next, gate, after
#if defined(USE_ZBKB)
    andn T, \after, \next
#else
    \gate T, \next, \after
#endif
    .if .Lrow == 0
        xor \parity, T, \own
        .if \x == 0
            lw T, 4 * .Lhalf(CONSTANTS)
            xor \parity, \parity, T
        .endif
        sw \parity, 8 * \x + 4 * .Lhalf(\to)
    .else
        xor T, T, \own
        xor \parity, \parity, T
        sw T, 40 * .Lrow + 8 * \x + 4 * .Lhalf(\to)
    .endif
.endm

.macro invert b
#if !defined(USE_ZBKB)
    not \b, \b
#endif
.endm

// Pi chooses the lanes that each row takes. Its columns come in the order that lets the one NOT
// overwrite its operand.
.macro half_round to, from, half, p0, p1, p2, p3, p4
    .set .Lhalf, \half

    .set .Lrow, 0
    take B0, \from, 0, 0, D0
    take B1, \from, 6, 44, D1
    take B2, \from, 12, 43, D2
    take B3, \from, 18, 21, D3
    take B4, \from, 24, 14, D4
    chi \to, 0, \p0, B0, B1, or, B2
    chi \to, 2, \p2, B2, B3, and, B4
    chi \to, 3, \p3, B3, B4, or, B0
    chi \to, 4, \p4, B4, B0, and, B1
    invert B2
    chi \to, 1, \p1, B1, B2, or, B3

    .set .Lrow, 1
    take B0, \from, 3, 28, D3
    take B1, \from, 9, 20, D4
    take B2, \from, 10, 3, D0
    take B3, \from, 16, 45, D1
    take B4, \from, 22, 61, D2
    chi \to, 0, \p0, B0, B1, or, B2
    chi \to, 1, \p1, B1, B2, and, B3
    chi \to, 3, \p3, B3, B4, or, B0
    chi \to, 4, \p4, B4, B0, and, B1
    invert B4
    chi \to, 2, \p2, B2, B3, or, B4

    .set .Lrow, 2
    take B0, \from, 1, 1, D1
    take B1, \from, 7, 6, D2
    take B2, \from, 13, 25, D3
    take B3, \from, 19, 8, D4
    take B4, \from, 20, 18, D0
    chi \to, 0, \p0, B0, B1, or, B2
    chi \to, 1, \p1, B1, B2, and, B3
    chi \to, 4, \p4, B4, B0, and, B1
    invert B3
    chi \to, 2, \p2, B2, B3, and, B4
    chi \to, 3, \p3, B3, B4, or, B0

    .set .Lrow, 3
    take B0, \from, 4, 27, D4
    take B1, \from, 5, 36, D0
    take B2, \from, 11, 10, D1
    take B3, \from, 17, 15, D2
    take B4, \from, 23, 56, D3
    chi \to, 0, \p0, B0, B1, and, B2
    chi \to, 1, \p1, B1, B2, or, B3
    chi \to, 4, \p4, B4, B0, or, B1
    invert B3
    chi \to, 2, \p2, B2, B3, or, B4
    chi \to, 3, \p3, B3, B4, and, B0

    .set .Lrow, 4
    take B0, \from, 2, 62, D2
    take B1, \from, 8, 55, D3
    take B2, \from, 14, 39, D4
    take B3, \from, 15, 41, D0
    take B4, \from, 21, 2, D1
    chi \to, 2, \p2, B2, B3, and, B4
    chi \to, 3, \p3, B3, B4, or, B0
    chi \to, 4, \p4, B4, B0, and, B1
    invert B1
    chi \to, 0, \p0, B0, B1, and, B2
    chi \to, 1, \p1, B1, B2, or, B3
.endm

.macro round to, from
    theta D0, C4, C1
    theta D1, C0, C2
    theta D2, C1, C3
    theta D3, C2, C4
    theta D4, C3, C0
    half_round \to, \from, 0, EVEN_PARITIES
    half_round \to, \from, 1, ODD_PARITIES
    addi CONSTANTS, CONSTANTS, 8
.endm

// The parity of column `x`, for the first round.
.macro sum_column x, even, odd
    lw \even, 8 * \x(STATE)
    lw \odd, 8 * \x + 4(STATE)
    .irp y, 1, 2, 3, 4
        lw T, 40 * \y + 8 * \x(STATE)
        xor \even, \even, T
        lw T, 40 * \y + 8 * \x + 4(STATE)
        xor \odd, \odd, T
    .endr
.endm

.macro invert_lanes
#if !defined(USE_ZBKB)
    .irp index, INVERTED_LANES
        .irp half, 0, 1
            lw T, 8 * \index + 4 * \half(STATE)
            not T, T
            sw T, 8 * \index + 4 * \half(STATE)
        .endr
    .endr
#endif
.endm

// `access` is sw or lw.
.macro saved_registers access
    \access ra, STATE_BYTES(sp)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        \access s\n, STATE_BYTES + 4 + 4 * \n(sp)
    .endr
.endm

    .text
    .globl keccak_f1600
    .type keccak_f1600, @function
keccak_f1600:
    addi sp, sp, -FRAME_BYTES
    saved_registers sw
    invert_lanes
    sum_column 0, C0
    sum_column 1, C1
    sum_column 2, C2
    sum_column 3, C3
    sum_column 4, C4
    la CONSTANTS, round_constants
    .balign 4
1:  round sp, STATE
    round STATE, sp
    la T, round_constants + 8 * ROUNDS
    bne CONSTANTS, T, 1b
    invert_lanes
    saved_registers lw
    addi sp, sp, FRAME_BYTES
    ret
    .size keccak_f1600, . - keccak_f1600

// FIPS 202, algorithms 5 and 6: a shift register gives the bits 2^j - 1 of each constant.
// Of these, only bit 0 is even.
.macro step_shift_register
    .set .Lregister, (.Lregister << 1) ^ ((.Lregister >> 7) * 0x171)
.endm

    .section .rodata
    .balign 4
round_constants:
    .set .Lregister, 1
    .rept ROUNDS
        .word .Lregister & 1
        step_shift_register
        .set .Lodd, 0
        .irp bit, 1, 3, 7, 15, 31, 63
            .set .Lodd, .Lodd | ((.Lregister & 1) << (\bit / 2))
            step_shift_register
        .endr
        .word .Lodd
    .endr
