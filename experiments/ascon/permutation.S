// Ascon's permutation, unrolled, on the state in the registers of word.inc.
// ascon_permute_block is a second entry, to the last rounds of ascon_permute.

#include "rounds.inc"

    .text
    .globl ascon_permute, ascon_permute_block
    .type ascon_permute, @function
    .type ascon_permute_block, @function
ascon_permute:
    rounds 0, FIRST_BLOCK_ROUND
    .balign 4
    .size ascon_permute, . - ascon_permute
ascon_permute_block:
    rounds FIRST_BLOCK_ROUND, ROUNDS
    ret
    .size ascon_permute_block, . - ascon_permute_block
