"""No damaged campaign gives a result, and the error says where the damage is."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import zarr

from campaigns import answer, assert_same_rows, contents, record, refusal
from ibexlab import InputError, Progress, Session
from ibexlab.traces import Campaign, CaptureOptions, layout, load_traces, resume_capture
from ibexlab.traces.keeping import damage_of

FORMAT_1 = Path(__file__).with_name("format-1.zip")


def capture_masking(folder, simulator, traces, seed=0):
    inputs = folder / "inputs.txt"
    inputs.write_text("".join(f"{n * 0x01234567:08x}\n" for n in range(1, 100)))
    session = Session("masking", target=simulator, seed=seed)
    with pytest.MonkeyPatch.context() as patch:  # so that every array has several chunks
        patch.setattr(layout, "_MOST_ROWS_PER_CHUNK", 1024)
        plan = {"kind": "fixed-vs-random", "inputs_file": inputs}
        return record(session, folder / "c", traces, **plan).folder


@pytest.fixture(scope="module")
def whole(tmp_path_factory, simulator):
    return capture_masking(tmp_path_factory.mktemp("whole"), simulator, 2100)


@pytest.fixture
def new(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "c")


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(FORMAT_1, tmp_path / "c")
    return tmp_path / "c"


def assert_refused(folder, *words):
    """By an analysis. The others read through the same checks, as one test holds."""
    message = refusal("analyze", folder, "ttest")
    assert all(word in message for word in ("is damaged", *words)), message


def rewrite(change):
    return lambda file: file.write_bytes(change(file.read_bytes()))


def edit_json(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


def flip(content, at=20):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


DAMAGES = {
    "a flipped bit": rewrite(flip),
    "zeros": rewrite(lambda content: bytes(len(content))),
    "ones": rewrite(lambda content: b"\xff" * len(content)),
    "cut": rewrite(lambda content: content[: len(content) // 2]),
    "empty": rewrite(lambda _: b""),
    "missing": Path.unlink,
    "a folder": lambda file: (file.unlink(), file.mkdir()),
}


@pytest.mark.parametrize(
    ("campaign", "name", "damage", "words"),
    [
        ("new", "traces/c/1/0", "a flipped bit", "rows 1024 to 2047 of the array traces"),
        ("new", "inputs/secret/c/1/0", "missing", "of the array inputs/secret"),
        ("new", "sources/masking/reference.py", "cut", "has changed"),
        ("new", "zarr.json", "empty", "zarr.json"),
        ("old", "traces/c/0/0", "zeros", "rows 0 to 39 of the array traces"),
        ("old", "marks/zarr.json", "missing", "marks/zarr.json"),
        ("old", "instructions.json", "cut", "instructions.json"),
    ],
)
def test_whatever_reads_a_campaign_refuses_each_kind_of_part(
    request, campaign, name, damage, words
):
    folder = request.getfixturevalue(campaign)
    DAMAGES[damage](folder / name)
    with pytest.raises(InputError) as loading:
        load_traces(Campaign(folder))
    for message in (
        str(loading.value),
        *(refusal("analyze", folder, statistic) for statistic in ("ttest", "snr", "cpa")),
        refusal("export", folder, folder.parent / "c.h5"),
        refusal("capture", "masking", "--out", folder, "--resume", "--traces", 3000),
    ):
        assert "is damaged" in message and words in message, message
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_chunk_is_named_by_its_rows(new, damage):
    DAMAGES[damage](new / "traces/c/1/0")
    assert_refused(new, "rows 1024 to 2047 of the array traces")


def test_the_library_is_told_of_damage_and_of_nothing_else(new):
    assert damage_of(new, Progress()) is None
    DAMAGES["a flipped bit"](new / "traces/c/2/0")
    assert "rows 2048 to 2099" in damage_of(new, Progress()).headline


@pytest.mark.parametrize("chunk", ["traces/c/{}/0", "fixed/c/{}", "inputs/secret/c/{}/0"])
def test_chunks_in_each_others_places_are_found_though_their_crcs_hold(new, chunk):
    first, second = (new / chunk.format(index) for index in (0, 1))
    held = first.read_bytes()
    second.replace(first)
    second.write_bytes(held)
    assert_refused(new, "in rows ", f"of the array {chunk.partition('/c/')[0]}")


def test_a_stale_chunk_and_another_campaigns_are_found(new, simulator, tmp_path_factory):
    shorter = capture_masking(tmp_path_factory.mktemp("shorter"), simulator, 30)
    shutil.copy(shorter / "traces/c/0/0", new / "traces/c/0/0")
    assert "rows 30 to 1023" in refusal("analyze", new, "ttest")
    other = capture_masking(tmp_path_factory.mktemp("other"), simulator, 30, seed=1)
    for chunk in other.rglob("c/**/0"):
        if chunk.is_file():
            shutil.copy(chunk, shorter / chunk.relative_to(other))
    assert "rows 0 to 29" in refusal("analyze", shorter, "ttest")


@pytest.mark.slow
def test_every_array_has_a_crc_and_no_file_but_the_log_can_change_unnoticed(new):
    arrays = [json.loads(file.read_text()) for file in new.rglob("zarr.json")]
    codecs = [array["codecs"][-1]["name"] for array in arrays if array["node_type"] == "array"]
    assert codecs == ["crc32c"] * 14
    # The groups that only hold the fields' arrays say nothing, and are not read.
    groups = {
        new / f"{kind}{end}/zarr.json" for kind in ("input", "output") for end in ("s", "_lengths")
    }
    for file in {file for file in new.rglob("*") if file.is_file()} - groups - {new / "events.log"}:
        content = file.read_bytes()
        for damage in rewrite(lambda content: flip(content, 0)), Path.unlink:
            damage(file)
            with pytest.raises(InputError, match="is damaged") as error:
                Campaign(new).verify()
            assert str(file.relative_to(new)).partition("/c/")[0] in error.value.cause
            file.write_bytes(content)
    Campaign(new).verify()


@pytest.mark.parametrize(
    "name", ["instructions.json", "program/code.vmem", "sources/masking/reference.py", "inputs.txt"]
)
def test_a_changed_file_is_named(new, name):
    rewrite(lambda content: content + b"\n")(new / name)
    assert_refused(new, name, "has changed")


@pytest.mark.parametrize(
    "change",
    [
        lambda stored: stored.update(rows=1000),
        lambda stored: stored["plan"].update(noise=5.0),
        lambda stored: stored.update(ibexlab_campaign=1),
        lambda stored: stored.pop("seal"),
    ],
)
def test_changed_attributes_are_found(new, change):
    edit_json(new / "zarr.json", lambda group: change(group["attributes"]))
    assert_refused(new, "zarr.json", "have changed")


@pytest.mark.parametrize(
    "change",
    [
        lambda array: array.update(data_type="int32", fill_value=0),
        lambda array: array.update(shape=[20, 2]),
        lambda array: array.update(shape=[2100, 1]),
        lambda array: array["codecs"][0]["configuration"].update(endian="big"),
        lambda array: array["chunk_grid"]["configuration"].update(chunk_shape=[2048, 1]),
        lambda array: array["chunk_grid"]["configuration"].update(chunk_shape=[0, 2]),
        lambda array: array.pop("codecs"),
    ],
)
@pytest.mark.parametrize("campaign", ["new", "old"])
def test_changed_metadata_of_an_array_is_found(request, campaign, change):
    folder = request.getfixturevalue(campaign)
    edit_json(folder / "traces/zarr.json", change)
    assert_refused(folder)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("campaign", ["new", "old"])
def test_a_sample_that_is_not_finite_is_an_error(request, campaign, value):
    folder = request.getfixturevalue(campaign)
    zarr.open_group(folder, mode="r+")["traces"][7, 1] = value
    assert_refused(folder, "row 7 of the array traces", "not finite")


@pytest.mark.parametrize("damage", list(DAMAGES)[1:])
def test_format_1_shows_a_spoilt_chunk(old, damage):
    DAMAGES[damage](old / "traces/c/0/0")
    assert_refused(old, "rows 0 to 39 of the array traces")


@pytest.mark.parametrize(
    ("array", "value", "words"),
    [
        ("traces", 1e9, "cannot give"),
        ("marks", 1, "faults"),
        ("marks", 9, "unknown"),
        ("lengths", 3, "longest"),
        ("input_lengths/secret", 5, "width"),
        ("fixed", True, "other classes"),
    ],
)
def test_format_1_shows_values_that_cannot_be(old, array, value, words):
    zarr.open_group(old, mode="r+")[array][3:9] = value
    assert_refused(old, words)


@pytest.mark.parametrize(
    "name", ["instructions.json", "zarr.json", "marks/zarr.json", "addresses/c/0"]
)
@pytest.mark.parametrize("content", [None, "[]", "[{}]", "{}"])
def test_format_1_names_a_piece_that_is_missing_or_something_else(old, name, content):
    (old / name).unlink()
    if content:
        (old / name).write_text(content)
    assert_refused(old, name.partition("/")[0])


@pytest.mark.parametrize("name", ["program", "sources"])
def test_format_1_names_a_missing_folder(old, name):
    shutil.rmtree(old / name)
    assert_refused(old, name, "missing")


def test_no_attribute_of_another_type_or_missing_is_unexpected(old):
    """What nothing reads may be anything; all else is named."""
    text = (old / "zarr.json").read_text()
    stored, named = json.loads(text)["attributes"], set()
    paths = [(key,) for key in stored]
    paths += [
        (key, inner) for key in stored if isinstance(stored[key], dict) for inner in stored[key]
    ]
    for *outer, key in paths:
        for spoil in dict.pop, lambda holder, key: holder.update({key: [[1.5]]}):
            group = json.loads(text)
            spoil(group["attributes"][outer[0]] if outer else group["attributes"], key)
            (old / "zarr.json").write_text(json.dumps(group))
            try:
                assert "masking" in str(Campaign(old))
            except InputError as error:
                assert "is damaged" in error.cause
                named.add(outer[0] if outer else key)
    assert named == set(stored) - {"created"}


def test_format_1_is_not_resumed_with_another_program(old):
    image = old / "program/code.vmem"
    image.write_text(image.read_text() + "00000013\n")
    assert "damaged in program" in refusal("capture", "masking", "--out", old, "--resume")


def test_format_1_is_extended_with_its_own_streams(old, simulator, tmp_path, monkeypatch):
    before = contents(old)
    done = resume_capture(old, CaptureOptions(1100, jobs=1), target=simulator)
    assert (done.campaign.rows, done.campaign.details["ibexlab_campaign"]) == (1100, 1)
    for name, values in contents(old).items():
        np.testing.assert_array_equal(values[:40], before[name])
    monkeypatch.setattr("ibexlab.traces.capture.STREAMS", 1)
    record(Session("masking", target=simulator), tmp_path / "new", 1100, kind="fixed-vs-random")
    for name in "traces", "fixed", "inputs/secret", "run_seeds":
        np.testing.assert_array_equal(contents(old)[name], contents(tmp_path / "new")[name])
    assert "no checksums" in answer("analyze", old, "ttest", status=1)["settings"]["format"]


def test_a_torn_chunk_beyond_the_count_costs_nothing(whole, simulator, tmp_path):
    folder = capture_masking(tmp_path, simulator, 1024)
    zarr.open_group(folder, mode="r+")["run_seeds"].resize((2100,))
    (folder / "run_seeds/c/1").write_bytes(b"torn")
    resume_capture(folder, CaptureOptions(1100, jobs=1), target=simulator)
    assert_same_rows(folder, whole, 1100)


def test_format_1_is_not_resumed_with_other_inputs(new):
    def as_format_1(group):
        del group["attributes"]["seal"]
        group["attributes"]["ibexlab_campaign"] = 1

    edit_json(new / "zarr.json", as_format_1)
    rewrite(lambda content: content.replace(b"02468ace", b"02468acf"))(new / "inputs.txt")
    assert "damaged in inputs.txt" in refusal("capture", "masking", "--out", new, "--resume")
