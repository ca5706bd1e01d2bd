// The registers of the assembly versions, and how a word gets into and out of them.
// A word has two parts, as in word.h: its halves or, with zbkb alone, its even and its odd bits.

#include "variant.h"

#if defined(USE_ZBKB) && !defined(USE_XASCON)
#define INTERLEAVED
#endif

// The state and five spare registers are those that a function may overwrite. So the permutation
// takes and leaves the state in registers, and saves nothing.
#define X0 a0, a5
#define X1 a1, a6
#define X2 a2, a7
#define X3 a3, t0
#define X4 a4, t1
#define FIRST_PARTS a0, a1, a2, a3, a4
#define SECOND_PARTS a5, a6, a7, t0, t1
#define SPARE t2, t3, t4, t5, t6

// The spare registers between two permutations.
#define GIVEN t2, t3 // a word that has been loaded
#define T0 t4
#define T1 t5
#define T2 t6

// Sets the symbols .Lfirst and .Lsecond to the parts of a constant.
.macro split value
#if defined(INTERLEAVED)
    .set .Lfirst, 0
    .set .Lsecond, 0
    .set .Lbit, 0
    .rept 32
        .set .Lfirst, .Lfirst | ((((\value) >> (2 * .Lbit)) & 1) << .Lbit)
        .set .Lsecond, .Lsecond | ((((\value) >> (2 * .Lbit + 1)) & 1) << .Lbit)
        .set .Lbit, .Lbit + 1
    .endr
#else
    .set .Lfirst, (\value) & 0xffffffff
    .set .Lsecond, ((\value) >> 32) & 0xffffffff
#endif
.endm

.macro set_constant first, second, value
    split \value
    li \first, .Lfirst
    li \second, .Lsecond
.endm

.macro xor_immediate x, value
    .if \value >= 2048
        li T0, \value
        xor \x, \x, T0
    .elseif \value
        xori \x, \x, \value
    .endif
.endm

.macro xor_constant first, second, value
    split \value
    xor_immediate \first, .Lfirst
    xor_immediate \second, .Lsecond
.endm

.macro xor_word first, second, other_first, other_second
    xor \first, \first, \other_first
    xor \second, \second, \other_second
.endm

.macro copy_word first, second, from_first, from_second
    mv \first, \from_first
    mv \second, \from_second
.endm

#if BIG_ENDIAN_WORDS
#define LOW_AT 4
#else
#define LOW_AT 0
#endif
#define HIGH_AT (4 - LOW_AT)

// Comes before swap_bytes.
.macro prepare_swaps
#if BIG_ENDIAN_WORDS && !defined(USE_ZBKB)
    li T2, 0x00ff00ff
#endif
.endm

.macro swap_bytes to, from
#if defined(USE_ZBKB)
    rev8 \to, \from
#else
    srli T1, \from, 8
    and T1, T1, T2
    and \to, \from, T2
    slli \to, \to, 8
    or \to, \to, T1
    srli T1, \to, 16
    slli \to, \to, 16
    or \to, \to, T1
#endif
.endm

.macro load_half x, at, base
    lw \x, \at(\base)
#if BIG_ENDIAN_WORDS
    swap_bytes \x, \x
#endif
.endm

.macro store_half x, at, base
#if BIG_ENDIAN_WORDS
    swap_bytes T0, \x
    sw T0, \at(\base)
#else
    sw \x, \at(\base)
#endif
.endm

.macro load_word first, second, at, base
    prepare_swaps
    load_half \first, (\at+LOW_AT), \base
    load_half \second, (\at+HIGH_AT), \base
#if defined(INTERLEAVED)
    unzip T0, \first
    unzip T1, \second
    pack \first, T0, T1
    srli T0, T0, 16
    srli T1, T1, 16
    pack \second, T0, T1
#endif
.endm

// Leaves the word and GIVEN as they are.
.macro store_word first, second, at, base
#if defined(INTERLEAVED)
    pack T0, \first, \second
    zip T0, T0
    store_half T0, (\at+LOW_AT), \base
    srli T0, \first, 16
    srli T1, \second, 16
    pack T0, T0, T1
    zip T0, T0
    store_half T0, (\at+HIGH_AT), \base
#else
    prepare_swaps
    store_half \first, (\at+LOW_AT), \base
    store_half \second, (\at+HIGH_AT), \base
#endif
.endm
