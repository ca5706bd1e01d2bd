"""From the text of a vector file to what is run and expected. Nothing is built here."""

import pytest

from ibexlab import InputError, open_experiment
from ibexlab.experiment.vectors.cases import Skipped, read_cases

CIPHER = """
[inputs]
key = { size = 2, example = "eeee" }
data = { max_size = 8, primary = true }
[outputs]
result = { max_size = 8, length_of = "data" }
"""
WITH_REFERENCE = 'reference = "host"\n' + CIPHER
SEALS = "[inputs]\npt.max_size = 8\n[outputs]\nct.max_size = 8\ntag.size = 2"
OPENS = (
    "[inputs]\nct = { max_size = 8, primary = true }\ntag.max_size = 4\n[outputs]\npt.max_size = 8"
)
TWO_ROWS = [("00a1", "01", "0b0c"), ("00a2", "", "0d")]


@pytest.fixture
def read(make_experiment):
    """Each record as its inputs and expected outputs in hex, or as the reason for skipping it."""

    def brief(entry):
        if isinstance(entry, Skipped):
            return entry.reason
        if entry.expected is None:
            expected = ["reject" if entry.must_fail else "reference"]
        else:
            expected = [value.hex() for value in entry.expected.values()]
        return (*(value.hex() for value in entry.inputs.values()), *expected)

    def read(text, name="v.rsp", manifest=CIPHER, given=None):
        folder = make_experiment({"experiment.toml": manifest, name: text})
        setup = open_experiment(folder).configure()
        return list(map(brief, read_cases(folder / name, setup, setup.interface, given or {})))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "key,data,result\n00a1,01,0b0c\n00a2,,0d",
        "My vectors;;\r\n;;\r\nKEY;Plain Text (hex);Expected\r\n00A1;01;0B0C\r\n;;\r\n00a2;;0d\r\n",
        "sep=;\nkey;pt;ct;;\n00a1;01;0b 0c;;\n00a2;;0d;;\n",
        '\ufeff"ct"\t"key"\t"in"\n"0x0b,0x0c"\t"00a1"\t"01"\n"0d"\t"00a2"\t""\n',
        'key,data,out\n="00a1",\'01,0b0c\n# a remark\nkey,data,out\n00a2,,0d\n',
        "#,key,data,out,note\n#1,00a1,01,0b0c,first\n#2,00a2,,0d,\nTotal: 2,,,,\n",
        'key,data,out,note\n00a1,01,0b0c,"two\nlines"\n00a2,,0d,\n',
        "key;data;out\r00a1;01;0b0c\r00a2;;0d\r".encode("utf-16"),
        "Clés;;\nkey;data;out\n00a1;01;0b0c\n00a2;;0d\n".encode("cp1252"),
        b"\xef\xbb\xbfkey,data,out,note\n00a1,01,0b0c,cl\xe9\n00a2,,0d,\n",
        "key\xa0,data,out\n00\u200ba1,\xa001,0b\xa00c\n\ufeff00a2,,0d\n",
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(read, text):
    assert read(text, "v.csv") == TWO_ROWS


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("a,b\n00,11", "no header row", None),
        ("key,data,Key\n", "two columns are called key", 1),
        ("key,data,out\n\n1.23E+31,00,00", "is a rounded number", 3),
        ("key,data,out\n1122.0,00,00", "formatted as a number", 2),
        ('key,data,out\n"1,122",00,00', "formatted as a number", 2),
        ("key,data,out\n0011,00,00".encode("utf-16-le"), "UTF-16", None),
        ("key,data,out\n0011,00,1.00E+05", "is a rounded number", 2),
        ("key,data,out\n0011,00,00\n11,00,00", "dropped its leading zeros", 3),
        ("key,data,out\n0011,\u201c00\u201d,00", "left double quotation mark", 2),
        ("key,data,out\n0,00,00", "format the column as text", 2),
        ("key,data,out\n#VALUE!,00,00", "spreadsheet's error", 2),
        ("key,data,out\n0011,00,11,22", "more cells", 2),
        ('key,data,out,note\n0011,00,11,"open\n0011,00,11,x\n', "quote", 2),
        ("key,data,exit code\n0011,00,one", "not a whole number", 2),
        ("key,data,result,expected\n0011,00,11,22", "disagree", 2),
        ("key,data,Chiffrat\n0011,00,a1b2", "column 'chiffrat' holds data", None),
        ("secret,data,out\na1b2,00,11", "column 'secret' holds data", None),
        ("key,data,\n0011,00,a1b2", "column 'number 3' holds data", None),
        ("PK\x03\x04", "Save the sheet as CSV", None),
    ],
)
def test_a_doubtful_table_is_refused(read, text, message, line):
    with pytest.raises(InputError, match=message) as caught:
        read(text, "v.csv", WITH_REFERENCE)
    assert caught.value.line == line


def test_what_a_table_lacks_comes_from_elsewhere(read):
    assert read("id,data\n20240101,01", "v.csv", WITH_REFERENCE) == [("eeee", "01", "reference")]
    assert read("data\n01", "v.csv") == ["the record has no expected output"]
    assert read("key,data,out\n,01,02", "v.csv") == ["the record has no value for the field key"]
    assert read("key,data,out\n,01,02", "v.csv", given={"key": b"ab"}) == [("6162", "01", "02")]
    assert read("data,exit_code\n01,3\n02,0", "v.csv") == [("eeee", "01", "reject"), ("eeee", "02")]
    assert read("len,msg,md\n2,0102,03", "v.csv") == [("eeee", "0102", "03")]


def test_a_blank_cell_leaves_the_other_outputs_checked(read):
    manifest = 'reference = "host"\n' + SEALS
    assert read("pt,ct,tag\n01,02,", "v.csv", manifest) == [("01", "02")]


def test_an_input_is_not_expected_of_an_output_with_its_name(read):
    manifest = "inputs.state.size = 1\noutputs.state.size = 1"
    assert read("state,expected\n01,02", "v.csv", manifest) == [("01", "02")]


def test_a_column_may_choose_a_parameter(read):
    manifest = "parameters.MODE.values = ['a', 'b']"
    rows = read("mode,in,out\nA,01,02\nb,03,04", "v.csv", manifest)
    assert rows == [("01", "02"), "the record needs MODE=b"]


@pytest.mark.parametrize(
    "text",
    [
        "Count = 0\nKey = 00a1\nPT = 01\nCT = 0b0c\nCount = 1\nKey = 00a2\nPT =\nCT = 0d",
        "Key = 00a1\n\nCount = 0\nPT = 01\nCT = 0b0c\n\nKey = 00a2\n\nCount = 1\nPT =\nCT = 0d",
        "Key = 00a1\n[A]\nCount = 0\nPT = 01\nCT = 0b0c\n[B]\nKey = 00a2\nCount = 0\nPT =\nCT = 0d",
        "Count = 0\nKey = 00a1\nPT = 01\nCT = 0b0c\n\nKey = 00a2\nPT =\nCT = 0d",
        "Len = 8\nK = 00a1\nMsg = 01\nMD = 0b0c\n\nLen = 0\nK = 00a2\nMsg = 00\nMD = 0d",
        "Count=0\nKey=00a1\nMlen=1\nMsg=01\nMac=0b0c\nCount=1\nKey=00a2\nMlen=0\nMsg=00\nMac=0d",
        "Count=0\nKey=00a1\nPT=01\nCT=0b\nTag=0c\nCount=1\nKey=00a2\nPT=\nCT=\nTag=0d",
    ],
)
def test_records_and_what_they_inherit(read, text):
    assert read(text) == TWO_ROWS


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("[DECRYPT]\nCount = 0\nKey = 0011\nPT = 00\nCT = 00", "v.rsp", "is to decrypt"),
        ("# Ours\nCount = 0\nKey = 0011\nPT = 00\nCT = 00", "SHA1Monte.rsp", "Monte Carlo"),
        ("Count = 0\nKey = 0011\nIV = 01\nPT = 00\nCT = 00", "v.rsp", "has iv"),
        ("Count = 0\nPT = 00\nCT = 00", "v.rsp", "no value for the field key"),
        ("Count = 0\nKey = 0011\nPT = 00", "v.rsp", "no expected output"),
        ("Len = 5\nKey = 0011\nMsg = 08\nMD = 00", "v.rsp", "whole number of bytes"),
        ("Count = 0\nKey = 0011\nPT = 00\nCT = 00\nFAIL", "v.rsp", "forgery"),
    ],
)
def test_a_record_for_another_program_is_skipped(read, text, name, reason):
    (found,) = read(text, name)
    assert isinstance(found, str)
    assert reason in found


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("Len = 24\nKey = 0011\nMsg = 0102\nMD = 00", "cut short", 3),
        ("Count = 0\nKey = 0011\nPT = 00\n11\nCT = 00", "one line", 4),
        ("Count = 0\nKey = 0011\nPT = 00\nCT = 0", "half a byte", 4),
    ],
)
def test_a_damaged_file_is_refused(read, text, message, line):
    with pytest.raises(InputError, match=message) as caught:
        read(text)
    assert caught.value.line == line


def test_a_tag_goes_to_the_field_that_the_program_has_for_it(read):
    for text in "Count = 0\nPT = 01\nCT = 02a1a2", "Count = 0\nPT = 01\nCT = 02\nTag = a1a2":
        assert read(text, manifest=SEALS) == [("01", "02", "a1a2")]
    text = "[Tlen = 3]\nCount = 0\nCT = 02a1a2a3\nResult = Pass\nPayload = 01"
    assert read(text, manifest=OPENS) == [("02", "a1a2a3", "01")]
    assert "how long its tag is" in read("Count = 0\nCT = 02a1\nPT = 01", manifest=OPENS)[0]


def test_a_length_reaches_a_field_as_a_number(read):
    manifest = "inputs.input = {}\ninputs.outputlen.size = 2"
    text = "COUNT = 0\nOutputlen = 264\nMsg = 01\nOutput = 02"
    assert read(text, manifest=manifest) == [("01", "0801", "02")]


def test_a_verdict_alone_is_checked_both_ways(read):
    manifest = "inputs.msg = { max_size = 4, primary = true }\ninputs.s.size = 1"
    text = "Msg = 01\nS = 02\nResult = P (0 )\n\nMsg = 01\nS = 03\nResult = F (2 - S changed)"
    assert read(text, manifest=manifest) == [("01", "02"), ("01", "03", "reject")]


def test_the_manifest_may_name_keys(read):
    manifest = 'vectors.names = { key = "Secret", result = "Answer" }\n' + CIPHER
    assert read("Count = 0\nSecret = 0011\nPT = 01\nAnswer = 02", manifest=manifest) == [
        ("0011", "01", "02")
    ]


BLOCK = 'reference = "host"\ninputs.data.size = 2\noutputs.result.size = 4'


@pytest.mark.parametrize(
    ("text", "name", "message", "line"),
    [
        ("msg,tag\n0102,dededede", "v.csv", "'tag' may hold the answer", 2),
        ("pt,output,expected\n0102,0a0b0c0d,dededede", "v.csv", "'expected' may hold a second", 2),
        (
            "pt,ct,md\n0102,0a0b0c0d,0a0b0c0d\n0102,0a0b0c0d,de",
            "v.csv",
            "'md' may hold a second",
            3,
        ),
        ("pt,ct,theirs\n0102,0a0b0c0d,0a0b0c0e", "v.csv", "'theirs' may hold a second", 2),
        ("pt,ct,x,x\n0102,0a0b0c0d,0a0b0c0e,", "v.csv", "'x' may hold a second", 2),
        ("pt,crc\n0102,12345678", "v.csv", "'crc' may hold the answer", 2),
        ("pt,result (old)x\n0102,a2345678", "v.csv", "holds data", None),
        ("pt,golden\n0102,dededededededed", "v.csv", "'golden' may hold the answer", 2),
        ("pt,golden\n0102,3t7e3t7e3t7e3g==", "v.csv", "'golden' may hold the answer", 2),
        (
            "Count = 0\nPT = 0102\nCT = 0a0b0c0d\n\nCount = 1\nPT = 0102\nCX = 0a0b0c0e",
            "v.rsp",
            "cx may hold the answer",
            7,
        ),
        ("pt\n0102,0a0b0c0d", "v.csv", "more cells", 2),
        ("a,b\n0102,0a0b0c0d\npt,ct\n0102,0a0b0c0d", "v.csv", "data above the header", 2),
        (
            "Count = 0\nPT = 0102\nCT = 0a0b0c0d\nOut = dededede",
            "v.rsp",
            "out may hold a second",
            4,
        ),
    ],
)
def test_a_possible_answer_never_goes_unread(read, text, name, message, line):
    with pytest.raises(InputError, match=message) as caught:
        read(text, name, BLOCK)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "text",
    [
        "pt,ct,expected\n0102,0a0b0c0d,0A0B0C0D",
        "pt,ct,# old answer\n0102,0a0b0c0d,dededede",
        "pt,ct,commit,year\n0102,0a0b0c0d,62bf694e0802548e,2024",
        "name,pt,ct\n# a remark, with, commas\n#1 basic,0102,0a0b0c0d",
    ],
)
def test_what_cannot_be_an_answer_is_passed_over(read, text):
    assert read(text, "v.csv", BLOCK) == [("0102", "0a0b0c0d")]


def test_a_row_that_is_commented_out_counts_as_skipped(read):
    rows = read("pt,ct\n#0102,dededede\n0102,0a0b0c0d", "v.csv", BLOCK)
    assert rows == ["the row is commented out", ("0102", "0a0b0c0d")]


def test_a_verdict_is_read_in_the_usual_words_or_refused(read):
    manifest = 'reference = "host"\ninputs.data.size = 1'
    rows = read("in,result\n01,true\n02,Rejected", "v.csv", manifest)
    assert rows == [("01", "reference"), ("02", "reject")]
    with pytest.raises(InputError, match="'result' may hold the answer"):
        read("in,result\n01,falsch", "v.csv", manifest)
