/* The harness of a hash: one call in one window. */
#include "harness.h"
#ifndef HARNESS_API_DECLARES_FUNCTIONS
#include "crypto_hash.h"
#endif

HARNESS_SIZE(proact_out.result, CRYPTO_BYTES);

int main(void) {
    const int status = HARNESS_TIMED(
        UPSTREAM(crypto_hash)(proact_out.result, proact_in.data, PROACT_IN_LENGTH(data)));
    HARNESS_EXPECT(status == 0);
    return 0;
}
