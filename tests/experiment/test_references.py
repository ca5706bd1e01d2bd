"""References in Python and on the host, and generators of inputs."""

import pytest

from calling import ibexlab
from ibexlab import InputError, Session, open_experiment
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.reference import load_python_reference
from ibexlab.measure.verify import verify

# Rejects an odd first byte, and otherwise adds one.
INCREMENT = "int main(void) { PROACT_OUT[0] = PROACT_IN[0] + 1; return PROACT_IN[0] & 1; }"
RIGHT = """import ibexlab
def reference(inputs, parameters):
    if inputs["input"][0] & 1:
        raise ibexlab.Rejected
    return {"output": bytes([inputs["input"][0] + 1])}
"""


def in_python(text, more=""):
    manifest = f'reference = "r.py"\ninputs.input.size = 1\n{more}'
    return {"experiment.toml": manifest, "main.c": INCREMENT, "r.py": text}


def on_host(source, more=""):
    return {"experiment.toml": f'reference = "host"\n{more}', "main.c": source}


def test_outputs_and_rejections_are_both_checked(session_of):
    found = verify(session_of(in_python(RIGHT)), random=20)
    assert (found.passed, found.failed) == (20, 0)
    assert 0 < found.rejected < 20
    opposite = session_of(in_python(RIGHT.replace("if inputs", "if not inputs")))
    assert [opposite.run(data).match for data in (b"\0", b"\1")] == [False, False]


def test_nothing_but_rejections_is_no_pass(session_of):
    with pytest.raises(InputError, match="no output was compared"):
        verify(session_of(in_python(RIGHT)), random=3, input=b"\1")


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("def reference(:", "SyntaxError", 1),
        ("\nimport no_such_library", "No module named", 2),
        ("def referense(i, p): pass", "Did you mean referense", 1),
        ("def reference(i, p):\n    return 1 // 0", "r.py:2: ZeroDivisionError", 2),
        ("def reference(i, p):\n    raise SystemExit(0)", "SystemExit", 2),
        ("def reference(i): pass", "TypeError", None),
        ("def reference(i, p): pass", "returned None", None),
        ("def reference(i, p): return '01'", "must return bytes", None),
        ("def reference(i, p): return {'out': b'1'}", "bytes for output", None),
    ],
)
def test_a_broken_reference_is_an_error_and_no_verdict(session_of, text, message, line):
    with pytest.raises(InputError, match=message) as caught:
        session_of(in_python(text)).run(b"\0")
    assert caught.value.line == line


@pytest.mark.parametrize("module", ["model", "package.model"])
def test_each_experiment_imports_its_own_neighbours(make_experiment, module):
    for answer in "ab":
        files = in_python(f"from {module} import ANSWER\ndef reference(i, p): return ANSWER")
        files[module.replace(".", "/") + ".py"] = f"ANSWER = b'{answer}'"
        folder = make_experiment(files, answer)
        assert Session(folder).reference({}, 0) == answer.encode()
        assert not list(folder.rglob("__pycache__"))


def test_only_running_runs_python(make_experiment, tmp_path):
    mark = tmp_path / "mark"
    folder = make_experiment(
        in_python(f"open({str(mark)!r}, 'w').close()\n{RIGHT}", 'generator = "r.py:reference"')
    )
    for command in "list", "build", "history":
        options = ["--out", tmp_path / "out"] if command == "build" else []
        assert ibexlab(command, folder, *options)[0] == 0
    assert not mark.exists()
    assert ibexlab("run", folder, "--input", "00")[0] == 0
    assert mark.exists()


def test_the_host_sees_fields_lengths_and_random_words_as_the_chip_does(session_of):
    manifest = """
    inputs.text = { max_size = 1500, primary = true }
    inputs.count.size = 1
    outputs.masked = { max_size = 1500, length_of = "text" }
    outputs.noise.max_size = 15
    """
    source = """#include <stdio.h>
    int main(void) {
        Trigger(1);
        for (size_t i = 0; i < proact_in.text_length; i++)
            proact_out.masked[i] = proact_in.text[i] ^ proact_random() >> 13;
        Trigger(0);
        proact_out.noise_length = proact_in.count[0] % 16;
        proact_random_bytes(proact_out.noise, proact_out.noise_length);
        printf("%d", SHOWN);
        return proact_in.count[0] > 200 ? 256 : 0;
    }"""
    found = verify(session_of(on_host(source, manifest), flags="-D SHOWN=1", seed=5), random=30)
    assert (found.passed, found.failed) == (30, 0)
    assert 0 < found.rejected < 30


@pytest.mark.parametrize("line", ["", "uint8_t *PROACT_IN, *PROACT_OUT;", "uint8_t PROACT_IN[4];"])
def test_the_host_has_the_plain_buffers(session_of, line):
    body = "assert(PROACT_IN[0]); PROACT_OUT[1] = PROACT_IN[0]; proact_set_output_length(2);"
    session = session_of(on_host(f"#include <assert.h>\n{line}\nint main(void) {{ {body} }}"))
    results = [session.run(data) for data in (b"a", b"\0")]
    assert [(r.match, r.comparison.expected) for r in results] == [(True, b"\0a"), (True, None)]


def test_assembly_is_checked_against_a_portable_variant(session_of):
    files = {
        "experiment.toml": 'reference = "host:IMPL=c"\nsources = ["main.c", "{IMPL}"]\n'
        'parameters.IMPL.values = ["asm", "c"]',
        "main.c": "int f(int); int main(void) { PROACT_OUT[0] = f(PROACT_IN[0]); }",
        "c/f.c": "int f(int x) { return x + 1; }",
        "asm/f.S": ".globl f\nf: ori a0, a0, 1\nret",
    }
    session = session_of(files)
    assert [session.run(data).match for data in (b"\0", b"\1")] == [True, False]
    for variant, message in ("host", "f.S is RISC-V assembly"), ("host:IMPL=d", "Allowed: asm, c"):
        manifest = files["experiment.toml"].replace("host:IMPL=c", variant)
        with pytest.raises(InputError, match=message):
            session_of(files | {"experiment.toml": manifest}).run()


@pytest.mark.parametrize(
    ("on_the_host", "message"),
    [
        ("*(volatile int *)0 = 1;", "crashed: Segmentation"),
        ('__asm__("addi a0, a0, 1");', "do not build for the host"),
        ("void gone(void); gone();", "do not build for the host"),
    ],
)
def test_a_broken_host_reference_is_an_error_and_no_verdict(session_of, on_the_host, message):
    source = f"int main(void) {{\n#ifndef __riscv\n{on_the_host}\n#endif\nreturn 1; }}"
    with pytest.raises(InputError, match=message):
        session_of(on_host(source)).run()


@pytest.fixture
def maker_of(make_experiment):
    def make(generator, seed=0):
        manifest = "inputs.key.size = 4\ninputs.input = { max_size = 64, multiple_of = 4 }\n"
        files = {"experiment.toml": manifest + 'generator = "g.py"' * bool(generator)}
        setup = open_experiment(make_experiment(files | {"g.py": generator})).configure()
        return InputMaker(setup, setup.interface, seed)

    return make


@pytest.mark.parametrize("generator", ["", "def generator(rng, p): return rng.randbytes(8)"])
def test_an_input_follows_from_seed_and_index_alone(maker_of, generator):
    forwards = list(map(maker_of(generator).random, range(9)))
    assert forwards[::-1] == list(map(maker_of(generator).random, range(8, -1, -1)))
    assert len({row["key"] for row in [*forwards, maker_of(generator, 1).random(0)]}) == 10
    lengths = [len(row["input"]) for row in forwards[:3]]
    assert lengths == ([8, 8, 8] if generator else [4, 0, 64])


def test_a_generator_may_take_the_length(maker_of):
    pair = "def generator(rng, p{}): return dict(key=b'abcd', input=b'abcd' * ({} // 4))"
    assert maker_of(pair.format(", length", "length")).typical(8)["input"] == b"abcdabcd"
    with pytest.raises(InputError, match="parameter called length"):
        maker_of(pair.format("", "4")).typical(8)


@pytest.mark.parametrize(
    ("value", "message"),
    [("None", "not a dict"), ("{'kee': b''}", "no input field"), ("{'key': b''}", "takes 4 bytes")],
)
def test_a_generators_mistake_is_named(maker_of, value, message):
    with pytest.raises(InputError, match=f"generator's input is not valid.*{message}"):
        maker_of(f"def generator(rng, p): return {value}").random(0)


def test_a_generator_may_fail_at_a_length_but_what_it_objects_to_is_not_lost(maker_of):
    generator = """import ibexlab
def generator(rng, parameters, length):
    if length == 0:
        raise {}("a forgery was accepted")
    return bytes(8)"""
    assert maker_of(generator.format("ValueError")).random(1)["input"] == bytes(8)
    with pytest.raises(InputError, match="a forgery was accepted"):
        maker_of(generator.format("ibexlab.InputError")).random(1)


def test_two_experiments_each_get_the_module_in_the_folder_that_they_add(make_experiment):
    model = (
        "import sys; sys.path.append(__file__.replace('m.py', 'lib'))\n"
        "from constants import ANSWER\n"
        "def reference(*_): return ANSWER"
    )
    for answer in b"one", b"two":
        files = {"m.py": model, "lib/constants.py": f"ANSWER = {answer}"}
        folder = make_experiment(files | {"experiment.toml": 'reference = "m.py"'}, answer.decode())
        assert load_python_reference(open_experiment(folder).configure())({}, 0) == answer
