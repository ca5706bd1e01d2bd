/* randombytes, for implementations under a harness.
 *
 * While a call is recorded, the bytes come from the generator of NIST's KAT files: CTR_DRBG of
 * SP 800-90A, with AES-256 and no derivation function. While it is replayed, they are copied from
 * the recording. Anything else, such as the masks of a protected cipher, gets the chip's source. */
#undef NDEBUG
#include <assert.h>
#include <string.h>

#ifndef HARNESS_RECORDED_BYTES
#define HARNESS_RECORDED_BYTES 8192
#endif

enum { BLOCK = 16, KEY = 32, ROUNDS = 14 };

static uint8_t sbox[256], round_keys[(ROUNDS + 1) * BLOCK], counter[BLOCK];
static uint8_t recording[HARNESS_RECORDED_BYTES] __attribute__((aligned(4)));
static size_t recorded, replayed;

static uint8_t times_x(uint8_t a) {
    return (uint8_t)(a << 1 ^ (a >> 7) * 0x1b);
}

/* The inverse in GF(2^8), from the powers of x + 1, and then the affine map of FIPS 197. */
static void make_sbox(void) {
    uint8_t powers[255], power = 1;
    for (int i = 0; i < 255; i++, power ^= times_x(power)) {
        powers[i] = power;
    }
    sbox[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        const unsigned inverse = powers[i ? 255 - i : 0];
        const unsigned spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        sbox[powers[i]] = (uint8_t)(spread ^ spread >> 8 ^ 0x63);
    }
}

static void set_key(const uint8_t key[KEY]) {
    memcpy(round_keys, key, KEY);
    for (size_t i = KEY; i < sizeof round_keys; i++) {
        const size_t word = i & ~(size_t)3, turn = word % KEY == 0;
        uint8_t byte = round_keys[word - 4 + (i + turn) % 4];
        if (word % BLOCK == 0) {
            byte = sbox[byte];
        }
        if (i % KEY == 0) {
            byte ^= 1 << (i / KEY - 1);
        }
        round_keys[i] = round_keys[i - KEY] ^ byte;
    }
}

static void next_block(uint8_t block[BLOCK]) {
    for (unsigned i = BLOCK, carry = 1; i-- > 0; carry >>= 8) {
        counter[i] = (uint8_t)(carry += counter[i]);
    }
    for (int i = 0; i < BLOCK; i++) {
        block[i] = counter[i] ^ round_keys[i];
    }
    for (int round = 1; round <= ROUNDS; round++) {
        uint8_t shifted[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            shifted[i] = sbox[block[5 * i % BLOCK]];
        }
        for (int i = 0; i < BLOCK; i++) {
            const uint8_t *column = shifted + (i & ~3);
            const uint8_t mixing = column[0] ^ column[1] ^ column[2] ^ column[3] ^
                                   times_x(shifted[i] ^ column[(i + 1) % 4]);
            block[i] = shifted[i] ^ (round < ROUNDS ? mixing : 0) ^ round_keys[round * BLOCK + i];
        }
    }
}

static void update(const uint8_t *seed) {
    uint8_t state[KEY + BLOCK];
    for (size_t i = 0; i < sizeof state; i += BLOCK) {
        next_block(state + i);
    }
    for (size_t i = 0; seed && i < sizeof state; i++) {
        state[i] ^= seed[i];
    }
    set_key(state);
    memcpy(counter, state + KEY, BLOCK);
}

static void generate_and_record(void *output, size_t length) {
    assert(length <= HARNESS_RECORDED_BYTES - recorded);
    for (size_t done = 0; done < length; done += BLOCK) {
        uint8_t block[BLOCK];
        next_block(block);
        memcpy(recording + recorded + done, block, length - done < BLOCK ? length - done : BLOCK);
    }
    update(NULL);
    memcpy(output, recording + recorded, length);
    recorded += length;
}

/* A pointer, so that AES is linked only where a harness records. */
static void (*source)(void *, size_t) = proact_random_bytes;

static void replay(void *output, size_t length) {
    assert(length <= recorded - replayed);
    memcpy(output, recording + replayed, length);
    replayed += length;
    if (replayed == recorded) {
        source = proact_random_bytes;
    }
}

void harness_seed(const uint8_t seed[KEY + BLOCK]) {
    make_sbox();
    set_key((const uint8_t[KEY]){0});
    update(seed);
}

void harness_record(void) {
    recorded = 0;
    source = generate_and_record;
}

void harness_replay(void) {
    replayed = 0;
    source = recorded ? replay : proact_random_bytes;
}

/* NIST declares the length as unsigned long long, whose low word comes in the same register. */
int randombytes(uint8_t *output, size_t length) {
    source(output, length);
    return 0;
}

int PQCLEAN_randombytes(uint8_t *output, size_t length) __attribute__((alias("randombytes")));
