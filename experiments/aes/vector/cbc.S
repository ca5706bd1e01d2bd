// CBC with the rounds inlined: the chaining value stays in a register.

#include "rounds.inc"

#define BLOCK v16
#define PREVIOUS v17

function aes_cbc_encrypt
    beqz LENGTH, .Lencrypted
    add END, IN, LENGTH
    prepare_to_encrypt
    vle8.v STATE, (IV)
.Lencrypt_block:
    vle8.v BLOCK, (IN)
    vxor.vv STATE, STATE, BLOCK
    encrypt
    vse8.v STATE, (OUT)
    next_block .Lencrypt_block
.Lencrypted:
    ret
end_function aes_cbc_encrypt

function aes_cbc_decrypt
    beqz LENGTH, .Ldecrypted
    add END, IN, LENGTH
    prepare_to_decrypt
    vle8.v PREVIOUS, (IV)
.Ldecrypt_block:
    vle8.v BLOCK, (IN)
    vmv.v.v STATE, BLOCK
    decrypt
    vxor.vv STATE, STATE, PREVIOUS
    vse8.v STATE, (OUT)
    vmv.v.v PREVIOUS, BLOCK
    next_block .Ldecrypt_block
.Ldecrypted:
    ret
end_function aes_cbc_decrypt
