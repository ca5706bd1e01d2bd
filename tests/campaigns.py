"""Small programs to capture, and ways to look at a whole campaign."""

import sys

import h5py
import numpy as np
import trsfile

from calling import ibexlab
from ibexlab import Session
from ibexlab.traces import Campaign, CaptureOptions, CapturePlan
from ibexlab.traces.analysis import ANALYSES, Analysis
from ibexlab.traces.capture import capture

FIELDS = """
inputs.data = { size = 4, primary = true, example = "00000000" }
inputs.key = { size = 4, example = "0f0f0f0f" }
outputs.result.size = 4
"""


def assembly(window, manifest="", **files):
    """An experiment that copies data, which is in a1, around `window`. That starts at line 9."""
    source = f"""    .option norvc
    .globl main
main:
    la a0, proact_in_data
    lw a1, 0(a0)
    la a0, proact_out_result
    sw a1, 0(a0)
    TRIGGER_ON
{window}
    TRIGGER_OFF
    li a0, 0
    ret
"""
    python = {f"{name}.py": text for name, text in files.items()}
    return {"main.S": source, "experiment.toml": manifest + FIELDS, **python}


def checked(window):
    reference = "def reference(inputs, parameters): return inputs['data']"
    return assembly(window, 'reference = "reference.py"', reference=reference)


LEAK_IN_CYCLE_20 = checked(".rept 20; nop; .endr\nmv a2, a1\n.rept 19; nop; .endr")
LEAKING_LINE = 10
# 100 cycles, and 101 for an odd first byte: a branch that is taken costs 3.
UNEQUAL = checked("andi a2, a1, 1\nbnez a2, 1f\nnop\n1: .rept 97; nop; .endr")


def record(session, folder, traces, options=None, **plan):
    options = CaptureOptions(traces, **{"jobs": 1, **(options or {})})
    return capture(session, folder, CapturePlan(**plan), options).campaign


def record_once(tmp_path_factory, simulator, files, traces, **plan):
    """The folder of a campaign of those `files`, for the tests of a module to share."""
    folder = tmp_path_factory.mktemp("shared")
    for name, text in files.items():
        (folder / name).write_text(text)
    return record(Session(folder, target=simulator), folder / "c", traces, **plan).folder


def column(campaign, name):
    return campaign.values(name, np.arange(campaign.rows))


def contents(folder):
    """Every array with an entry a row."""
    campaign = Campaign(folder)
    names = ["traces", "lengths", "marks", "fixed", "cycles", "run_seeds"]
    for kind in "input", "output":
        for field in campaign.field_names(f"{kind}s"):
            names += [f"{kind}s/{field}", f"{kind}_lengths/{field}"]
    return {name: column(campaign, name) for name in names}


def assert_same_rows(folder, other, rows=None):
    expected = contents(other)
    for name, values in contents(folder).items():
        np.testing.assert_array_equal(values, expected[name][:rows], name, strict=True)


def read_npz(path):
    with np.load(path) as file:
        return dict(file), str(file["notice"]), str(file["settings"])


def read_hdf5(path):
    with h5py.File(path) as file:
        return {name: file[name][:] for name in file}, file.attrs["notice"], file.attrs["settings"]


def read_trs(path):
    with trsfile.open(str(path)) as file:
        arrays = {
            name: np.squeeze([trace.parameters[name].value for trace in file])
            for name in file[0].parameters
        }
        for standard, own in ("INPUT", "data"), ("OUTPUT", "result"), ("KEY", "key"):
            assert (arrays[standard] == arrays[own]).all()
        arrays["run_seeds"] = arrays["run_seeds"].view(np.uint64)
        arrays["traces"] = np.array([trace.samples for trace in file])
        of_set = file.get_header(trsfile.Header.TRACE_SET_PARAMETERS)
        return arrays, file.get_header(trsfile.Header.DESCRIPTION), of_set["IBEXLAB:SETTINGS"].value


def answer(*arguments, status=0):
    """The JSON of a command that must end with `status`."""
    code, summary, messages = ibexlab(*arguments, "--json")
    assert code == status, messages
    return summary


def refusal(*arguments):
    return answer(*arguments, status=2)["error"]["message"]


TOY_ANALYSIS = """
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ibexlab.base.options import IntegerOption
from ibexlab.base.presentation import Tone, number
from ibexlab.traces.analysis.result import WHOLE, AnalysisResult, SampleRange, checked_samples
from ibexlab.traces.result import line_of, sample_figure


@dataclass(frozen=True)
class Peak(AnalysisResult):
    highest: np.ndarray
    allowed: int

    @property
    def ok(self):
        return self.highest.max() <= self.allowed

    @property
    def verdict(self):
        tone, which = (Tone.GOOD, "No") if self.ok else (Tone.BAD, "A")
        return self.say(tone, f"{which} sample is above {self.allowed}.")

    def tables(self):
        row, sample = [number(float(self.highest.max()))], self.samples[self.highest.argmax()]
        return {"Peak": self.sample_table(["power"], [row], [[sample]])}

    def figures(self):
        line = line_of("highest", self.highest, self.samples.start)
        return self.annotated({"Highest": sample_figure(self.campaign, "", line, "of each sample")})

    def to_json(self):
        return super().to_json() | {"highest": float(self.highest.max())}


def peak(
    campaign,
    *,
    allowed: Annotated[int, IntegerOption("The most that a sample may have.")] = 1000,
    samples: SampleRange = WHOLE,
    progress,
):
    chosen = checked_samples(campaign, samples, progress)
    batches = campaign.batches(chosen, progress=progress)
    highest = np.max([batch.traces.max(axis=0) for batch in batches], axis=0)
    return Peak(campaign, chosen, campaign.rows - campaign.faults, highest, allowed)
"""


def add_toy_analysis(monkeypatch, folder):
    """One file and one row."""
    (folder / "toy_analysis.py").write_text(TOY_ANALYSIS)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(ANALYSES, "peak", Analysis("Highest sample", "toy_analysis:peak"))
    # The command reads the table as it loads. Afterwards, the first copy of it is put back.
    monkeypatch.setitem(sys.modules, "ibexlab.cli.analyzing", None)
    del sys.modules["ibexlab.cli.analyzing"]
