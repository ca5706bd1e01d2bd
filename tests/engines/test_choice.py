"""Which engine runs what, that each result says so, and that the RTL has the last word."""

import pytest

from calling import ibexlab
from engines.broken import break_the_model
from ibexlab import InputError, Progress, Session, connect, create_experiment
from ibexlab.measure.provenance import Provenance

RESULT = "assign result_o = {sum[24:0], sum[31:25]};"
STATEFUL = {
    "a latch": "always_latch if (match_o) result_o = sum;",
    "a latch by mistake": "always_comb if (match_o) result_o = sum;",
    "a flip-flop": "always @(posedge match_o) result_o <= sum;",
    "a loop": "assign result_o = match_o ? sum : result_o;",
    "a table": "int t[4]; always_comb t[rs1_i[1:0]] = sum; assign result_o = t[rs2_i[1:0]];",
    "one bit at a time": "always_comb result_o[rs1_i[4:0]] = sum[7];",
    "chance": "assign result_o = sum ^ $urandom;",
}


def with_logic(tmp_path, logic):
    folder = create_experiment(tmp_path / "mine", "extension").path
    (module,) = folder.glob("*.sv")
    assert RESULT in module.read_text()
    module.write_text(module.read_text().replace(RESULT, logic))
    return folder


@pytest.mark.parametrize(
    ("target", "engine", "words"),
    [
        ("sim", "model", "by the model"),
        ("model", "model", "by the model"),
        ("rtl", "rtl", "by the RTL"),
    ],
)
def test_a_result_names_its_engine(target, engine, words):
    status, report, _ = ibexlab("run", "aes", "--target", target, "--json")
    assert (status, report["match"], report["provenance"]["engine"]) == (0, True, engine)
    assert words in ibexlab("run", "aes", "--target", target)[1]


def test_a_result_of_the_first_release_was_the_rtls():
    with Session("aes") as session:
        stored = session.run().provenance.to_json()
    del stored["engine"]
    assert Provenance.from_json(stored).engine == "rtl"
    assert Provenance.from_json(stored | {"simulator": None}).engine is None


def test_waves_need_the_rtl(tmp_path):
    waves = tmp_path / "run.vcd"
    status, _, err = ibexlab("run", "aes", "--target", "model", "--waves", waves)
    assert (status, waves.exists()) == (2, False)
    assert "only the RTL has the signals for a waveform" in err
    assert ibexlab("run", "aes", "--waves", waves, "--json")[1]["provenance"]["engine"] == "rtl"
    assert waves.stat().st_size


def test_a_users_module_runs_on_the_model_whatever_its_comments_say(tmp_path):
    logic = f"// not always_ff @(posedge x), /* nor $random\n/* initial */ {RESULT}"
    with Session(with_logic(tmp_path, logic)) as session:
        result = session.run()
    assert (result.match, result.provenance.engine) == (True, "model")


@pytest.mark.parametrize("name", STATEFUL)
def test_the_model_refuses_a_module_that_may_hold_state(name, tmp_path):
    with pytest.raises(InputError, match="may hold state"):
        Session(with_logic(tmp_path, STATEFUL[name]), target="model").run()


@pytest.mark.slow
def test_sim_takes_such_a_module_to_the_rtl(tmp_path):
    notes = []
    folder = with_logic(tmp_path, "always_latch if (match_o) result_o = {sum[24:0], sum[31:25]};")
    with Session(folder, progress=Progress(on_note=notes.append)) as session:
        result = session.run()
    assert (result.match, result.provenance.engine) == (True, "rtl")
    assert any("This runs on the RTL" in note and "always_latch" in note for note in notes)


@pytest.fixture
def model_a_cycle_short(tmp_path, monkeypatch):
    break_the_model("no wait for a second word", tmp_path, monkeypatch)


@pytest.mark.parametrize(("target", "engine"), [("sim", "rtl"), ("rtl", "rtl"), ("model", "model")])
def test_a_sweeps_numbers_are_the_rtls_unless_the_model_is_forced(target, engine):
    status, report, _ = ibexlab("sweep", "sha256", "--target", target, "--json")
    (row,) = report["rows"]
    assert (status, row["status"], row["provenance"]["engine"]) == (0, "ok", engine)


def test_a_sweep_fails_where_the_two_disagree(model_a_cycle_short):
    status, report, _ = ibexlab("sweep", "sha256", "--json")
    (row,) = report["rows"]
    assert (status != 0, row["status"], row["cycles"]) == (True, "error", None)
    assert "The model and the RTL disagree" in row["error"]["message"]


def test_parity_and_selfcheck_compare_the_model_with_the_rtl(model_a_cycle_short):
    status, report, _ = ibexlab("verify", "sha256", "--random", "3", "--parity", "--json")
    assert (status, report["failed"]) == (1, 3)
    status, report, _ = ibexlab("selfcheck", "--json")
    assert "parity" in [check["name"] for check in report["checks"] if not check["ok"]]


def test_an_interrupted_run_leaves_the_model_ready(session_of):
    def interrupt(_step):
        raise KeyboardInterrupt

    endless = "int main(void) { while (PROACT_IN[0]); }"
    progress = Progress(on_step=lambda step: step.done > 1e6 and interrupt(step))
    with connect("model") as target:
        session = session_of(endless, target=target, max_cycles=1 << 40, progress=progress)
        with pytest.raises(KeyboardInterrupt):
            session.run(b"\x01")
        assert session.run(b"\x00").status == "ok"
