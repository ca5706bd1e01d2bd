// One block. The rounds are in rounds.inc.

#include "rounds.inc"

function aes_encrypt_block
    prepare_to_encrypt
    vle8.v STATE, (IN)
    encrypt
    vse8.v STATE, (OUT)
    ret
end_function aes_encrypt_block

function aes_decrypt_block
    prepare_to_decrypt
    vle8.v STATE, (IN)
    decrypt
    vse8.v STATE, (OUT)
    ret
end_function aes_decrypt_block
