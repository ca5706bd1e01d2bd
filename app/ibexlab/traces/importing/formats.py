"""The table of formats that can be imported. It loads no reader, and so no NumPy."""

from __future__ import annotations

_HDF5 = "HDF5", "hdf5:read_hdf5"

FORMATS = {
    ".trs": ("TRS", "trs:read_trs"),
    ".npz": ("NPZ", "numpy_files:read_npz"),
    ".npy": ("NPY", "numpy_files:read_npy"),
    ".h5": _HDF5,
    ".hdf5": _HDF5,
    ".ets": _HDF5,
    ".cwp": ("a ChipWhisperer project", "chipwhisperer:read_project"),
}
"""By suffix: its name, and MODULE:NAME of the function in this package that fills a Source."""
