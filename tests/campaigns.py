"""Small programs to capture, and ways to look at a whole campaign."""

import h5py
import numpy as np
import trsfile

from calling import ibexlab
from ibexlab.traces import Campaign, CaptureOptions, CapturePlan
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
