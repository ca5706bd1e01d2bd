// void chacha20_xor_blocks(chacha20 *cipher, uint8_t *out, const uint8_t *in, size_t length):
// whole blocks of ChaCha20, at least one.
//
// The rounds are unrolled, and the key stream goes from the registers straight into the text.
// Three of the first round's four columns do not hold the counter, so they are the same in every
// block. They are computed once a call, and kept on the stack.

#define DOUBLE_ROUNDS 10
#define BLOCK_BYTES 64
#define COUNTER_AT 12
#define FRAME_BYTES 96 // room for a block, then the s registers

#define CIPHER a0
#define OUT a1
#define IN a2
#define LENGTH a3
#define END a3 // IN + LENGTH, once LENGTH has been used
#define T a4
#define COUNTER s6

#define X0 t0
#define X1 t1
#define X2 t2
#define X3 t3
#define X4 a5
#define X5 s0
#define X6 s1
#define X7 t4
#define X8 t5
#define X9 t6
#define X10 a6
#define X11 a7
#define X12 s2
#define X13 s3
#define X14 s4
#define X15 s5
#define COLUMN0 X0, X4, X8, X12
#define COLUMN1 X1, X5, X9, X13
#define COLUMN2 X2, X6, X10, X14
#define COLUMN3 X3, X7, X11, X15

// sum += addend; mixed = (mixed ^ sum) rotated left.
.macro step sum, addend, mixed, bits
    add \sum, \sum, \addend
    xor \mixed, \mixed, \sum
#if defined(USE_ZBKB)
    rori \mixed, \mixed, 32 - \bits
#else
    srli T, \mixed, 32 - \bits
    slli \mixed, \mixed, \bits
    or \mixed, \mixed, T
#endif
.endm

.macro quarter_round a, b, c, d
    step \a, \b, \d, 16
    step \c, \d, \b, 12
    step \a, \b, \d, 8
    step \c, \d, \b, 7
.endm

.macro column_round
    quarter_round COLUMN0
    quarter_round COLUMN1
    quarter_round COLUMN2
    quarter_round COLUMN3
.endm

.macro diagonal_round
    quarter_round X0, X5, X10, X15
    quarter_round X1, X6, X11, X12
    quarter_round X2, X7, X8, X13
    quarter_round X3, X4, X9, X14
.endm

// Loads or stores a column of the block at `base`: `access` is lw or sw.
.macro column access, base, index, a, b, c, d
    \access \a, 4 * \index(\base)
    \access \b, 4 * \index + 16(\base)
    \access \c, 4 * \index + 32(\base)
    \access \d, 4 * \index + 48(\base)
.endm

.macro prepare_column index, words:vararg
    column lw, CIPHER, \index, \words
    quarter_round \words
    column sw, sp, \index, \words
.endm

// Adds the cipher's input to the words, which gives the key stream, and that to the text.
.macro xor_block words:vararg
    .set .Lat, 0
    .irp x, \words
        .if .Lat == 4 * COUNTER_AT
            add \x, \x, COUNTER
        .else
            lw T, .Lat(CIPHER)
            add \x, \x, T
        .endif
        lw T, .Lat(IN)
        xor T, T, \x
        sw T, .Lat(OUT)
        .set .Lat, .Lat + 4
    .endr
.endm

.macro saved_registers access
    .irp n, 0, 1, 2, 3, 4, 5, 6
        \access s\n, BLOCK_BYTES + 4 * \n(sp)
    .endr
.endm

    .text
    .globl chacha20_xor_blocks
    .type chacha20_xor_blocks, @function
chacha20_xor_blocks:
    addi sp, sp, -FRAME_BYTES
    saved_registers sw
    add END, IN, LENGTH
    lw COUNTER, 4 * COUNTER_AT(CIPHER)
    prepare_column 1, COLUMN1
    prepare_column 2, COLUMN2
    prepare_column 3, COLUMN3

1:  lw X0, 0(CIPHER)
    lw X4, 16(CIPHER)
    lw X8, 32(CIPHER)
    mv X12, COUNTER
    quarter_round COLUMN0
    diagonal_round
    .rept DOUBLE_ROUNDS - 1
        column_round
        diagonal_round
    .endr
    xor_block X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15
    addi COUNTER, COUNTER, 1
    addi IN, IN, BLOCK_BYTES
    addi OUT, OUT, BLOCK_BYTES
    beq IN, END, 2f
    column lw, sp, 1, COLUMN1
    column lw, sp, 2, COLUMN2
    column lw, sp, 3, COLUMN3
    j 1b

2:  sw COUNTER, 4 * COUNTER_AT(CIPHER)
    saved_registers lw
    addi sp, sp, FRAME_BYTES
    ret
    .size chacha20_xor_blocks, . - chacha20_xor_blocks
