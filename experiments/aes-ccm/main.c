// AES-128 in CCM mode: one packet in one window, key set-up included.
// The fields key, nonce, ad, data and result, and the parameters, are declared in experiment.toml.

#include "ccm.h"

int main(void) {
    aes_schedule schedule;
    ccm_packet packet = {
        .nonce = proact_in.nonce,
        .nonce_length = proact_in.nonce_length,
        .ad = proact_in.ad,
        .ad_length = proact_in.ad_length,
        .text_length = proact_in.data_length,
        .tag_length = TAG,
    };

#if defined(DIRECTION_ENCRYPT)
    Trigger(1);
    aes_expand_key(&schedule, proact_in.key);
    ccm_encrypt(&schedule, &packet, proact_in.data, proact_out.result);
    Trigger(0);

    proact_out.result_length = packet.text_length + TAG;
    return 0;
#else
    packet.text_length -= TAG; // the manifest refuses data that are shorter than a tag

    Trigger(1);
    aes_expand_key(&schedule, proact_in.key);
    bool authentic = ccm_decrypt(&schedule, &packet, proact_in.data, proact_out.result);
    Trigger(0);

    proact_out.result_length = authentic ? packet.text_length : 0;
    return !authentic;
#endif
}
