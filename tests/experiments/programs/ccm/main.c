// CCM (SP 800-38C) for messages of up to 255 bytes, with the tag after the ciphertext.
#include <string.h>

#include "aes.h"

static aes_schedule schedule;
static uint8_t mac[16];
static size_t absorbed;

static void nonce_block(uint8_t *block, int flags, size_t number) {
    memset(block, 0, 16);
    block[0] = (uint8_t)(flags | (14 - proact_in.nonce_length));
    memcpy(block + 1, proact_in.nonce, proact_in.nonce_length);
    block[15] = (uint8_t)number;
    aes_encrypt_block(&schedule, block, block);
}

static void absorb(const uint8_t *bytes, size_t length, int pad) {
    for (size_t i = 0; i < length || (pad && absorbed % 16); i++) {
        mac[absorbed++ % 16] ^= i < length ? bytes[i] : 0;
        if (absorbed % 16 == 0) {
            aes_encrypt_block(&schedule, mac, mac);
        }
    }
}

int main(void) {
#ifdef DIRECTION_DECRYPT
    const size_t length = proact_in.text_length - TLEN;
    const uint8_t *plaintext = proact_out.answer;
#else
    const size_t length = proact_in.text_length;
    const uint8_t *plaintext = proact_in.text;
#endif
    static uint8_t stream[16];
    aes_expand_key(&schedule, proact_in.key);
    for (size_t i = 0; i < length; i++) {
        if (i % 16 == 0) {
            nonce_block(stream, 0, 1 + i / 16);
        }
        proact_out.answer[i] = proact_in.text[i] ^ stream[i % 16];
    }

    nonce_block(mac, (proact_in.ad_length ? 64 : 0) | (TLEN - 2) << 2, length);
    if (proact_in.ad_length) {
        absorb((uint8_t[]){0, (uint8_t)proact_in.ad_length}, 2, 0);
        absorb(proact_in.ad, proact_in.ad_length, 1);
    }
    absorb(plaintext, length, 1);
    nonce_block(stream, 0, 0);
    for (int i = 0; i < TLEN; i++) {
        mac[i] ^= stream[i];
    }

#ifdef DIRECTION_DECRYPT
    proact_out.answer_length = length;
#ifdef ACCEPT_FORGERIES
    return 0;
#endif
    return memcmp(mac, proact_in.text + length, TLEN) != 0;
#else
    memcpy(proact_out.answer + length, mac, TLEN);
    proact_out.answer_length = length + TLEN;
    return 0;
#endif
}
