// AES with the whole state in one vector register, and no table but the S-box.
//
// Between the macros, vectors have 16 elements of 8 bits. Byte 4c + r is row r of column c, and
// ShiftRows fetches byte i from byte 5i modulo 16. Its inverse fetches it from 13i.

#include "../aes.h"
#include "../common/function.inc"

// The arguments, in the order of aes.h.
#define SCHEDULE a0
#define IN a1
#define OUT a2
#define LENGTH a3
#define END a3 // IN + LENGTH, once LENGTH has been used
#define IV a4

#define TEMP t0
#define SBOX t1
#define KEY_POINTER t2
#define ROUNDS_LEFT t3
#define POLYNOMIAL t4

#define STATE v1
#define OTHER v2 // the state, between SubBytes and ShiftRows
#define BELOW v3
#define PAIRS v4
#define SPARE v5
#define KEY v6
// v7 to v15 belong to the form of ShiftRows, and v16 and above to the modes.

#define FORWARD 5
#define INVERSE 13

.macro as_bytes
    vsetivli zero, 16, e8, m1, ta, mu
.endm

.macro as_columns
    vsetivli zero, 4, e32, m1, ta, mu
.endm

// A form defines:
//   prepare_form step          once, before any block
//   shift_rows step            STATE from OTHER
//   rotate_rows to, from, n    row r of `to` is row r + n of `from`
//   times_two bytes            in AES's field
//   for_rounds n, round        invokes the macro `round` n times
#if defined(AES_SHIFT_BY_INDICES)
#include "by_indices.inc"
#elif defined(AES_SHIFT_BY_SLIDES)
#include "by_slides.inc"
#else
#include "by_gather.inc"
#endif

.macro prepare sbox, step
    lla SBOX, \sbox
    li POLYNOMIAL, 0x1b
    as_bytes
    prepare_form \step
.endm

.macro prepare_to_encrypt
    prepare aes_sbox, FORWARD
.endm

.macro prepare_to_decrypt
    prepare aes_inverse_sbox, INVERSE
.endm

// The state's bytes are the indices of one load.
.macro substitute_and_shift step
    vluxei8.v OTHER, (SBOX), STATE
    shift_rows \step
.endm

.macro add_round_key direction
    addi KEY_POINTER, KEY_POINTER, AES_BLOCK_BYTES * \direction
    vle8.v KEY, (KEY_POINTER)
    vxor.vv STATE, STATE, KEY
.endm

// Each byte a[r] becomes 2 (a[r] + a[r+1]) + a[r+1] + (a[r+2] + a[r+3]).
.macro mix_columns
    rotate_rows BELOW, STATE, 1
    vxor.vv PAIRS, STATE, BELOW
    rotate_rows STATE, PAIRS, 2
    times_two PAIRS
    vxor.vv STATE, STATE, BELOW
    vxor.vv STATE, STATE, PAIRS
.endm

// The inverse matrix is the forward one times the sparse matrix with first row (5, 0, 4, 0).
.macro inverse_mix_columns
    rotate_rows PAIRS, STATE, 2
    vxor.vv PAIRS, PAIRS, STATE
    times_two PAIRS
    times_two PAIRS
    vxor.vv STATE, STATE, PAIRS
    mix_columns
.endm

.macro encrypt_round
    substitute_and_shift FORWARD
    mix_columns
    add_round_key 1
.endm

.macro decrypt_round
    substitute_and_shift INVERSE
    add_round_key -1
    inverse_mix_columns
.endm

// The cipher, from STATE to STATE. It may use the block at OUT as scratch.
.macro encrypt
    addi KEY_POINTER, SCHEDULE, -AES_BLOCK_BYTES
    add_round_key 1
    for_rounds (AES_ROUNDS - 1), encrypt_round
    substitute_and_shift FORWARD
    add_round_key 1
.endm

.macro decrypt
    addi KEY_POINTER, SCHEDULE, AES_BLOCK_BYTES * (AES_ROUNDS + 1)
    add_round_key -1
    for_rounds (AES_ROUNDS - 1), decrypt_round
    substitute_and_shift INVERSE
    add_round_key -1
.endm

// Ends a loop over blocks.
.macro next_block loop
    addi IN, IN, AES_BLOCK_BYTES
    addi OUT, OUT, AES_BLOCK_BYTES
    bne IN, END, \loop
.endm
