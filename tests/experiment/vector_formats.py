"""Writers for each format that names its algorithm, for tests of the readers."""

import json
from typing import NamedTuple


class Record(NamedTuple):
    key: bytes
    plaintext: bytes
    ciphertext: bytes


def _json(algorithm, records, group, fields):
    tests = [{"tcId": index, **fields(record)} for index, record in enumerate(records, 1)]
    return json.dumps({"algorithm": algorithm, "testGroups": [group | {"tests": tests}]}, indent=1)


def acvp(cipher, records):
    def fields(each):
        return dict(zip(("key", "pt", "ct"), map(bytes.hex, each), strict=True))

    return _json(f"ACVP-{cipher}-ECB", records, {"tgId": 1, "testType": "AFT"}, fields)


def wycheproof(cipher, records):
    def fields(each):
        values = zip(("key", "msg", "ct"), map(bytes.hex, each), strict=True)
        return dict(values, flags=[], comment="a {brace", result="valid")

    return _json(f"{cipher}-ECB", records, {"type": "IndCpaTest"}, fields)


def _text(opening, record, records):
    return opening + "".join(record.format(*map(bytes.hex, each)) for each in records)


def nessie(cipher, records):
    record = "Set 1, vector#  0:\n key={0}\n plain={1}\n cipher={2}\n decrypted={1}\n\n"
    return _text(f"Primitive Name: {cipher}\n======\n\n", record, records)


def cryptopp(cipher, records):
    record = "Key: {}\nPlaintext: \\\n  {} # a remark\nCiphertext: 0x{}\nTest: Encrypt\n"
    return _text(f"AlgorithmType: SymmetricCipher\nName: {cipher}/ECB\n", record, records)


def openssl(cipher, records):
    record = f"Cipher = {cipher}-ECB\nKey = {{}}\nPlaintext = {{}}\nCiphertext = {{}}\n\n"
    return _text("# A remark\nTitle = Some\n\n", record, records)


def botan(cipher, records):
    return _text(f"#test cpuid\n[{cipher}]\n", "Key = {}\nIn = {}\nOut = {}\n\n", records)


WRITERS = {
    "v.json": acvp,
    "v_test.json": wycheproof,
    "v.test-vectors": nessie,
    "v.txt": cryptopp,
    "evpciph.txt": openssl,
    "v.vec": botan,
}
