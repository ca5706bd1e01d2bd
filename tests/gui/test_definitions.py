"""Where names lead, and which are offered. These need no window."""

import re

import pytest

from ibexlab.base import paths
from ibexlab.base.progress import Progress
from ibexlab.experiment.sources import walk
from ibexlab.gui.editor import languages, suggestions
from ibexlab.gui.editor.definitions import definitions
from ibexlab.gui.editor.lookup import Lookup
from ibexlab.gui.editor.project import Project, Spot
from ibexlab.gui.model.state import Recipe, State
from ibexlab.measure.session import Session
from ibexlab.toolchain.extent import find_extent

FILES = {
    "experiment.toml": """\
reference = "model.py:check"
exclude = ["old"]
defines = ["WIDTH=4"]
[parameters.MODE]
values = ["ecb", "cbc"]
[inputs.key]
max_size = 4
[outputs.key]
size = 4
""",
    "model.py": "import os\n\n\ndef check(inputs, parameters):\n    return inputs\n",
    "main.c": """\
#include <string.h>
#include "lib/shared.h"
static int count; /* café */
static int helper(int count) {
    return count + LIMIT;
}
int main(void) {
    state_t s = {GREEN};
    for (int i = 0; i < WIDTH; i++) {
        int count = i;
        s.count = count + MODE_ECB;
    }
    if (count) goto end;
    memset(proact_out.key, proact_in.key_length, PROACT_IN_LENGTH(key));
    Trigger(1);
end:
    return helper(table[0]) + plain() + made() + my_pasted();
}
""",
    "lib/shared.h": """\
#ifdef MODE_CBC
#define LIMIT 1
#else
#define LIMIT 2
#endif
enum { RED, GREEN };
typedef struct {
    int count;
} state_t;
extern const int table[];
int plain(void), made(void), my_pasted(void);
""",
    "other.c": """\
static int helper(void) { return 0; }
const int table[] = {1};
#define NAMED(name) my_##name
int NAMED(pasted)(void) { return helper(); }
""",
    "code.S": """\
#include "lib/macros.inc"
.globl plain
plain:  # made:
1:  li a0, SIZE
    TRIGGER_ON
    bnez a0, 1f
    j 1b
1:  la a0, proact_in_key
function made
    j plain
""",
    "lib/macros.inc": ".equ SIZE, 4\n.macro function name\n.globl \\name\n\\name:\n.endm\n",
    "unit.sv": "localparam logic [3:0] A = 4'h0, B = {A, C};\nlogic C;\nassign x = B + C;\n",
    "old/code.S": "plain:\n",
}


def project_of(session, *, built=False):
    configuration = session.configuration
    folder = configuration.experiment.path
    state = State(
        configuration.experiment,
        tuple(walk(folder)),
        recipe := Recipe(folder),
        configuration,
        program=session.program if built else None,
        built_from=recipe,
    )
    return Project(state, find_extent(configuration, Progress()), {})


def look_up(project, name, marked):
    """The places for the cursor that a | marks in some text of that file."""
    file = project.state.recipe.path / name
    text = file.read_text()
    before = text[: text.index(marked.replace("|", "")) + marked.index("|")]
    at = Spot(file, before.count("\n") + 1, len(before.rpartition("\n")[2]))
    return Lookup(project, at).find()


def test_names_lead_to_their_definitions(make_experiment):
    project = project_of(Session(make_experiment(FILES)), built=True)
    expected = {
        ("main.c", "return |count +"): "main.c:4",
        ("main.c", "= cou|nt +"): "main.c:10",
        ("main.c", "if (count|)"): "main.c:3",
        ("main.c", "s.|count"): "lib/shared.h:8",
        ("main.c", "|LIMIT"): "lib/shared.h:4",
        ("main.c", "|state_t"): "lib/shared.h:9",
        ("main.c", "|GREEN"): "lib/shared.h:6",
        ("main.c", "goto |end"): "main.c:16",
        ("main.c", "|helper(table"): "main.c:4",
        ("main.c", "|table["): "other.c:2",
        ("main.c", "|plain()"): "code.S:3",
        ("main.c", "|made()"): "code.S:9",
        ("main.c", "|my_pasted"): "other.c:4",
        ("main.c", "|WIDTH"): "experiment.toml:3",
        ("main.c", "|MODE_ECB"): "experiment.toml:4",
        ("main.c", "in.|key_length"): "experiment.toml:6",
        ("main.c", "LENGTH(|key"): "experiment.toml:6",
        ("main.c", "out.|key"): "experiment.toml:8",
        ("main.c", "lib/|shared"): "lib/shared.h:1",
        ("main.c", "<|string"): "string.h:1",
        ("main.c", "|Trigger"): r"proact.h:\d+",
        ("main.c", "|proact_in."): r"proact_fields.h:\d+",
        ("main.c", "|memset"): r"memory.c:\d+",
        ("other.c", "return |helper"): "other.c:1",
        ("code.S", "|SIZE"): "lib/macros.inc:1",
        ("code.S", "|function"): "lib/macros.inc:2",
        ("code.S", "|1f"): "code.S:8",
        ("code.S", "|1b"): "code.S:4",
        ("code.S", "j |plain"): "code.S:3",
        ("code.S", "|TRIGGER_ON"): r"proact.inc:\d+",
        ("code.S", "|proact_in_key"): "experiment.toml:6",
        ("experiment.toml", "|model.py"): "model.py:4",
        ("unit.sv", "|B + C"): "unit.sv:1",
        ("unit.sv", "B + |C"): "unit.sv:2",
        ("model.py", "return |inputs"): "model.py:4",
    }
    wrong = {}
    for question, place in expected.items():
        spots = look_up(project, *question)
        found = " ".join(f"{project.name_of(spot.file)}:{spot.line}" for spot in spots)
        if not re.fullmatch(place, found):
            wrong[question] = found
    assert wrong == {}


def test_without_an_answer_from_the_compiler_all_candidates_are_given(make_experiment):
    known = project_of(Session(make_experiment(FILES)))
    spots = look_up(Project(known.state, None, {}), "main.c", "|LIMIT")
    assert [spot.line for spot in spots] == [2, 4]


@pytest.mark.parametrize("implementation", ["opt0", "asm"])
def test_the_functions_of_the_aes_are_found_in_the_files_that_are_linked(implementation):
    session = Session("aes", parameters={"IMPL": implementation})
    project = project_of(session)
    [spot] = look_up(project, "aes.h", "|aes_encrypt_block(")
    assert spot.file in session.program.dependencies and spot.file.name != "aes.h"


@pytest.mark.parametrize(
    ("offered", "suffix", "language"),
    [(suggestions.IN_C, ".h", languages.C), (suggestions.IN_ASSEMBLY, ".inc", languages.ASSEMBLY)],
)
def test_the_run_time_has_every_name_that_is_offered(offered, suffix, language):
    texts = (file.read_text() for file in paths.RUNTIME.glob(f"*{suffix}"))
    defined = {each.name for text in texts for each in definitions(text, language)}
    assert offered.keys() - defined <= {"PROACT_IN_LENGTH"}  # which is generated with the fields
