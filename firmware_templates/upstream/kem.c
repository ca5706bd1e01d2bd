/* The harness of a KEM: one operation, or all three in the order of NIST's KAT files. */
#include "harness.h"
#ifndef HARNESS_API_DECLARES_FUNCTIONS
#include "crypto_kem.h"
#endif

#define KEYPAIR UPSTREAM(crypto_kem_keypair)
#define ENCAPSULATE UPSTREAM(crypto_kem_enc)
#define DECAPSULATE UPSTREAM(crypto_kem_dec)

#if defined(HARNESS_ENCAPSULATE)

HARNESS_SIZE(proact_in.pk, CRYPTO_PUBLICKEYBYTES);
HARNESS_SIZE(proact_out.ct, CRYPTO_CIPHERTEXTBYTES);
HARNESS_SIZE(proact_out.ss, CRYPTO_BYTES);

int main(void) {
    harness_seed(proact_in.coins);
    return HARNESS_TIMED_WITH_COINS(ENCAPSULATE(proact_out.ct, proact_out.ss, proact_in.pk)) != 0;
}

#elif defined(HARNESS_DECAPSULATE)

HARNESS_SIZE(proact_in.sk, CRYPTO_SECRETKEYBYTES);
HARNESS_SIZE(proact_in.ct, CRYPTO_CIPHERTEXTBYTES);
HARNESS_SIZE(proact_out.ss, CRYPTO_BYTES);

int main(void) {
    return HARNESS_TIMED(DECAPSULATE(proact_out.ss, proact_in.ct, proact_in.sk)) != 0;
}

#else

HARNESS_SIZE(proact_out.pk, CRYPTO_PUBLICKEYBYTES);
HARNESS_SIZE(proact_out.sk, CRYPTO_SECRETKEYBYTES);

int main(void) {
    harness_seed(proact_in.seed);
    const int keypair_status = HARNESS_TIMED_WITH_COINS(KEYPAIR(proact_out.pk, proact_out.sk));
    HARNESS_EXPECT(keypair_status == 0);

#ifdef HARNESS_ALL
    HARNESS_SIZE(proact_out.ct, CRYPTO_CIPHERTEXTBYTES);
    HARNESS_SIZE(proact_out.ss, CRYPTO_BYTES);
    const int encapsulate_status =
        HARNESS_TIMED_WITH_COINS(ENCAPSULATE(proact_out.ct, proact_out.ss, proact_out.pk));
    HARNESS_EXPECT(encapsulate_status == 0);

    static uint8_t ss[sizeof proact_out.ss] __attribute__((aligned(4)));
    const int status = HARNESS_TIMED(DECAPSULATE(ss, proact_out.ct, proact_out.sk));
    const int both_have_the_same_secret = status == 0 && !memcmp(ss, proact_out.ss, sizeof ss);
    HARNESS_EXPECT(both_have_the_same_secret);

    proact_out.ct[0] ^= 1;
    const int forgery_is_rejected = DECAPSULATE(ss, proact_out.ct, proact_out.sk) != 0 ||
                                    memcmp(ss, proact_out.ss, sizeof ss) != 0;
    proact_out.ct[0] ^= 1;
    HARNESS_EXPECT(forgery_is_rejected);
#endif
    return 0;
}

#endif
