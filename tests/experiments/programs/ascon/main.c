// Ascon encryption, a byte at a time. The standard changed byte order, rate, rounds and padding.
#define RATE (STANDARD ? 16 : 8)
#define ROUNDS (STANDARD ? 8 : 6)
#define PADDING (STANDARD ? 0x01 : 0x80)
#define BYTE(i) ((uint8_t *)x)[STANDARD ? (i) : (i) ^ 7]
#define ROR(word, n) ((word) >> (n) | (word) << (64 - (n)))

static uint64_t x[5] = {STANDARD ? 0x00001000808c0001 : 0x80400c0600000000};

__attribute__((noinline)) static void permute(int rounds) {
    for (int round = 12 - rounds; round < 12; round++) {
        const uint64_t a = x[0] ^ x[4], b = x[1], d = x[3], e = x[4] ^ x[3];
        const uint64_t c = x[2] ^ x[1] ^ (uint64_t)((15 - round) << 4 | round);
        const uint64_t p = a ^ (~b & c), q = b ^ (~c & d), r = c ^ (~d & e);
        const uint64_t s = d ^ (~e & a), t = e ^ (~a & b);
        x[0] = (p ^ t) ^ ROR(p ^ t, 19) ^ ROR(p ^ t, 28);
        x[1] = (q ^ p) ^ ROR(q ^ p, 61) ^ ROR(q ^ p, 39);
        x[2] = ~r ^ ROR(~r, 1) ^ ROR(~r, 6);
        x[3] = (s ^ r) ^ ROR(s ^ r, 10) ^ ROR(s ^ r, 17);
        x[4] = t ^ ROR(t, 7) ^ ROR(t, 41);
    }
}

static void add(int offset, const uint8_t *sixteen) {
    for (int i = 0; i < 16; i++) {
        BYTE(offset + i) ^= sixteen[i];
    }
}

static void absorb(const uint8_t *in, size_t length, uint8_t *out) {
    for (size_t i = 0; i < length; i++) {
        out[i] = BYTE(i % RATE) ^= in[i];
        if (i % RATE == RATE - 1) {
            permute(ROUNDS);
        }
    }
    BYTE(length % RATE) ^= PADDING;
}

int main(void) {
    uint8_t unused[32];
    add(8, proact_in.key);
    add(24, proact_in.npub);
    permute(12);
    add(24, proact_in.key);
    if (proact_in.ad_length) {
        absorb(proact_in.ad, proact_in.ad_length, unused);
        permute(ROUNDS);
    }
    BYTE(39) ^= STANDARD ? 0x80 : 0x01;
    absorb(proact_in.pt, proact_in.pt_length, proact_out.ct);
    add(RATE, proact_in.key);
    permute(12);
    add(24, proact_in.key);
    for (int i = 0; i < 16; i++) {
        proact_out.tag[i] = BYTE(24 + i);
    }
    return 0;
}
