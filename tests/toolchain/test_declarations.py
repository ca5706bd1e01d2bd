"""However a program declares PROACT_IN and PROACT_OUT, they are the chip's buffers."""

import pytest

from ibexlab import BuildError

INPUT = bytes(range(1, 17))
COPY = "for (int i = 0; i < 16; i++) PROACT_OUT[i] = PROACT_IN[i];"

# What stands before the function, what stands inside it, and the size of PROACT_IN.
STYLES = [
    ("", "", 1024),
    ("", "uint8_t *PROACT_IN; uint8_t* PROACT_OUT;", 4),
    ("", "uint8_t PROACT_IN[16], spare = 1, *PROACT_OUT; (void)spare;", 16),
    ("", "static uint8_t PROACT_IN[16]; static uint8_t *PROACT_OUT;", 16),
    ("", "extern uint8_t *PROACT_IN; extern uint8_t PROACT_OUT[];", 4),
    ("", "const uint8_t *const PROACT_IN; volatile uint8_t *restrict PROACT_OUT;", 4),
    ("", "uint8_t *PROACT_IN = NULL, *PROACT_OUT = 0;", 4),
    ("", "uint8_t *PROACT_IN = (uint8_t *)NULL, *PROACT_OUT = (unsigned char *)0;", 4),
    ("", "uint8_t PROACT_IN[16] = {0}, PROACT_OUT[16] = {0x00, 0};", 16),
    ("", "uint8_t *PROACT_IN = (uint8_t *)0x800F400, *PROACT_OUT = (void *)0x800F800;", 4),
    ("", "register uint8_t *PROACT_IN, *PROACT_OUT;", 4),
    ("", "const int n = 16; uint8_t PROACT_IN[n], PROACT_OUT[n];", 16),
    ("", "uint8_t PROACT_IN[16] __attribute__((aligned(4))), PROACT_OUT[16];", 16),
    ("", "__attribute__((aligned(4))) uint8_t PROACT_IN[16]; _Alignas(4) char PROACT_OUT[16];", 16),
    ("", "unsigned char\nPROACT_IN\n[2 * 8]\n; /* uint8_t PROACT_OUT[2]; */", 16),
    ("", "uint8_t *__attribute__((unused)) PROACT_IN, *PROACT_OUT __attribute__((unused));", 4),
    ("uint8_t *PROACT_IN; uint8_t *PROACT_OUT;", "", 4),
    ("uint8_t PROACT_IN[32]; uint8_t PROACT_OUT[16];", "", 32),
    ("static const uint8_t PROACT_IN[16]; static uint8_t *PROACT_OUT = NULL;", "", 16),
    ("extern uint8_t PROACT_IN[16]; uint8_t PROACT_IN[16];", "", 16),
    ("uint8_t PROACT_IN[32];", "uint8_t PROACT_IN[16]; { uint8_t PROACT_IN[1]; }", 16),
    ("typedef uint8_t block[16];", "block PROACT_IN, PROACT_OUT;", 16),
    ("typedef uint8_t *bytes;", "bytes PROACT_IN; bytes PROACT_OUT = NULL;", 4),
    ("typedef uint8_t *bytes; typedef bytes view; view PROACT_IN, PROACT_OUT;", "", 4),
    ("#define BUFFER(name) uint8_t PROACT_##name[16]", "BUFFER(IN); BUFFER(OUT);", 16),
    ("struct s { int PROACT_IN; };", "struct s v = {.PROACT_IN = 1}; (void)v.PROACT_IN;", 1024),
    ("void f(uint8_t *PROACT_IN);", 'const char *s = "char *PROACT_IN;"; (void)s;', 1024),
    ("#include <stdio.h>\n#include <stdlib.h>\n#include <math.h>", "uint8_t *PROACT_IN;", 4),
]


def test_the_two_listings_of_the_thesis_run_unchanged(session_of):
    pointers = f"int main() {{\nuint8_t* PROACT_IN;\nuint8_t* PROACT_OUT;\n{COPY}\nreturn 0;\n}}"
    arrays = (
        "int main() {\nuint8_t PROACT_IN[16];\nuint8_t PROACT_OUT[16];\n"
        f"Trigger(1);\n{COPY}\nTrigger(0);\nreturn 0;\n}}"
    )
    for source, cycles in (pointers, None), (arrays, range(16, 200)):
        session = session_of(source)
        result = session.run(INPUT)
        assert (result.status, result.output, session.program.diagnostics) == ("ok", INPUT, ())
        assert result.cycles in cycles if cycles else result.cycles is None
        folder = session.configuration.experiment.path
        assert {file.name: file.read_text() for file in folder.iterdir()} == {"main.c": source}


def test_every_style_of_declaration_copies_and_keeps_its_size(session_of):
    files = {
        f"style{n}.c": f"{outside}\nint style{n}(void) {{ {inside} {COPY}"
        "return sizeof(PROACT_IN); }"
        for n, (outside, inside, _) in enumerate(STYLES)
    }
    cases = "".join(
        f"case {n}: {{ int style{n}(void); return style{n}(); }}\n" for n in range(len(STYLES))
    )
    files["main.c"] = f"int main(void) {{ switch (PROACT_IN[0]) {{ {cases} }} return -1; }}"
    inputs = [bytes([n]) + INPUT[1:] for n in range(len(STYLES))]
    results = session_of(files).run_batch(inputs)
    wrong = [
        (style, result.status, result.exit_code)
        for style, given, result in zip(STYLES, inputs, results, strict=True)
        if (result.output, result.exit_code) != (given, style[2])
    ]
    assert wrong == []


@pytest.mark.parametrize(
    "header", ["uint8_t *PROACT_IN, *PROACT_OUT;", "uint8_t PROACT_IN[16], PROACT_OUT[16];"]
)
def test_a_header_can_declare_them_for_several_files(session_of, header):
    files = {
        "io.h": header,
        "main.c": '#include "io.h"\nvoid copy(void);\nint main(void) { copy(); PROACT_OUT[0]++; }',
        "sub/main.c": f'#include "io.h"\nvoid copy(void) {{ {COPY} }}',
    }
    assert session_of(files).run(INPUT).output == b"\x02" + INPUT[1:]


@pytest.mark.parametrize(("value", "output"), [("", "02"), ("= own", "08")])
def test_a_pointer_at_file_scope_is_one_variable_in_all_files(session_of, value, output):
    files = {
        "main.c": f"uint8_t own[] = {{7, 8}}, *PROACT_IN {value}; void get(void);\n"
        "int main(void) { PROACT_IN++; get(); }",
        "get.c": "extern uint8_t *PROACT_IN; void get(void) { PROACT_OUT[0] = *PROACT_IN; }",
    }
    assert session_of(files).run("0102").output.hex() == output + "00"


def test_parameters_locals_and_wider_types_keep_their_meaning(session_of):
    source = """
    static int second(const uint8_t *PROACT_IN) { return PROACT_IN[1]; }
    static int first(void) { uint8_t *PROACT_IN; return *PROACT_IN++; }
    int main(void) {
        uint32_t PROACT_IN[2];
        uint8_t PROACT_OUT[2][4];
        PROACT_OUT[0][0] = second((const uint8_t[]){8, 9});
        PROACT_OUT[0][1] = first() + first();
        PROACT_OUT[1][0] = PROACT_IN[1] >> 24;
        return 0;
    }"""
    assert session_of(source, flags="-O0").run(INPUT[:8]).output.hex() == "0902000008000000"


@pytest.mark.parametrize(
    "declaration",
    [
        "__typeof__(uint8_t *) PROACT_IN;",
        "byte (*PROACT_IN);",
        "byte (PROACT_IN)[16];",
        "uint8_t PROACT_IN<:16:>;",
        "uint8_t *PROACT_IN; { byte (*PROACT_IN); PROACT_OUT[0] = PROACT_IN[0]; return 0; }",
        'register uint8_t *PROACT_IN __asm__("s1");',
    ],
)
def test_an_exotic_declaration_works_or_is_refused_at_its_line(session_of, declaration):
    source = f"typedef uint8_t byte;\nint main(void) {{\n{declaration}\n{COPY}\nreturn 0; }}"
    try:
        result = session_of(source).run("05")
    except BuildError as error:
        assert (error.file.name, error.line) == ("main.c", 3)
    else:
        assert (result.status, result.output) == ("ok", b"\x05")


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("uint8_t PROACT_IN[1025];", "at most 1024 bytes"),
        ("typedef uint32_t big[257]; big PROACT_IN;", "at most 1024 bytes"),
        ("uint8_t PROACT_IN[2] = {0, 1};", "remove its initial value"),
    ],
)
def test_a_declaration_that_cannot_be_the_buffer_is_refused(session_of, declaration, message):
    with pytest.raises(BuildError, match=message) as caught:
        session_of(f"int main(void) {{\n{declaration}\nreturn PROACT_IN[0]; }}").build()
    assert caught.value.line == 2


def test_errors_and_faults_keep_their_lines(session_of):
    start = "int main(void) {\nuint8_t *PROACT_IN =\nNULL;\nuint8_t PROACT_OUT[16];\n"
    with pytest.raises(BuildError, match="oops") as caught:
        session_of(start + "PROACT_OUT[0] = oops;\n}").build()
    assert (caught.value.file.name, caught.value.line) == ("main.c", 5)
    error = session_of(start + "\nPROACT_IN[1 << 20] = 1;\nreturn __LINE__; }").run().error
    assert (error.file.name, error.line) == ("main.c", 6)
