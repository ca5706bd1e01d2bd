"""Which folders get a harness, and what is said of broken ones."""

import pytest

from ibexlab import InputError
from ibexlab.experiment.experiment import open_experiment
from ibexlab.experiment.upstream.manifest import kat_file, usual_axes
from upstream.toy_schemes import AEAD, HASH, SIGN, aead_kat, edited, inside

OWN_MAIN = "int main(void) { Trigger(1); Trigger(0); return 0; }\n"
IN_ASSEMBLY = {"api.h": HASH["api.h"], "hash.S": ".globl crypto_hash\ncrypto_hash: ret\n"}


def fields(experiment, **parameters):
    interface = experiment.configure(parameters).interface
    return [f.name for f in interface.inputs], [f.name for f in interface.outputs]


def test_the_fields_of_an_aead_and_a_hash(make_experiment):
    aead = open_experiment(make_experiment(AEAD, "aead"))
    assert fields(aead) == fields(aead, DIRECTION="decrypt")
    assert fields(aead) == (["key", "nonce", "ad", "data"], ["result"])
    assert fields(open_experiment(make_experiment(HASH))) == (["data"], ["result"])


@pytest.mark.parametrize(
    "files",
    [
        HASH | {"main.c": OWN_MAIN},
        HASH | {"demo.c": "int\nmain (void) { return 0; }"},
        HASH | {"main.cpp": OWN_MAIN},
        HASH | {"start.S": "main:\n ret\n"},
        HASH | {"genkat_hash.c": OWN_MAIN},
        HASH | {"experiment.toml": 'sources = ["hash.c", "../main.c"]'},
        inside("a", HASH) | inside("b", HASH) | {"main.c": "int main() {}"},
    ],
)
def test_a_program_gets_no_harness(make_experiment, files):
    assert fields(open_experiment(make_experiment(files))) == (["input"], ["output"])


def test_a_main_in_a_comment_or_excluded_is_none(make_experiment):
    files = {"a.c": '// int main() {}\nchar *s = "main()";', "test.c": "int main() {}"}
    folder = make_experiment(HASH | files | {"experiment.toml": 'exclude = ["test.c"]'})
    assert fields(open_experiment(folder)) == (["data"], ["result"])


@pytest.mark.parametrize(
    "encode", [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, str.strip]
)
def test_an_api_header_as_editors_save_it(make_experiment, encode):
    folder = make_experiment(AEAD | {"api.h": encode(AEAD["api.h"])})
    assert open_experiment(folder).configure().interface.input("nonce").max_size == 2


@pytest.mark.parametrize(
    ("files", "words", "line"),
    [
        (edited(AEAD, "NPUBBYTES 2", "NPUBBYTES two"), "NPUBBYTES is two", 3),
        (edited(AEAD, "NPUBBYTES 2", "NPUBBYTES -2"), "no size", 3),
        (edited(AEAD, "NSECBYTES 0", "NSECBYTES 8"), "secret nonce", 2),
        (edited(AEAD, "#define CRYPTO_KEYBYTES 4", ""), "lacks CRYPTO_KEYBYTES", None),
        (HASH | {"api.h": '\n#include "gone.h"'}, "gone.h", 2),
        (HASH | {"api.h": HASH["api.h"].encode("utf-16")}, "saved as UTF-16", None),
        (HASH | {"api.h": ""}, "not that of an AEAD", None),
        ({"api.h": HASH["api.h"]}, "no source", None),
    ],
)
def test_a_broken_folder_opens_and_names_the_place(make_experiment, files, words, line):
    folder = make_experiment(files)
    experiment = open_experiment(folder)
    with pytest.raises(InputError, match=words) as raised:
        experiment.configure()
    assert (raised.value.file, raised.value.line) == (folder / "api.h", line)


def test_a_manifest_is_laid_over_the_harness(make_experiment):
    manifest = """
        defines = ["LEVEL=2"]
        flags = ["-Os"]
        extensions = []
        inputs.msg.max_size = 100
        parameters.OPERATION.values = ["sign", "all"]
    """
    chosen = open_experiment(make_experiment(SIGN | {"experiment.toml": manifest})).configure()
    sizes = {field.name: field.max_size for field in chosen.interface.inputs}
    assert sizes == {"sk": 12, "coins": 48, "msg": 100}
    assert (chosen.flags, chosen.core.name) == (("-Os",), "ibex")
    assert open_experiment(make_experiment(SIGN, "bare")).configure().core.name == "ibex+mem256k"


def test_the_reference_of_each_implementation(make_experiment):
    def references(files, name):
        experiment = open_experiment(make_experiment(files, name))
        names = usual_axes(experiment.manifest)["IMPL"]
        return {n: experiment.configure({"IMPL": n}).settings.reference for n in names}

    others = inside("asm", IN_ASSEMBLY) | inside("opt", HASH)
    sound = references(others | inside("ref", HASH), "sound")
    assert sound == {"asm": "host:IMPL=ref", "opt": "host:IMPL=ref", "ref": "host"}
    broken = references(others | inside("ref", HASH | {"more.c": "?"}), "broken")
    assert broken == {"asm": "host:IMPL=opt", "opt": "host", "ref": "host"}


def test_assembly_alone_borrows_its_neighbour(make_experiment):
    folder = make_experiment(inside("asm", IN_ASSEMBLY))
    assert open_experiment(folder / "asm").configure().settings.reference is None
    make_experiment(inside("ref", HASH))
    chosen = open_experiment(folder / "asm").configure()
    assert (chosen.parameters, chosen.settings.reference) == ({"IMPL": "asm"}, "host:IMPL=ref")


def test_the_kat_file_is_found_by_its_sizes(make_experiment):
    answers = {"LWC_AEAD_KAT_128_128.txt": "", "LWC_AEAD_KAT_32_16.txt": aead_kat()}
    folder = make_experiment(inside("ref", AEAD) | answers)
    for opened, parameters in (folder, {"IMPL": "ref"}), (folder / "ref", {}):
        found = kat_file(open_experiment(opened).manifest, parameters)
        assert found == folder / "LWC_AEAD_KAT_32_16.txt"


def test_an_implementation_without_its_api_is_reported_though_it_has_a_kat_generator(
    make_experiment,
):
    headless = {name: text for name, text in AEAD.items() if name != "api.h"}
    tools = {"tests/genkat_aead.c": AEAD["genkat_aead.c"]}
    opened = open_experiment(make_experiment(inside("ref", AEAD) | inside("opt", headless) | tools))
    assert usual_axes(opened.manifest) == {"IMPL": ["opt", "ref"]}
    with pytest.raises(InputError, match=r"opt has sources, but no api\.h"):
        opened.configure({"IMPL": "opt"})
