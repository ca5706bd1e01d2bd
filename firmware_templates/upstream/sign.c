/* The harness of a signature: one operation, or all three in the order of NIST's KAT files. */
#include "harness.h"
#ifndef HARNESS_API_DECLARES_FUNCTIONS
#include "crypto_sign.h"
#endif

#if defined(HARNESS_ALL) || defined(HARNESS_KEYPAIR)
static void make_keys(void) {
    HARNESS_SIZE(proact_out.pk, CRYPTO_PUBLICKEYBYTES);
    HARNESS_SIZE(proact_out.sk, CRYPTO_SECRETKEYBYTES);
    harness_seed(proact_in.seed);
    const int keypair_status =
        HARNESS_TIMED_WITH_COINS(UPSTREAM(crypto_sign_keypair)(proact_out.pk, proact_out.sk));
    HARNESS_EXPECT(keypair_status == 0);
}
#endif

#if defined(HARNESS_ALL) || defined(HARNESS_SIGN)
static int sign_message(const uint8_t *sk) {
    HARNESS_ROOM(proact_out.sm, sizeof proact_in.msg + UPSTREAM(CRYPTO_BYTES));
    harness_length length = {0};
    const int status = HARNESS_TIMED_WITH_COINS(UPSTREAM(crypto_sign)(
        proact_out.sm, (void *)&length, proact_in.msg, PROACT_IN_LENGTH(msg), sk));
    HARNESS_EXPECT(status != 0 || length.value <= sizeof proact_out.sm);
    proact_out.sm_length = status == 0 ? length.value : 0;
    return status;
}
#endif

/* An implementation may use as much of `to` as the signed message is long. */
#define OPEN(to, length, sm, sm_length, pk)                                                        \
    UPSTREAM(crypto_sign_open)(to, (void *)&length, sm, sm_length, pk)

int main(void) {
#if defined(HARNESS_KEYPAIR)
    make_keys();
    return 0;

#elif defined(HARNESS_SIGN)
    HARNESS_SIZE(proact_in.sk, CRYPTO_SECRETKEYBYTES);
    harness_seed(proact_in.coins);
    return sign_message(proact_in.sk) != 0;

#elif defined(HARNESS_OPEN)
    HARNESS_SIZE(proact_in.pk, CRYPTO_PUBLICKEYBYTES);
    static uint8_t opened[sizeof proact_in.sm] __attribute__((aligned(4)));
    harness_length length = {0};
    if (HARNESS_TIMED(OPEN(opened, length, proact_in.sm, PROACT_IN_LENGTH(sm), proact_in.pk))) {
        return 1;
    }
    assert(length.value <= sizeof proact_out.msg);
    memcpy(proact_out.msg, opened, proact_out.msg_length = length.value);
    return 0;

#else
    make_keys();
    const int sign_status = sign_message(proact_out.sk);
    HARNESS_EXPECT(sign_status == 0);

    static uint8_t opened[sizeof proact_out.sm] __attribute__((aligned(4)));
    harness_length length = {0};
    uint8_t *const sm = proact_out.sm;
    const size_t sm_length = proact_out.sm_length;
    const int status = HARNESS_TIMED(OPEN(opened, length, sm, sm_length, proact_out.pk));
    const int message_comes_back = status == 0 && length.value == PROACT_IN_LENGTH(msg) &&
                                   !memcmp(opened, proact_in.msg, length.value);
    HARNESS_EXPECT(message_comes_back);

    sm[sm_length / 2] ^= 1;
    const int forgery_is_rejected = OPEN(opened, length, sm, sm_length, proact_out.pk) != 0;
    sm[sm_length / 2] ^= 1;
    HARNESS_EXPECT(forgery_is_rejected);
    return 0;
#endif
}
