// Ascon's mode, with the state in registers from the key to the tag. tag.c declares the functions.

#include "rounds.inc"

// The arguments, which move to registers that outlast the permutation.
#define OUT s0
#define IN s1
#define LENGTH s2
#define AD s3
#define AD_LENGTH s4
#define END s4 // of the whole blocks of text, once AD_LENGTH has been used
#define KEY s5
#define TAG s6
#define NONCE a5 // is read before the state takes its register

// The frame: a block of up to 16 bytes, then ra and the s registers.
#define SAVED_AT 16
#define FRAME_BYTES 48

.macro saved_registers access
    \access ra, SAVED_AT(sp)
    .irp n, 0, 1, 2, 3, 4, 5, 6
        \access s\n, SAVED_AT + 4 + 4 * \n(sp)
    .endr
.endm

// Applies a macro to each word of the rate, with that word's place in a block.
.macro each_rate_word action, base
    \action X0, 0, \base
#if RATE == 16
    \action X1, 8, \base
#endif
.endm

.macro absorb first, second, at, base
    load_word GIVEN, \at, \base
    xor_word \first, \second, GIVEN
.endm

.macro encrypt first, second, at, base
    absorb \first, \second, \at, \base
    store_word \first, \second, \at, OUT
.endm

.macro decrypt first, second, at, base
    encrypt \first, \second, \at, \base
    copy_word \first, \second, GIVEN // the state goes on with the ciphertext
.endm

// Pads and absorbs the last block, which has fewer than RATE bytes, perhaps none.
.macro absorb_last bytes, length
    .irp at, 0, 4, 8, 12
        .if \at < RATE
            sw zero, \at(sp)
        .endif
    .endr
    add T2, sp, \length
    li T0, PADDING
    sb T0, 0(T2)
    beqz \length, 9f
    add T1, \bytes, \length
8:  lbu T0, -1(T1)
    sb T0, -1(T2)
    addi T1, T1, -1
    addi T2, T2, -1
    bne T2, sp, 8b
9:  each_rate_word absorb, sp
.endm

.macro start
    load_word X3, 0, NONCE
    load_word X4, 8, NONCE
    load_word X1, 0, KEY
    load_word X2, 8, KEY
    set_constant X0, INITIAL_VALUE
    jal ascon_permute
    absorb X3, 0, KEY
    absorb X4, 8, KEY
.endm

.macro absorb_associated_data
    beqz AD_LENGTH, 3f
    j 2f
1:  each_rate_word absorb, AD
    addi AD, AD, RATE
    jal ascon_permute_block
2:  addi AD_LENGTH, AD_LENGTH, -RATE
    bgez AD_LENGTH, 1b
    addi AD_LENGTH, AD_LENGTH, RATE
    absorb_last AD, AD_LENGTH
    jal ascon_permute_block
3:  xor_constant X4, END_OF_AD
.endm

// `direction` is encrypt or decrypt, and `plaintext` is IN or OUT.
// This loop has its own copy of the rounds: a call would add 4 cycles to every block.
.macro crypt_text direction, plaintext
    andi END, LENGTH, -RATE
    add END, END, IN
    andi LENGTH, LENGTH, RATE - 1
    beq IN, END, 2f
    .balign 4
1:  each_rate_word \direction, IN
    addi IN, IN, RATE
    addi OUT, OUT, RATE
    rounds FIRST_BLOCK_ROUND, ROUNDS
    bne IN, END, 1b

2:  beqz LENGTH, 4f
    each_rate_word store_word, sp // the key stream of the last block
    mv T2, LENGTH
3:  addi T2, T2, -1
    add T0, sp, T2
    lbu T0, 0(T0)
    add T1, IN, T2
    lbu T1, 0(T1)
    xor T0, T0, T1
    add T1, OUT, T2
    sb T0, 0(T1)
    bnez T2, 3b
4:  absorb_last \plaintext, LENGTH
.endm

.macro finish
#if RATE == 16
    absorb X2, 0, KEY
    absorb X3, 8, KEY
#else
    absorb X1, 0, KEY
    absorb X2, 8, KEY
#endif
    jal ascon_permute
    absorb X3, 0, KEY
    absorb X4, 8, KEY
    store_word X3, 0, TAG
    store_word X4, 8, TAG
.endm

// Each in a section of its own, so that the linker drops the one that is not used.
.macro duplex name, direction, plaintext
    .section .text.\name, "ax", @progbits
    .globl \name
    .type \name, @function
    .balign 4
\name:
    addi sp, sp, -FRAME_BYTES
    saved_registers sw
    mv OUT, a0
    mv IN, a1
    mv LENGTH, a2
    mv AD, a3
    mv AD_LENGTH, a4
    mv KEY, a6
    mv TAG, a7
    start
    absorb_associated_data
    crypt_text \direction, \plaintext
    finish
    saved_registers lw
    addi sp, sp, FRAME_BYTES
    ret
    .size \name, . - \name
.endm

duplex ascon_duplex_encrypt, encrypt, IN
duplex ascon_duplex_decrypt, decrypt, OUT
