// CBC with the rounds inlined.

#include "rounds.inc"

// The state stays in registers from one block to the next.
function aes_cbc_encrypt
    bnez LENGTH, 1f
    ret
1:  add END, IN, LENGTH
    use_tables aes_encrypt_table, aes_sbox
    load_state IV, STATE_A
    .balign 4 // a jump to a misaligned instruction costs a cycle
.Lencrypt_block:
    xor_state 0, IN, STATE_A
    encrypt
    store_state OUT, STATE_A
    next_block .Lencrypt_block, .Lencrypted
.Lencrypted:
    ret
end_function aes_cbc_encrypt

#define PREVIOUS s0 // the address of the previous ciphertext block

function aes_cbc_decrypt
    bnez LENGTH, 1f
    ret
1:  addi sp, sp, -16
    sw PREVIOUS, 0(sp)
    mv PREVIOUS, IV
    add END, IN, LENGTH
    use_tables aes_decrypt_table, aes_inverse_sbox
    .balign 4
.Ldecrypt_block:
    load_state IN, STATE_A
    decrypt
    xor_state 0, PREVIOUS, STATE_A
    store_state OUT, STATE_A
    mv PREVIOUS, IN
    next_block .Ldecrypt_block, .Ldecrypted
.Ldecrypted:
    lw PREVIOUS, 0(sp)
    addi sp, sp, 16
    ret
end_function aes_cbc_decrypt
