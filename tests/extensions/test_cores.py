"""Choosing a core, and what happens when something is missing from it."""

from pathlib import Path

import pytest
import pythondata_cpu_ibex

import calling
import ibexlab
from ibexlab import BuildError, InputError, Progress, Session, TargetError, ToolError
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import CustomExtension
from ibexlab.gateware.area import areas
from ibexlab.gateware.design import design_for
from ibexlab.gateware.extension_port import PORT_PATCH, patched
from ibexlab.measure.profile import profile
from ibexlab.measure.verify import verify
from serial_boards import emulated_board

IBEX_CORE = Path(pythondata_cpu_ibex.data_location) / "rtl" / "ibex_core.sv"
NOTHING = "int main(void) { return 0; }"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("IBEX + xascon+Zbkb", "ibex+zbkb+xascon"),
        ("ibex+zknh+zknd+zkne+zbkx+zbkc+zbkb+zksh", "ibex+zkn+zksh"),
        ("ibex+code256k+data256k", "ibex+mem256k"),
        ("ibex+mem128k+data256k", "ibex+code128k+data256k"),
    ],
)
def test_each_core_has_one_name(text, name):
    assert Core.parse(text).name == name
    assert Core.parse(name) == Core.parse(text)


@pytest.mark.parametrize("text", ["zkn", "ibex+zkm", "ibex+", "ibex+mem512k"])
def test_unknown_cores(text):
    with pytest.raises(InputError, match="zkn"):
        Core.parse(text)


def test_the_plain_core_is_unmodified_ibex():
    assert IBEX_CORE in design_for(Core(), Progress()).files
    assert IBEX_CORE not in design_for(Core.parse("ibex+zbkb"), Progress()).files


def test_a_patch_that_does_not_fit_fails_loudly(tmp_path):
    other = tmp_path / IBEX_CORE.name
    other.write_text(IBEX_CORE.read_text().replace(".result_ex_i(result_ex)", ".result_ex_i(x)"))
    with pytest.raises(ToolError, match=r"does not fit ibex_core\.sv"):
        patched([other], [PORT_PATCH], Progress())


@pytest.mark.parametrize(
    ("source", "extension"),
    [
        ('int main(void) { __asm__("aes32esi a0, a0, a0, 0"); }', "zkne"),
        ('#include "proact_extensions.h"\n' + NOTHING, "xascon"),
    ],
)
def test_a_missing_instruction_is_named_when_building(session_of, source, extension):
    with pytest.raises(BuildError, match=rf"--core ibex\+{extension}"):
        session_of(source).build()


def test_a_missing_instruction_is_named_when_running(session_of):
    result = session_of("int main(void) { return PROACT_INSN(CUSTOM_0, 6, 16, 1, 2); }").run()
    assert "imixcol4s of the extension xaes" in result.error.message


def test_fastest_picks_what_the_chosen_core_can_run(make_experiment):
    manifest = """
    [parameters.IMPL]
    values = ["c", "one", "two", "fastest"]
    picks.fastest = ["two", "one", "c"]
    [[case]]
    when.IMPL = ["one", "two"]
    extensions = "zbkb"
    [[case]]
    when.IMPL = "two"
    extensions = "xascon"
    """
    experiment = ibexlab.open_experiment(make_experiment({"experiment.toml": manifest}))
    for core, picked in {"ibex+xascon": "c", "ibex+zks": "one", "ibex+zkn+xascon": "two"}.items():
        configuration = experiment.configure({"IMPL": "fastest"}, core=core)
        assert (configuration.parameters["IMPL"], configuration.core.name) == (picked, core)
    assert experiment.configure({"IMPL": "two"}).core.name == "ibex+zbkb+xascon"


def test_a_board_that_lacks_an_extension_is_told_which(session_of):
    files = {"main.c": NOTHING, "experiment.toml": 'extensions = ["zkne", "data128k"]'}
    with (
        emulated_board() as board,
        session_of(files, target=f"serial:{board.port}") as session,
        pytest.raises(TargetError, match="lacks zkne, data128k"),
    ):
        session.run()


@pytest.fixture
def starter(tmp_path):
    return ibexlab.create_experiment(tmp_path / "mine", "extension").path


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("assign sum =", "assign sum ==", r"xmine.sv:16: syntax error"),
        ("ext_xmine", "mine", "must hold the module"),
    ],
)
def test_a_mistake_in_a_users_module_names_their_file(starter, old, new, complaint):
    module = starter / "xmine.sv"
    module.write_text(module.read_text().replace(old, new))
    with pytest.raises(InputError, match=complaint) as caught:
        ibexlab.run(starter)
    assert caught.value.file == module


def test_an_instruction_that_ones_own_module_does_not_match_is_spelt_out(starter):
    header = starter / "xmine.h"
    header.write_text(header.read_text().replace("CUSTOM_2, 0, 0", "CUSTOM_2, 1, 5"))
    remedy = ibexlab.run(starter).error.remedy
    assert "custom-2, with funct3 1 and funct7 5" in remedy and "match_o" in remedy


def test_a_sweep_counts_the_extensions_instructions_and_names_cells_without_any():
    plan = ibexlab.Plan(
        {"IMPL": ["opt2", "zkn"]}, cores=["ibex+zkn"], columns=["extension-instructions"]
    )
    (result,) = ibexlab.sweep("aes", plan, ibexlab.SweepOptions(target="model"))
    # Each of AES-128's ten rounds has an instruction for each byte of the state.
    assert [row.measurement.extension_instructions for row in result.rows] == [0, 10 * 16]
    said = " ".join(str(result).split())
    assert "No extension's instruction ran in cipher of: IMPL=opt2" in said


@pytest.mark.parametrize(("old", "new"), [("ext_wrong", "other"), ("rs2_i", "rs3_i")])
def test_of_two_modules_the_faulty_one_is_named(starter, old, new):
    source = (starter / "xmine.sv").read_text()
    faulty = source.replace("ext_xmine", "ext_wrong").replace(old, new)
    # Its name must not join with ours into a keyword, such as first_match.
    sound = CustomExtension("first", source.replace("ext_xmine", "ext_first"), Path("sound.sv"))
    core = Core(custom=(sound, CustomExtension("wrong", faulty, Path("wrong.sv"))))
    with pytest.raises(InputError) as caught:
        ibexlab.connect("rtl", core=core)
    assert caught.value.file.name == "wrong.sv"


@pytest.mark.slow
def test_an_own_instruction_and_the_largest_memories(starter, make_experiment):
    """On one core, since each takes a build of the simulator."""
    with Session(starter, core="ibex+mem256k") as session:
        assert verify(session, random=20).passed == 20
        assert "xorrot" in profile(session).kinds
        core, target = session.core, session.target

        def run(source):
            return ibexlab.run(make_experiment({"main.c": source}), "07", core=core, target=target)

        deep = """int main(void) {
            volatile uint8_t frame[%d];
            for (unsigned i = 0; i < sizeof frame; i += 64) frame[i] = PROACT_IN[0];
            PROACT_OUT[0] = frame[0];
        }"""
        result = run(deep % 180_000)
        assert (result.output, result.stack_bytes // 1000) == (b"\7", 180)
        assert "Stack overflow in main (main.c:" in run(deep % 200_000).error.cause

        tables = """__attribute__((section(".text.table")))
        const uint8_t code[150000] = {[149999] = 1};
        uint8_t data[100000] = {[99999] = 2};
        int main(void) {
            PROACT_OUT[0] = code[149992 + PROACT_IN[0]] + data[99992 + PROACT_IN[0]]++;
        }"""
        assert [run(tables).output for _ in range(2)] == [b"\3", b"\3"]


@pytest.mark.slow
def test_a_campaign_with_an_own_instruction_resumes_with_the_same_command(starter, tmp_path):
    capture = ["capture", starter, "--core", "ibex+xmine+mem256k", "--out", tmp_path / "traces"]
    assert calling.ibexlab(*capture, "--traces", "2")[0] == 0
    assert calling.ibexlab(*capture, "--traces", "4", "--resume", "--json")[1]["traces"] == 4


@pytest.mark.slow
def test_area_grows_with_an_extension_and_joins_a_sweep(tmp_path):
    plain, extended = areas([Core.parse("ibex+zbkb+xascon")], Progress())
    assert plain.flip_flops == extended.flip_flops > 500
    assert plain.luts < extended.luts
    assert 10_000 < plain.gate_equivalents < extended.gate_equivalents < 100_000

    plan = ibexlab.Plan(cores=[plain.core, extended.core], area=True)
    results = ibexlab.sweep("aes", plan)
    gates = [row.measurement.gate_equivalents for row in results[0].rows]
    assert gates == [plain.gate_equivalents, extended.gate_equivalents]
    results.export(tmp_path / "chart.svg")
    assert "Area (gate equivalents)" in (tmp_path / "chart.svg").read_text()


def test_a_sweep_goes_on_after_a_cell_that_the_board_cannot_run():
    with emulated_board() as board:
        options = ibexlab.SweepOptions(target=f"serial:{board.port}")
        (result,) = ibexlab.sweep("masking", ibexlab.Plan(cores=["ibex+zbkb", "ibex"]), options)
    refused, timed = (row.measurement for row in result.rows)
    assert "lacks zbkb" in refused.error["message"]
    assert (timed.status, timed.provenance["simulator"]) == ("ok", None)
