/* Encrypts a block on the unit of speck.sv. The first run builds a simulator that has it. */
#include <string.h>

/* The unit's registers. Their addresses lie just below zero, so an access is one instruction. */
typedef struct {
    uint32_t key[4];
    uint32_t block[2];
    uint32_t control;
} speck_registers;

#define SPECK ((volatile speck_registers *)PROACT_TARGET_COPROCESSOR)

int main(void) {
    uint32_t key[4], block[2];

    Trigger(1); /* the transfers are part of the price */
    memcpy(key, proact_in.key, sizeof key);
    memcpy(block, proact_in.plaintext, sizeof block);
    for (int i = 0; i < 4; i++)
        SPECK->key[i] = key[i];
    SPECK->block[0] = block[0];
    SPECK->block[1] = block[1];

    SPECK->control = 1;
    while (SPECK->control) { /* if the unit never finishes, the cycle limit ends the run */
    }

    block[0] = SPECK->block[0];
    block[1] = SPECK->block[1];
    memcpy(proact_out.ciphertext, block, sizeof block);
    Trigger(0);

    return 0;
}
