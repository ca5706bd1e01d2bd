"""Attacks of the user's own, on masked code and by notes."""

import numpy as np
import pytest

from campaigns import answer, column, refusal
from ibexlab import InputError
from ibexlab.traces import Campaign, correlate, signal_to_noise
from ibexlab.traces.analysis import models, points

TABLE = np.array([pow(45, x, 257) & 0xFF for x in range(256)], np.uint8)
WEIGHTS = np.array([x.bit_count() for x in range(256)])
KEY = [0xC0, 0xFF, 0xEE, 0x42]
MANIFEST = """
inputs.key = { size = 4, example = "c0ffee42" }
inputs.data = { size = 4, primary = true, example = "00000000" }
outputs.result.size = 4
attacks.table = { attack = "attack.py:output", parts = 4, truth = "attack.py:truth" }
attacks.aes-first-round = { attack = "attack.py:output", parts = 4 }
attacks.lost = { attack = "gone.py:output", parts = 4 }
"""
ATTACK = """import os
import numpy as np
open(os.environ["RAN"], "w").close()
TABLE = np.array([pow(45, x, 257) & 0xFF for x in range(256)], np.uint8)
def output(rows, part, guess):
    return TABLE[rows["data"][:, part] ^ guess]
def truth(rows, part):
    return rows["key"][:, part]
"""
START = """static uint32_t table[256];
int main(void) {
    for (uint32_t x = 0, power = 1; x < 256; x++, power = power * 45 % 257)
        table[x] = power & 0xff;
"""
TOY = """    Trigger(1);
    for (int i = 0; i < 4; i++) {
        uint32_t value = table[proact_in.data[i] ^ proact_in.key[i]];
        PROACT_NOTE("value", value);
        PROACT_NOTE("wide", value << 8);
        proact_out.result[i] = value;
    }
    Trigger(0);
    return 0;
}
"""
# The table is masked anew in each run. Zeros pass over the wires between the mask and the look-up.
MASKED = r"""    static volatile uint32_t masked[256], mask, zero;
    uint32_t in = proact_random() & 0xff, out = proact_random() & 0xff;
    for (int x = 0; x < 256; x++)
        masked[x ^ in] = table[x] ^ out;
    mask = out;
    PROACT_NOTE("mask", out);
    volatile uint32_t hidden = proact_in.data[0] ^ in;
    volatile uint32_t *entry = &masked[hidden ^ proact_in.key[0]];
    Trigger(1);
    __asm__ volatile("lw t0, 0(%0); nop; nop; lw t0, 0(%1); nop; nop; lw t0, 0(%0); nop; nop;"
                     "lw t0, 0(%2); nop; nop; lw t0, 0(%0)"
                     : : "r"(&zero), "r"(&mask), "r"(entry) : "t0", "memory");
    Trigger(0);
    proact_out.result[0] = *entry ^ mask;
    return 0;
}
"""


def output(rows, part, guess):
    return TABLE[rows["data"][:, part] ^ guess]


def captured(folder, body, traces, *options):
    (folder / "toy").mkdir()
    for name, text in {
        "experiment.toml": MANIFEST,
        "attack.py": ATTACK,
        "main.c": START + body,
    }.items():
        (folder / "toy" / name).write_text(text)
    answer(
        "capture", folder / "toy", "--out", folder / "c", "--traces", traces, "--jobs", 1, *options
    )
    return Campaign(folder / "c")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return captured(tmp_path_factory.mktemp("toy"), TOY, 1500)


@pytest.fixture(scope="module")
def masked(tmp_path_factory):
    return captured(tmp_path_factory.mktemp("masked"), MASKED, 5000, "--noise", 1)


@pytest.fixture
def ran(tmp_path, monkeypatch):
    monkeypatch.setenv("RAN", str(tmp_path / "ran"))
    return tmp_path / "ran"


def pearson(predictions, traces):
    return np.corrcoef(predictions, traces.T)[: len(predictions), len(predictions) :]


def test_a_users_function_recovers_a_toy_ciphers_key(toy, ran):
    attack = "--attack", f"{toy.folder.parent}/toy/attack.py:output", "--parts", 4
    blind = answer("analyze", toy.folder, "cpa", *attack)
    assert (blind["guesses"], blind["match"], blind["ranks"]) == (KEY, None, [])
    assert "finds" not in blind["verdict"]
    assert all(
        part["correlation"] > max(blind["ceiling"], part["runner_up"]) for part in blind["bytes"]
    )
    for truth in "key", "c0ffee42", "0xc0, ff, ee, 42":
        known = answer("analyze", toy.folder, "cpa", *attack, "--truth", truth)
        assert (known["match"], known["ranks"][-1]["log2_bounds"]) == (True, [0, 0])
    assert known["ranks"][0]["log2_bounds"][0] > 15
    assert not answer("analyze", toy.folder, "cpa", *attack, "--truth", "c0ffee43")["match"]


def test_a_manifests_attack_runs_only_when_it_is_named(toy, ran):
    for arguments in ["cpa"], ["snr"], ["cpa", "--by", "note:value[0]"]:
        answer("analyze", toy.folder, *arguments)
    assert "needs 16 bytes" in refusal("analyze", toy.folder, "cpa", "--attack", "aes-first-round")
    assert not ran.exists()
    for name in "table", f"{toy.folder.parent}/toy:table":
        assert answer("analyze", toy.folder, "cpa", "--attack", name)["match"]
    assert ran.exists()


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("return 1 // 0", 4, "ZeroDivisionError"),
        ("raise SystemExit", 4, "SystemExit"),
        ("return rows['plain']", 4, "KeyError: 'plain'"),
        ("rows['data'][0] = 1", 4, "read-only"),
        ("return rows['data']", 2, "the shape (1500, 4) for 1,500 rows"),
        ("return byte.tolist()", 2, "of the type list"),
        ("pass", 2, "returned None"),
        ("return byte / 2", 2, "float64"),
        ("return byte.astype(int) - guess", 2, "guess 1, f returned the value -1"),
        ("return byte.astype(np.uint64) << np.uint64(30)", 2, "returned the value"),
        ("return (", 4, "SyntaxError"),
    ],
)
def test_a_faulty_attack_is_an_error_at_its_line(toy, tmp_path, body, line, message):
    file = tmp_path / "bad.PY"
    head = "import numpy as np\ndef f(rows, part, guess):\n    byte = rows['data'][:, part]\n"
    file.write_text(f"{head}    {body}\n")
    with pytest.raises(InputError) as raised:
        correlate(toy, attack=f"{file}:f", parts=4)
    assert message in raised.value.cause
    assert (raised.value.file, raised.value.line) == (file, line)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attack": output}, "number of parts"),
        ({"parts": 4}, "those of an attack"),
        ({"attack": "tabel"}, "table"),
        ({"attack": "lost"}, "attacks.lost: There is no Python file"),
        ({"attack": "x.py", "parts": 1}, "names no function"),
        ({"attack": output, "parts": 4, "truth": "c0ff1"}, "not 4 values"),
        ({"attack": output, "parts": 4, "guesses": 16, "truth": "key"}, "from 0 to 0xf"),
        ({"attack": output, "parts": 4, "truth": "data"}, "differs from row to row"),
        ({"attack": output, "parts": 4, "truth": lambda r, p: r["data"][:, p]}, "row to row"),
        ({"attack": output, "parts": 4, "by": "data"}, "chooses its fields"),
        ({"attack": output, "parts": 4, "leakage": "bit:9"}, "does not vary"),
        ({"attack": output, "parts": 1024, "guesses": 65536}, "the limit is"),
        ({"leakage": "bit:32"}, "no leakage model"),
        ({"partners": (0, 5)}, "--order 2"),
        ({"by": "note:value"}, "more than once"),
        ({"by": "note:value[4]"}, "4 times"),
        ({"by": "note:valeu"}, "value"),
        ({"by": "note:value[3:1]"}, "names no value"),
        ({"by": "note:value[0]", "attack": "table"}, "nothing to guess"),
    ],
)
def test_what_cannot_be_done_is_refused(toy, options, message):
    with pytest.raises(InputError, match=message):
        correlate(toy, **options)


def two_bytes(rows, part, guess):
    return output(rows, part, guess) ^ rows["data"][:, 3] >> (guess & 1)


def changes_late(rows, part, guess):
    """Up to row 1,024, which is all that is studied here, it is like `output`."""
    return output(rows, part, guess) ^ (rows.numbers > 1300) * guess


def weight(rows, part, guess):
    return WEIGHTS[output(rows, part, guess)]


@pytest.mark.parametrize(
    ("attack", "leakage", "model", "is_sorted"),
    [
        (output, "weight", WEIGHTS, True),
        (output, "bit:3", np.arange(256) >> 3 & 1, True),
        (weight, "value", np.arange(256), True),
        (two_bytes, "value", np.arange(256), False),
        (changes_late, "weight", WEIGHTS, False),
    ],
)
def test_the_scores_are_pearsons(toy, monkeypatch, attack, leakage, model, is_sorted):
    monkeypatch.setattr(points, "_MOST_SUMS", 2 * 256 * 20)  # several passes
    if attack is changes_late:
        monkeypatch.setattr(models, "_ROWS_STUDIED", 1024)
    if is_sorted:
        monkeypatch.delattr(models, "_SumsOfProducts")
    found = correlate(toy, attack=attack, parts=2, leakage=leakage)
    rows = type("Rows", (dict,), {"numbers": np.arange(toy.rows)})(data=column(toy, "inputs/data"))
    predicted = np.array([model[attack(rows, 1, guess)] for guess in range(256)])
    traces = column(toy, "traces")
    expected = np.abs(pearson(predicted, traces))
    np.testing.assert_allclose(found.scores[-1, 1], expected.max(axis=1), 1e-9)
    early = np.abs(pearson(predicted[:, :100], traces[:100])).max(axis=1)
    np.testing.assert_allclose(found.scores[found.checkpoints.index(100), 1], early, 1e-9)
    best, others, _ = found.correlation_figure(1).series
    np.testing.assert_allclose(best.y, expected[found.guesses[1]], atol=1e-6)
    np.testing.assert_allclose(others.y, np.delete(expected, found.guesses[1], 0).max(0), atol=1e-6)


def test_row_by_row_agrees_with_scalib():
    attacks, rng = pytest.importorskip("scalib.attacks"), np.random.default_rng(1)
    labels = rng.permutation(1024).astype(np.uint8)  # it takes all values to be equally frequent
    traces = rng.integers(-99, 99, (1024, 5), np.int16)
    peer = attacks.Cpa(256, attacks.Cpa.Xor, use_64bit=True)
    peer.fit_u(traces, labels.astype(np.uint16)[:, None])
    expected = peer.get_correlation(np.tile(WEIGHTS[TABLE][None, :, None], (1, 1, 5)).astype(float))
    model = models.RowByRow(lambda rows: lambda _, g: WEIGHTS[TABLE[labels[rows] ^ g]], (1, 256))
    sums = model.sums(5)
    for rows in np.split(np.arange(1024), [1, 600]):
        sums.add(traces[rows].astype(np.float32), rows)
    np.testing.assert_allclose(sums.correlations(0), expected[0] * np.sqrt(1023 / 1024), atol=1e-9)


def test_guesses_that_cannot_be_told_apart_are_said_and_not_found(toy):
    def linear(rows, part, guess):
        return rows["data"][:, part] ^ guess

    found = correlate(toy, attack=linear, parts=4)
    assert all(tied == [tied[0], 255 - tied[0]] for tied in found.best)
    assert "In 4 parts the best guesses cannot be told apart" in found.warnings[0]
    told = correlate(toy, attack=linear, parts=4, truth=found.guesses)
    assert (told.match, told.rank_bounds[-1]) == (False, (16, 16))
    assert len(correlate(toy, attack=linear, parts=1, leakage="bit:0").best[0]) == 256


def test_a_lucky_guess_is_not_simply_found(toy):
    def unrelated(rows, part, guess):
        return rows.numbers >> guess & 1

    lucky = correlate(toy, attack=unrelated, parts=1, guesses=2).guesses
    found = correlate(toy, attack=unrelated, parts=1, guesses=2, truth=lucky)
    assert "finds 1 of 1 part, but with no score above noise" in found.verdict.headline
    assert "noise" not in correlate(toy, attack=output, parts=1, truth="key").verdict.headline


def test_an_attack_that_reads_the_key_is_warned_of_but_a_truth_may(toy):
    def peeking(rows, part, guess):
        return output(rows, part, guess) * (rows["key"][:, part] == guess)

    def warned(attack):
        found = correlate(toy, attack=attack, parts=1, truth=lambda rows, n: rows["key"][:, n])
        return found.match, any("reads the field key" in each for each in found.warnings)

    assert (warned(peeking), warned(output)) == ((True, True), (True, False))


@pytest.mark.slow
def test_a_masked_sbox_resists_first_order_and_falls_at_second(masked):
    options = {"attack": output, "parts": 1, "truth": "key"}
    first = correlate(masked, **options)
    assert not first.match
    assert first.scores[-1].max() < first.ceiling
    second = correlate(masked, **options, order=2)
    assert second.match
    assert second.leads[0] > 3
    part = second.to_json()["bytes"][0]
    x, y = part["sample"], part["with"]["sample"]
    traces = column(masked, "traces").astype(float)
    centred = traces - traces.mean(axis=0)
    predicted = WEIGHTS[TABLE[column(masked, "inputs/data")[:, 0] ^ KEY[0]]]
    expected = np.corrcoef(predicted, centred[:, x] * centred[:, y])[0, 1]
    assert part["correlation"] == pytest.approx(abs(expected), 1e-5)
    narrow = correlate(masked, **options, order=2, samples=(y, y + 1), partners=(0, y))
    assert (len(narrow.found.points), narrow.scores[-1].max()) == (
        y,
        pytest.approx(abs(expected), 1e-5),
    )
    assert correlate(masked, by="note:mask").to_json()["peaks"][0]["correlation"] > 0.8


def test_a_note_labels_each_row_with_its_own_value(toy):
    values, traces = column(toy, "outputs/result"), column(toy, "traces")
    by_note = signal_to_noise(toy, by="note:value[1:3]")
    np.testing.assert_array_equal(by_note.snr, signal_to_noise(toy, by="result[1:3]").snr)
    wide = signal_to_noise(toy, by="note:wide[1]")
    np.testing.assert_array_equal(wide.snr[1], by_note.snr[0])
    assert "wide[1] byte 0 do not vary" in wide.warnings[0]
    found = answer("analyze", toy.folder, "cpa", "--by", "note:value[0:4]")
    expected = pearson(WEIGHTS[values].T, traces)
    assert [peak["sample"] for peak in found["peaks"]] == np.abs(expected).argmax(axis=1).tolist()
    assert found["max_correlation"] == pytest.approx(np.abs(expected).max())
    assert all(peak["file"].endswith("main.c") for peak in found["peaks"])


@pytest.mark.slow
def test_a_scopes_traces_get_their_notes_too(tmp_path):
    options = "--scope", "demo", "--scope-option", "jitter=0", "--plan", "fixed-vs-random"
    campaign = captured(tmp_path, TOY, 400, *options)
    by_note = signal_to_noise(campaign, by="note:value[0:4]", leakage="weight")
    assert by_note.snr.max() > by_note.ceiling
    np.testing.assert_array_equal(
        by_note.snr, signal_to_noise(campaign, by="result", leakage="weight").snr
    )


def test_imported_traces_are_attacked_but_have_no_notes(toy, tmp_path):
    np.savez(tmp_path / "t.npz", traces=column(toy, "traces"), data=column(toy, "inputs/data"))
    answer("import", tmp_path / "t.npz", "--out", tmp_path / "c")
    imported = Campaign(tmp_path / "c")
    found = correlate(imported, attack=output, parts=4, truth=KEY, drop_outliers=9)
    assert found.to_json()["match"]
    assert all(found.figures()[title].x.logarithmic for title in ("Key rank", "Whole rank"))
    found.save_chart(tmp_path / "all.svg")
    assert "no program" in refusal("analyze", imported.folder, "snr", "--by", "note:value[0]")
    assert "no attack called" in refusal("analyze", imported.folder, "cpa", "--attack", "table")
