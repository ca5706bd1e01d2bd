"""Importing files that the formats' own libraries wrote, our exports, and files that are wrong."""

import hashlib
import json
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import estraces
import h5py
import numpy as np
import pytest
import trsfile
from trsfile import Header, SampleCoding, Trace
from trsfile.parametermap import TraceParameterMap
from trsfile.traceparameter import ByteArrayParameter, ShortArrayParameter, StringParameter

from campaigns import UNEQUAL, answer, assert_same_rows, column, record, refusal
from ibexlab import CancelledError, InputError, Progress
from ibexlab.traces import Campaign, analyze, export_traces, import_traces, t_test
from ibexlab.traces.analysis import ANALYSES
from scopes.environment import import_chipwhisperer

RNG = np.random.default_rng(5)
TRACES = RNG.integers(-100, 100, (60, 24), np.int8)
PLAIN, KEY = RNG.integers(0, 256, (2, 60, 16), np.uint8)
GROUP = np.arange(60) % 2


def imported(file, **options):
    """What the campaign holds, once it is checked."""
    campaign = import_traces(file, file.with_name("in"), **options).campaign
    campaign.verify()
    names = ["traces", *campaign.attributes.field_arrays]
    return {name: column(campaign, name).tolist() for name in names}


def expected(**fields):
    return {"traces": TRACES.tolist(), **{f"inputs/{n}": v.tolist() for n, v in fields.items()}}


def write_npz(file):
    np.savez_compressed(file, traces=TRACES, plaintext=PLAIN, key=KEY, group=GROUP)
    return file


def write_hdf5(file):
    with h5py.File(file, "w") as opened:
        opened.create_dataset("traces", data=TRACES.astype(">f8"), compression="gzip")
        opened.update({"plaintext": PLAIN, "more/key": KEY})
    return file


def write_ets(file):
    writer = estraces.ETSWriter(str(file))
    writer.add_trace_header_set(estraces.read_ths_from_ram(TRACES, plaintext=PLAIN, key=KEY))
    writer.close()
    return file


def write_trs(file):
    with trsfile.open(str(file), "w", engine="TrsEngine") as opened:
        for samples, plain, key, group in zip(TRACES, PLAIN, KEY, GROUP.tolist(), strict=True):
            parameters = TraceParameterMap()
            parameters["note"] = StringParameter("abc")
            parameters["plaintext"] = ByteArrayParameter(plain.tobytes())
            parameters["TVLA:SET_INDEX"] = ShortArrayParameter([group])
            parameters["KEY"] = ByteArrayParameter(key.tobytes())
            opened.append(Trace(SampleCoding.BYTE, samples, parameters, title="a title"))
    return file


WRITERS = {"é.npz": write_npz, "é.h5": write_hdf5, "t.ets": write_ets, "é.TRS": write_trs}


@pytest.mark.parametrize("name", WRITERS)
def test_traces_and_byte_arrays_are_found_unasked(tmp_path, name):
    assert imported(WRITERS[name](tmp_path / name)) == expected(plaintext=PLAIN, key=KEY)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_cut_short_or_of_another_kind_leaves_nothing(tmp_path, name):
    whole = (file := WRITERS[name](tmp_path / name)).read_bytes()
    for content in b"", b"<html>", whole[:9], whole[: len(whole) // 2], whole[:-1]:
        file.write_bytes(content)
        assert "Cannot read" in refusal("import", file, "--out", tmp_path / "new/in")
        assert list(tmp_path.iterdir()) == [file]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["é.npz", "é.TRS"])
def test_a_changed_header_gives_a_campaign_or_a_refusal(tmp_path, name):
    whole, rng = (file := WRITERS[name](tmp_path / name)).read_bytes(), np.random.default_rng(1)
    refused = 0
    for number in range(20):
        changed = bytearray(whole)
        changed[rng.integers(150)] = rng.integers(256)
        file.write_bytes(changed)
        try:
            import_traces(file, folder := tmp_path / str(number)).campaign.verify()
        except InputError:
            refused += 1
            assert not folder.exists()
    assert refused


@pytest.mark.filterwarnings("ignore:Creating a trace parameter")
def test_the_first_version_of_trs_is_cut_into_fields(tmp_path):
    file, headers = tmp_path / "old.trs", {Header.TRS_VERSION: 1}
    with trsfile.open(str(file), "w", engine="TrsEngine", headers=headers) as opened:
        for samples, data in zip(TRACES, np.hstack([PLAIN, KEY]), strict=True):
            opened.append(Trace(SampleCoding.SHORT, samples, raw_data=data.tobytes()))
    fields = {"plaintext": "LEGACY_DATA[:16]", "key": "LEGACY_DATA[16:32]"}
    assert imported(file, fields=fields) == expected(plaintext=PLAIN, key=KEY)
    # The library adds definitions even so. This header has only the counts, the coding and the end.
    header = bytes.fromhex("41043c000000 420418000000 430101 44021000 5f00")
    (bare := tmp_path / "bare/t.trs").parent.mkdir()
    bare.write_bytes(header + np.hstack([PLAIN, TRACES.view(np.uint8)]).tobytes())
    assert imported(bare) == expected(data=PLAIN)


def test_ascad_asks_for_its_group_and_takes_the_fields_of_that_one(tmp_path):
    kind = np.dtype([("plaintext", "u1", (16,)), ("key", "u1", (16,)), ("desync", "u4", (1,))])
    with h5py.File(file := tmp_path / "ASCAD.h5", "w") as opened:
        for group, order in ("Attack_traces", 1), ("Profiling_traces", -1):
            records = np.array(list(zip(PLAIN, KEY, GROUP[:, None], strict=True)), kind)
            arrays = {"traces": TRACES, "metadata": records, "labels": PLAIN[:, 2]}
            opened.update({f"{group}/{name}": each[::order] for name, each in arrays.items()})
    with pytest.raises(InputError) as refused:
        imported(file)
    assert "--traces-from" in refused.value.remedy
    assert "Profiling_traces/traces (60 x 24 int8)" in refused.value.remedy
    found = imported(file, traces_from="Attack_traces", fields={"y": "Attack_traces/labels"})
    assert found == expected(plaintext=PLAIN, key=KEY, y=PLAIN[:, 2:3])


def test_a_chipwhisperer_project_of_several_segments(tmp_path):
    import_chipwhisperer()
    import chipwhisperer

    project = chipwhisperer.create_project(str(file := tmp_path / "lab/aes.cwp"))
    project.traces.seg_len, project.traces.seg_ind_max = 25, 24
    for samples, plain, key in zip(TRACES, PLAIN, KEY, strict=True):
        project.traces.append(chipwhisperer.Trace(samples.astype(float), plain, plain ^ 1, key))
    project.save()
    assert len(list(tmp_path.rglob("*traces.npy"))) == 3
    outputs = {"outputs/textout": (PLAIN ^ 1).tolist()}
    assert imported(file) == expected(textin=PLAIN, key=KEY) | outputs
    assert len(Campaign(file.with_name("in")).details["imported"]["parts"]) == 15

    moved = next(tmp_path.rglob("*traces.npy"))
    moved.symlink_to(moved.rename(tmp_path / "elsewhere.npy"))
    assert "leads out of its folder" in refusal("import", file, "--out", tmp_path / "out")
    file.write_text(file.read_text().replace("aes_data", "../aes_data"))
    assert "leads out of its folder" in refusal("import", file, "--out", tmp_path / "out")


def test_objects_are_not_unpickled_and_other_files_not_opened(tmp_path, monkeypatch):
    np.savez(tmp_path / "t.npz", traces=TRACES, notes=np.array([{}] * 60))
    for name in "load", "loads":
        monkeypatch.setattr(pickle, name, None)
    report = answer("import", tmp_path / "t.npz", "--out", tmp_path / "a")
    assert "never unpickled" in report["not_imported"]["notes"]

    other = write_hdf5(tmp_path / "other.h5")
    (tmp_path / "raw").write_bytes(KEY.tobytes())
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file.update(traces=TRACES, far=h5py.ExternalLink(other, "/"))
        file.update(soft=h5py.SoftLink("/far/plaintext"), circle=file["/"])
        file.create_dataset("raw", KEY.shape, "u1", external=[(tmp_path / "raw", 0, KEY.size)])
        layout = h5py.VirtualLayout(KEY.shape, "u1")
        layout[:] = h5py.VirtualSource(other, "plaintext", KEY.shape)
        file.create_virtual_dataset("virtual", layout)
    report = answer("import", tmp_path / "t.h5", "--out", tmp_path / "b")
    assert (report["inputs"], set(report["not_imported"])) == (
        [],
        {"far", "soft", "raw", "virtual"},
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--field", "x=nothing"], "is not an array"),
        (["--field", "x=short"], "not 60 rows of whole numbers"),
        (["--field", "x=wide"], "Row 1 of wide"),
        (["--field", "../x=key"], "cannot be called"),
        (["--field", "x=key[8:17]"], "has 16 columns"),
        (["--fixed", "key"], "cannot give the classes"),
        (["--traces-from", "holed"], "Row 7 of holed"),
        (["--traces-from", "empty"], "is empty"),
        (["--traces-from", "wide"], "no 2-D array of numbers called"),
    ],
)
def test_what_cannot_be_mapped_is_refused(tmp_path, options, cause):
    holed = np.where(np.arange(60)[:, None] == 7, np.nan, TRACES)
    others = {"short": KEY[1:], "wide": 300 * GROUP, "holed": holed, "empty": TRACES[:0]}
    np.savez(file := tmp_path / "t.npz", traces=TRACES, key=KEY, **others)
    assert cause in refusal("import", file, "--out", tmp_path / "in", *options)
    assert list(tmp_path.iterdir()) == [file]


def test_doubtful_samples_and_classes_draw_warnings(tmp_path):
    traces = np.vstack([TRACES[:58], np.zeros(24), 1e9 + TRACES[0].astype(float)])
    np.savez(file := tmp_path / "t.npz", traces=traces, group=GROUP)
    result = import_traces(file, tmp_path / "in", fixed="group=2")
    warnings = result.warnings
    assert set(warnings) <= set(result.figures()["Mean"].notes)
    causes = "1 trace of only zeros", "changed 1 trace", "A class is empty"
    assert all(cause in warning for cause, warning in zip(causes, warnings, strict=True))


def test_a_stopped_import_leaves_nothing_and_none_overwrites(tmp_path):
    file = write_npz(tmp_path / "t.npz")
    progress = Progress(lambda step: step.title == "Importing" and progress.cancel())
    with pytest.raises(CancelledError):
        import_traces(file, tmp_path / "in", progress=progress)
    assert "never overwritten" in refusal("import", file, "--out", tmp_path)
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.slow
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_compressed_array_is_never_held_whole(tmp_path, order):
    traces = np.tile(np.arange(20_011, dtype=np.float32)[:, None], (1, 600)).copy(order)
    np.savez_compressed(file := tmp_path / "t.npz", traces=traces)
    tracemalloc.start()
    campaign = import_traces(file, tmp_path / "in").campaign
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < traces.nbytes / 2
    assert campaign.array("traces").shape == traces.shape
    assert np.array_equal(column(campaign, "traces"), traces)


def test_an_import_claims_only_what_it_knows(tmp_path):
    file, folder = write_trs(tmp_path / "t.trs"), tmp_path / "in"
    report = answer("import", file, "--out", folder)
    assert report["imported"]["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert [report[key] for key in ("simulated", "provenance", "plan")] == [None] * 3
    assert set(report["not_imported"]) == {"note", "TVLA:SET_INDEX"}
    assert "No fixed class is known" in refusal("analyze", folder, "ttest")
    assert "was imported" in refusal("capture", "aes", "--out", folder, "--resume")
    export_traces(Campaign(folder), tmp_path / "out.npz")
    assert not {"fixed", "cycles", "run_seeds"} & set(np.load(tmp_path / "out.npz"))
    again = answer("import", tmp_path / "out.npz", "--out", tmp_path / "again")
    assert (again["simulated"], again["inputs"]) == (None, report["inputs"])


def test_every_analysis_works_on_an_import_or_says_why_not(tmp_path):
    rng = np.random.default_rng(2)
    traces, group = rng.normal(size=(900, 24)), np.arange(900) % 2
    traces[:, 5] += 3 * group
    plaintext = rng.integers(0, 256, (900, 16), np.uint8)
    np.savez(file := tmp_path / "t.npz", traces=traces, plaintext=plaintext, group=group)
    campaign = import_traces(file, tmp_path / "in", fixed="group").campaign
    for name in ANALYSES:
        result = analyze(campaign, name, smooth=2)
        assert "unknown origin, imported from t.npz" in str(result)
        assert json.dumps(result.to_json())
        assert all(figure.clock is None for figure in result.figures().values())
    (leak,) = t_test(campaign).to_json()["leaks"]
    assert [leak[key] for key in ("sample", "cycle", "file", "line")] == [5, None, None, None]
    for option in "--split", "--explain":
        assert "no program to run" in refusal("analyze", campaign.folder, "ttest", option)

    bare = import_traces(file, tmp_path / "bare", fields={"plaintext": ""}, fixed="group").campaign
    assert t_test(bare, samples=(6, None)).ok
    assert "no inputs or outputs" in refusal("analyze", bare.folder, "cpa")


@pytest.mark.slow
def test_our_exports_come_back_whole(session_of, tmp_path):
    reference = (
        "def reference(inputs, _): return inputs['data'] if inputs['data'][1] < 200 else b''"
    )
    files = UNEQUAL | {"reference.py": reference}
    campaign = record(session_of(files), tmp_path / "c", 80, kind="fixed-vs-random")
    assert campaign.faults and campaign.shortest < campaign.samples
    for suffix in "trs", "h5", "ets", "npz":
        source = campaign
        for generation in "ab":
            export_traces(source, file := tmp_path / f"{generation}.{suffix}", with_faults=True)
            result = import_traces(file, tmp_path / f"{generation}-{suffix}")
            assert not result.left_out
            assert_same_rows((source := result.campaign).folder, campaign.folder)
            assert source.settings()[2:] == campaign.settings()
            assert (source.simulated, source.warnings) == (True, campaign.warnings)
    assert t_test(source).curve.max_t == t_test(campaign).curve.max_t

    export_traces(campaign, file)
    assert f"lacks {campaign.faults} rows" in import_traces(file, tmp_path / "good").warnings[0]
    arrays = dict(np.load(file))
    np.savez(file, **arrays | {"traces": arrays["traces"][:, 10:]})
    assert import_traces(file, tmp_path / "cut").campaign.attributes.clock is None
    later = str(arrays["settings"]).replace('"ibexlab_export": 1', '"ibexlab_export": 2')
    np.savez(file, **arrays | {"settings": later})
    assert "later release" in refusal("import", file, "--out", tmp_path / "later")


def test_the_exports_of_the_first_release_come_back_whole(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("exports-1.zip")).extractall(tmp_path)
    stored = dict(np.load(tmp_path / "old.npz"))
    for suffix in "trs", "h5", "npz":
        result = import_traces(tmp_path / f"old.{suffix}", tmp_path / suffix)
        assert not result.left_out
        assert "Simulated traces of" in result.verdict
        for name in "traces", "lengths", "fixed", "run_seeds":
            assert np.array_equal(column(result.campaign, name), stored[name])


@pytest.mark.parametrize(
    ("samples", "scale", "rounded"),
    [([-32767, 5], 1, False), ([-0.5, 3 / 1024], 2**-15, False), ([70_001, -0.3], 4, True)],
)
def test_int16_records_its_scale_and_clips_nothing(tmp_path, samples, scale, rounded):
    np.save(tmp_path / "t.npy", np.float32([samples]))
    import_traces(tmp_path / "t.npy", tmp_path / "c")
    for suffix in "npz", "trs", "ets":
        report = answer("export", tmp_path / "c", file := tmp_path / f"t.{suffix}", "--int16")
        assert (report["int16_scale"], report["int16_rounded"]) == (scale, rounded)
        back = import_traces(file, tmp_path / suffix)
        assert np.abs(column(back.campaign, "traces") - samples).max() <= rounded * scale / 2
        assert (back.to_json()["imported"]["sample_type"], len(back.warnings)) == ("int16", rounded)


@pytest.mark.slow
def test_scared_finds_the_key_in_an_ets_export(tmp_path):
    import scared

    answer("capture", "aes", "--traces", 1500, "--noise", 1, "--out", tmp_path / "c")
    answer("export", tmp_path / "c", tmp_path / "t.ets")
    traces = scared.traces.read_ths_from_ets_file(str(tmp_path / "t.ets"))
    selection = scared.aes.selection_functions.encrypt.FirstSubBytes(plaintext_tag="data")
    attack = scared.CPAAttack(
        selection_function=selection, model=scared.HammingWeight(), discriminant=scared.maxabs
    )
    attack.run(scared.Container(traces))
    assert attack.scores.argmax(axis=0).tolist() == traces.key[0].tolist()
