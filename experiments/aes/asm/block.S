// One block. The rounds are in rounds.inc.

#include "rounds.inc"

function aes_encrypt_block
    use_tables aes_encrypt_table, aes_sbox
    load_state IN, STATE_A
    encrypt
    store_state OUT, STATE_A
    ret
end_function aes_encrypt_block

function aes_decrypt_block
    use_tables aes_decrypt_table, aes_inverse_sbox
    load_state IN, STATE_A
    decrypt
    store_state OUT, STATE_A
    ret
end_function aes_decrypt_block
