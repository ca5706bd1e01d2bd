// Ascon, measured in one window from the key to the tag.
// The fields key, nonce, ad, data and result, and the parameters, are declared in experiment.toml.

#include "ascon.h"

int main(void) {
#if defined(DIRECTION_ENCRYPT)
    Trigger(1);
    ascon_encrypt(proact_out.result, proact_in.data, proact_in.data_length, proact_in.ad,
                  proact_in.ad_length, proact_in.nonce, proact_in.key);
    Trigger(0);
    proact_out.result_length = proact_in.data_length + ASCON_TAG_BYTES;
    return 0;
#else
    size_t length = proact_in.data_length - ASCON_TAG_BYTES;
    Trigger(1);
    bool genuine = ascon_decrypt(proact_out.result, proact_in.data, length, proact_in.ad,
                                 proact_in.ad_length, proact_in.nonce, proact_in.key);
    Trigger(0);
    proact_out.result_length = genuine ? length : 0;
    return !genuine;
#endif
}
