// The rounds of Ascon's permutation, on the state in the registers of word.inc.

#include "word.inc"

#define ROUNDS 12
#define FIRST_BLOCK_ROUND (ROUNDS-BLOCK_ROUNDS)

// 32 S-boxes, by the circuit of round.h. Overwrites x0, x2 and x4.
// If .Linverted is set, y2 comes out inverted, which takes one instruction less.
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
    .if .Linverted
        and \x4, \x4, \y4
    .else
        not \x4, \x4
        or \x4, \x4, \x3
    .endif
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
    rotated \spare, \part, \own, \other, \far
    .if \near == 1 && \part == 0 // the odd bits become the even ones where they stand
        xor \to, \other, \spare
    .else
        rotated \to, \part, \own, \other, \near
        xor \to, \to, \spare
    .endif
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

// An inverted word is still inverted after the linear layer, and the next round's constant puts it
// right. So without zbkb, every round but the last of a run leaves X2 inverted.
.macro add_round_constant first, second, value
    .if .Linverted
        xori \first, \first, ~\value
        not \second, \second
    .else
        xor_constant \first, \second, \value
    .endif
.endm

.macro substitute_and_mix
    substitute SPARE, FIRST_PARTS
    substitute FIRST_PARTS, SECOND_PARTS
    linear X0, t2, 0, 19, 28, t1 // t1 is free until X4 is made, and t2 from here on
    linear X1, t3, 1, 39, 61, t2
    linear X2, t4, 2, 1, 6, t2
    linear X3, t5, 3, 10, 17, t2
    linear X4, t6, 4, 7, 41, t2
.endm

// The rounds from `first` up to, but without, `end`.
.macro rounds first, end
    .set .Linverted, 0
    .set .Lround, \first
    .rept \end - \first
        add_round_constant X2, (0xf0-0x0f*.Lround)
        .set .Lround, .Lround + 1
#if !defined(USE_ZBKB)
        .set .Linverted, .Lround != \end
#endif
        substitute_and_mix
    .endr
.endm
