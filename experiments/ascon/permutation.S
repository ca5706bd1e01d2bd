// Ascon's permutation, unrolled, on the state in the registers of word.inc.
// ascon_permute_block is a second entry, to the last rounds of ascon_permute.

#include "word.inc"

// 32 S-boxes, by the circuit of round.h. Overwrites x0, x2 and x4.
.macro substitute y0, y1, y2, y3, y4, x0, x1, x2, x3, x4
    xor \y1, \x0, \x4
    xor \y2, \x1, \x2
    xor \y4, \x3, \x4
    or \y3, \x0, \y4
    xor \y3, \y3, \y2
    xor \y0, \x2, \y1
    or \y0, \y0, \x1
    xor \y0, \y0, \y4
#if defined(USE_ZBKB)
    andn \x0, \x1, \y1
    orn \x4, \x3, \x4
#else
    not \x0, \y1
    and \x0, \x0, \x1
    not \x4, \x4
    or \x4, \x4, \x3
#endif
    xor \y4, \y4, \x0
    xor \x2, \x1, \x3
    or \x2, \x2, \y2
    xor \y1, \y1, \x2
    xor \y2, \y2, \x4
.endm

// mix makes one part of a word's linear layer: `own` is the same part of the word (0 for the
// first, 1 for the second), and `other` the other one, which `to` may overwrite.
#if defined(USE_XASCON)

.macro mix to, part, own, other, index, near, far, spare
    .if \part == 0
        .insn r CUSTOM_1, 7, \index, \to, \own, \other // ascon_sigma_lo
    .else
        .insn r CUSTOM_1, 7, 32 + \index, \to, \other, \own // ascon_sigma_hi
    .endif
.endm

#elif defined(INTERLEAVED)

// A part of the word rotated right. An odd distance swaps the parts.
.macro rotated to, part, own, other, bits
    .if \bits % 2
        rori \to, \other, (\bits + \part) / 2
    .else
        rori \to, \own, \bits / 2
    .endif
.endm

.macro mix to, part, own, other, index, near, far, spare
    rotated \spare, \part, \own, \other, \near
    rotated \to, \part, \own, \other, \far
    xor \to, \to, \spare
    xor \to, \to, \own
.endm

#else

// The bits that a rotation to the right leaves in a half, and those that it brings from the other.
.macro staying to, own, bits
    .if \bits < 32
        srli \to, \own, \bits
    .else
        slli \to, \own, 64 - \bits
    .endif
.endm

.macro arriving to, other, bits
    staying \to, \other, (\bits^32)
.endm

.macro mix to, part, own, other, index, near, far, spare
    arriving \spare, \other, \near
    arriving \to, \other, \far
    xor \to, \to, \spare
    staying \spare, \own, \near
    xor \to, \to, \spare
    staying \spare, \own, \far
    xor \to, \to, \spare
    xor \to, \to, \own
.endm

#endif

// The S-boxes leave a word's first part in `moved` and its second part in `first`. The linear
// layer puts both back, so nothing is ever copied.
.macro linear first, second, moved, index, near, far, spare
    mix \second, 1, \first, \moved, \index, \near, \far, \spare
    mix \first, 0, \moved, \first, \index, \near, \far, \spare
.endm

.macro round number
    xor_constant X2, (0xf0-0x0f*\number)
    substitute SPARE, FIRST_PARTS
    substitute FIRST_PARTS, SECOND_PARTS
    linear X0, t2, 0, 19, 28, t1 // t1 is free until X4 is made, and t2 from here on
    linear X1, t3, 1, 39, 61, t2
    linear X2, t4, 2, 1, 6, t2
    linear X3, t5, 3, 10, 17, t2
    linear X4, t6, 4, 7, 41, t2
.endm

    .text
    .globl ascon_permute, ascon_permute_block
    .type ascon_permute, @function
    .type ascon_permute_block, @function
ascon_permute:
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        .if \number == 12 - BLOCK_ROUNDS
            .balign 4
            .size ascon_permute, . - ascon_permute
ascon_permute_block:
        .endif
        round \number
    .endr
    ret
    .size ascon_permute_block, . - ascon_permute_block
