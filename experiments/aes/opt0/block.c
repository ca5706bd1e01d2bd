// One block, with the state kept in `out`. The compiler cannot rule out that `out` overlaps the
// round keys, so it has to store the state after every round. opt1 uses a local variable instead.

#include "cipher.h"

void aes_encrypt_block(const aes_schedule *schedule, const uint8_t *in, uint8_t *out) {
    store_state(out, xor_states(load_state(in), round_key(schedule, 0)));
    for (int round = 1; round < AES_ROUNDS; round++)
        store_state(out, encrypt_round(load_state(out), round_key(schedule, round)));
    store_state(out, encrypt_last_round(load_state(out), round_key(schedule, AES_ROUNDS)));
}

void aes_decrypt_block(const aes_schedule *schedule, const uint8_t *in, uint8_t *out) {
    store_state(out, xor_states(load_state(in), round_key(schedule, AES_ROUNDS)));
    for (int round = AES_ROUNDS - 1; round > 0; round--)
        store_state(out, decrypt_round(load_state(out), round_key(schedule, round)));
    store_state(out, decrypt_last_round(load_state(out), round_key(schedule, 0)));
}
