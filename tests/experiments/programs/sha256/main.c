// SHA-256 (FIPS 180-4), written for brevity.
#include <string.h>

static const uint32_t K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t ror(uint32_t x, int n) {
    return x >> n | x << (32 - n);
}

static uint32_t padded_byte(size_t i, size_t length, size_t total) {
    if (i <= length) {
        return i < length ? proact_in.message[i] : 0x80;
    }
    return total - i <= 4 ? (uint8_t)(8 * length >> 8 * (total - 1 - i)) : 0;
}

int main(void) {
    uint32_t hash[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    const size_t length = proact_in.message_length, total = (length + 72) / 64 * 64;
    for (size_t start = 0; start < total; start += 64) {
        uint32_t w[64] = {0}, v[8];
        for (int i = 0; i < 64; i++) {
            w[i / 4] = w[i / 4] << 8 | padded_byte(start + i, length, total);
        }
        for (int i = 16; i < 64; i++) {
            const uint32_t x = w[i - 15], y = w[i - 2];
            w[i] = w[i - 16] + (ror(x, 7) ^ ror(x, 18) ^ x >> 3) + w[i - 7] +
                   (ror(y, 17) ^ ror(y, 19) ^ y >> 10);
        }
        memcpy(v, hash, sizeof v);
        for (int i = 0; i < 64; i++) {
            const uint32_t a = v[0], e = v[4];
            const uint32_t t = v[7] + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) +
                               ((e & v[5]) ^ (~e & v[6])) + K[i] + w[i];
            const uint32_t majority = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]);
            memmove(v + 1, v, 7 * sizeof *v);
            v[4] += t;
            v[0] = t + (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + majority;
        }
        for (int i = 0; i < 8; i++) {
            hash[i] += v[i];
        }
    }
    for (int i = 0; i < 32; i++) {
        proact_out.digest[i] = (uint8_t)(hash[i / 4] >> (24 - 8 * (i % 4)));
    }
    return 0;
}
