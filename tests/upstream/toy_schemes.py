"""Small insecure schemes in other people's layouts, each with a model in Python."""

from Crypto.Cipher import AES

_MIX = """
static unsigned mix(unsigned state, const unsigned char *bytes, unsigned long long length) {
    while (length--) state = (state ^ *bytes++) * 16777619u;
    return state;
}
static void put(unsigned char *to, unsigned word) {
    for (int i = 0; i < 4; i++) to[i] = word >> 8 * i;
}
"""


def mix(*parts):
    state = 1
    for byte in b"".join(parts):
        state = (state ^ byte) * 16777619 % 2**32
    return state.to_bytes(4, "little")


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def edited(files, old, new):
    assert any(old in text for text in files.values())
    return {name: text.replace(old, new) for name, text in files.items()}


AEAD = {
    "api.h": "#define CRYPTO_KEYBYTES 4\n#define CRYPTO_NSECBYTES 0\n"
    "#define CRYPTO_NPUBBYTES 2\n#define CRYPTO_ABYTES 4\n",
    "encrypt.c": """#include "crypto_aead.h"
#include "crypto_uint32.h"
#include <string.h>
typedef unsigned char u8;
typedef unsigned long long u64;"""
    + _MIX
    + """
int CRYPTO_NAMESPACE(encrypt)(u8 *c, u64 *clen, const u8 *m, u64 mlen, const u8 *ad, u64 adlen,
                              const u8 *nsec, const u8 *npub, const u8 *k) {
    for (crypto_uint32 i = 0; i < mlen; i++) c[i] = m[i] ^ k[i % crypto_aead_KEYBYTES];
    put(c + mlen, mix(mix(mix(mix(1, k, 4), npub, 2), ad, adlen), c, mlen));
    *clen = mlen + 4;
    return 0;
}
int crypto_aead_decrypt(u8 *m, u64 *mlen, u8 *nsec, const u8 *c, u64 clen, const u8 *ad, u64 adlen,
                        const u8 *npub, const u8 *k) {
    u8 tag[4];
    *mlen = clen - 4;
    put(tag, mix(mix(mix(mix(1, k, 4), npub, 2), ad, adlen), c, *mlen));
    if (memcmp(tag, c + *mlen, 4)) return -1;
    for (unsigned i = 0; i < *mlen; i++) m[i] = c[i] ^ k[i % 4];
    return 0;
}
""",
    "genkat_aead.c": '#include <stdio.h>\nint main() { fopen("LWC_AEAD_KAT", "w"); }\n',
}


def seal(key, nonce, ad, data):
    text = bytes(byte ^ key[index % 4] for index, byte in enumerate(data))
    return text + mix(key, nonce, ad, text)


def aead_kat():
    records = [(b"keys", b"no", b"a" * (n % 3), b"p" * n) for n in range(6)]
    return "".join(
        f"Count = {n}\nKey = {k.hex()}\nNonce = {v.hex()}\nPT = {p.hex()}\nAD = {a.hex()}\n"
        f"CT = {seal(k, v, a, p).hex()}\n\n"
        for n, (k, v, a, p) in enumerate(records, 1)
    )


HASH = {
    "api.h": "#define CRYPTO_BYTES 4\n",
    "hash.c": '#include "crypto_hash.h"'
    + _MIX
    + """
int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long length) {
    put(out, mix(1, in, length));
    return 0;
}
""",
}

# As in PQClean: a namespace, size_t, and a folder common/ that holds an unusable randombytes.c.
KEM_FOLDER = "crypto_kem/toy/clean"
KEM = inside(
    KEM_FOLDER,
    {
        "api.h": """#include <stdint.h>
#define PQCLEAN_TOY_CLEAN_CRYPTO_SECRETKEYBYTES 20
#define PQCLEAN_TOY_CLEAN_CRYPTO_PUBLICKEYBYTES 4
#define PQCLEAN_TOY_CLEAN_CRYPTO_CIPHERTEXTBYTES 5
#define PQCLEAN_TOY_CLEAN_CRYPTO_BYTES 4
int PQCLEAN_TOY_CLEAN_crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int PQCLEAN_TOY_CLEAN_crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int PQCLEAN_TOY_CLEAN_crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
""",
        "kem.c": """#include "api.h"
#include "mix.h"
#include "randombytes.h"
int PQCLEAN_TOY_CLEAN_crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
    randombytes(sk, 17);
    randombytes(sk + 17, 3);
    put(pk, mix(1, sk, 20));
    return 0;
}
int PQCLEAN_TOY_CLEAN_crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    randombytes(ct, 5);
    put(ss, mix(mix(1, pk, 4), ct, 5));
    return 0;
}
int PQCLEAN_TOY_CLEAN_crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    uint8_t own[4];
    put(own, mix(1, sk, 20));
    put(ss, mix(mix(1, own, 4), ct, 5));
    return 0;
}
""",
    },
) | inside(
    "common",
    {
        "mix.h": "unsigned mix(unsigned, const unsigned char *, unsigned long long);\n"
        "void put(unsigned char *, unsigned);\n",
        "mix.c": _MIX.replace("static ", ""),
        "randombytes.h": "#include <stddef.h>\n#define randombytes PQCLEAN_randombytes\n"
        "int randombytes(unsigned char *, size_t);\n",
        "randombytes.c": "#error needs an operating system\n",
        "unused.c": "#error is not needed\n",
    },
)

# As in a submission to NIST: sizes from another header, rng.c and a KAT generator.
SIGN = {
    "params.h": "#if LEVEL == 2\n#define WORDS 3\n#else\n#define WORDS 2\n#endif\n",
    "api.h": '#include "params.h"\n#define CRYPTO_SECRETKEYBYTES (WORDS * 4U)\n'
    "#define CRYPTO_PUBLICKEYBYTES CRYPTO_SECRETKEYBYTES\n#define CRYPTO_BYTES (0x2 + (1 << 2))\n",
    "rng.h": "int randombytes(unsigned char *x, unsigned long long xlen);\n",
    "rng.c": "#include <openssl/nothing.h>\n",
    "PQCgenKAT_sign.c": "int\nmain()\n{ return 0; }\n",
    "sign.c": """#include <string.h>
#include "api.h"
#include "rng.h"
typedef unsigned char u8;
typedef unsigned long long u64;"""
    + _MIX
    + """
int crypto_sign_keypair(u8 *pk, u8 *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    memcpy(pk, sk, CRYPTO_SECRETKEYBYTES);
    return 0;
}
int crypto_sign(u8 *sm, u64 *smlen, const u8 *m, u64 mlen, const u8 *sk) {
    randombytes(sm + 4, 2);
    memcpy(sm + 6, m, mlen);
    put(sm, mix(mix(1, sk, CRYPTO_SECRETKEYBYTES), sm + 4, mlen + 2));
    *smlen = mlen + 6;
    return 0;
}
int crypto_sign_open(u8 *m, u64 *mlen, const u8 *sm, u64 smlen, const u8 *pk) {
    u8 tag[4];
    if (smlen < 6) return -1;
    put(tag, mix(mix(1, pk, CRYPTO_PUBLICKEYBYTES), sm + 4, smlen - 4));
    if (memcmp(tag, sm, 4)) return -1;
    memcpy(m, sm + 6, *mlen = smlen - 6);
    return 0;
}
""",
}


class Drbg:
    """CTR_DRBG of SP 800-90A, on pycryptodome's AES-256."""

    def __init__(self, seed):
        self._state = bytes(48)
        self._state = bytes(a ^ b for a, b in zip(self._stream(48), seed, strict=True))

    def _stream(self, length):
        key, counter = self._state[:32], int.from_bytes(self._state[32:]) + 1
        return AES.new(key, AES.MODE_CTR, nonce=b"", initial_value=counter).encrypt(bytes(length))

    def __call__(self, length):
        stream = self._stream(-(-length // 16) * 16 + 48)
        self._state = stream[-48:]
        return stream[:length]


def kem_record(seed):
    random = Drbg(seed)
    sk, ct = random(17) + random(3), random(5)
    return {"seed": seed, "pk": mix(sk), "sk": sk, "ct": ct, "ss": mix(mix(sk), ct)}


def sign_record(seed):
    random, msg = Drbg(seed), seed[:33]
    sk, rest = random(8), random(2) + msg
    made = {"pk": sk, "sk": sk, "smlen": 39, "sm": mix(sk, rest) + rest}
    return {"seed": seed, "mlen": 33, "msg": msg} | made


def nist_kat(record_of):
    records = ({"count": n} | record_of(bytes(range(n, n + 48))) for n in range(3))
    return "# Toy\n\n" + "\n".join(
        "".join(f"{k} = {v.hex().upper() if isinstance(v, bytes) else v}\n" for k, v in r.items())
        for r in records
    )
