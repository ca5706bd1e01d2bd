"""The limits on sizes and counts. docs/limits.md lists them, and a test keeps the two alike."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from ibexlab.base.errors import InputError

MB = 1 << 20


@dataclass(frozen=True)
class Limit:
    what: str
    least: int
    most: int
    remedy: str
    in_bytes: bool = False

    def __str__(self) -> str:
        if self.in_bytes:
            return f"{self.most // MB:,} MB"
        most = "2^63 - 1" if self.most == _LARGEST_INTEGER else f"{self.most:,}"
        return f"{self.least} to {most}" if self.least else most

    def check(self, amount: object, file: Path | None = None) -> None:
        """Refuse a number that the user gave, or an amount that was found in `file`."""
        if not isinstance(amount, Integral) or isinstance(amount, bool):
            raise InputError(f"{self.what}: {amount!r:.40} is not an integer.", "Give an int.")
        if not self.least <= int(amount) <= self.most:
            raise self.exceeded(file) if file else self._out_of_range(int(amount))

    def exceeded(self, file: Path) -> InputError:
        what = self.what[0].lower() + self.what[1:]
        cause = f"{file} is beyond the limit of {self} for {what}."
        return InputError(cause, self.remedy, file=file if file.is_file() else None)

    def _out_of_range(self, amount: int) -> InputError:
        shown = f"{amount:,}" if amount.bit_length() < 100 else "such a number"
        cause = f"{self.what} cannot be {shown}{' bytes' * self.in_bytes}"
        if amount < self.least:
            return InputError(f"{cause}.", f"Give {self.least} or more.")
        return InputError(f"{cause}: the limit is {self}.", self.remedy)


def _size(what: str, most: int, remedy: str = "Check that it is the file you meant.") -> Limit:
    return Limit(what, 0, most, remedy, in_bytes=True)


_LARGEST_INTEGER = (1 << 63) - 1
_SPLIT = "Split the file."
_NAME_SOURCES = "Choose the experiment's own folder, or name its sources in experiment.toml."
_RUNAWAY = "Look for a huge array, .rept or .space, or a macro or include that runs away."

DATA_FILE = _size("A hex or .bin file", 1024 * MB)
DECORATED_HEX = _size("A hex file with comments, prefixes or brackets", 16 * MB)
VECTOR_FILE = _size("A file of vectors or inputs", 256 * MB)
RECORDS = Limit("The records in a file of vectors or inputs", 0, 2_000_000, _SPLIT)
VALUES = Limit("The lines or values in a file of vectors or inputs", 0, 10_000_000, _SPLIT)

MANIFEST = _size("A manifest", MB)
FIELDS = Limit("The fields of a program", 0, 256, "Join some of them.")
PARAMETERS = Limit("The parameters of an experiment", 0, 256, "Split the experiment.")
HEAP = _size("The heap", MB, "Lower it: it must also fit in data memory.")
LOG = Limit("The bytes of the log", 1024, 49_152, "It must also fit in data memory.")
FOLDER_FILES = Limit("The files searched for sources", 0, 20_000, _NAME_SOURCES)
FOLDER_DEPTH = Limit("The depth of folders searched for sources", 0, 64, _NAME_SOURCES)
SOURCES = Limit("The sources of a program", 0, 2_000, _NAME_SOURCES)
SOURCE_FILE = _size("A file of C, assembly, Python or SystemVerilog", 64 * MB)
COMPILER_MEMORY = _size("The compiler's memory", 2048 * MB, _RUNAWAY)
COMPILER_OUTPUT = _size("The compiler's output", 64 * MB, _RUNAWAY)
COMPILER_SECONDS = Limit("The compiler's CPU seconds for one file", 0, 600, _RUNAWAY)
ELF_FILE = _size("An ELF file", 256 * MB)
VMEM_FILE = _size("A VMEM file", 16 * MB)
BITSTREAM_FILE = _size("A bitstream", 16 * MB)
SHOWN_FILE = _size("A source file that the window shows", 4 * MB)

SHOWN_ROWS = Limit("The number of rows to show", 1, _LARGEST_INTEGER, "Ask for fewer.")
CACHE_DAYS = Limit("The days that the cache keeps what is unused", 0, 36_500, "Give fewer.")
SEED = Limit("The seed", 0, _LARGEST_INTEGER, "Choose a smaller one.")
CYCLE_LIMIT = Limit("The cycle limit", 1, _LARGEST_INTEGER, "Choose a smaller one.")
JOBS = Limit("The number of jobs", 1, 1024, "More than one a processor gains nothing.")
RANDOM_INPUTS = Limit("The number of random inputs", 1, 1_000_000_000, "Ask for fewer.")
NOTES = Limit("The notes that are read from one run", 0, 100_000, "Note fewer values.")
LIST_VALUES = Limit("The values in one list of a plan", 0, 100_000, "Split the plan.")
SWEEP_CELLS = Limit("The number of cells in a sweep", 1, 100_000, "Split the sweep.")
TIMING_RUNS = Limit("The number of timed runs", 2, 2_000_000, "Repeat it with other seeds.")
TAINT_RUNS = Limit("The number of followed runs", 1, 1_000_000, "Repeat it with other seeds.")
SECRETS = Limit("The number of secret ranges", 0, 10_000, "Join neighbours.")
RELEASES = Limit("The passes of PROACT_PUBLIC in one run", 0, 1_000_000, "Release more at a time.")
TIMING_INPUTS = _size("The inputs of all timed runs", 2048 * MB, "Ask for fewer runs.")
TRACES = Limit("The number of traces", 1, 4_000_000_000, "Split the campaign.")
FAULTS = Limit("The number of faults in a row", 1, _LARGEST_INTEGER, "Choose a smaller one.")
TRACE_CYCLES = Limit("The cycles in a trace", 1, 25_000_000, "Choose a range of cycles.")
DECIMATION = Limit("The decimation", 1, 1_000_000_000, "Choose a smaller one.")
PROBE_SCALE = Limit("The probe's noise, or a weight", 0, 1_000_000, "Choose a smaller one.")
ENERGY_COST = Limit("An energy cost, in fJ", 0, 1_000_000_000, "Choose a smaller one.")
IMPORTED_SAMPLES = Limit("The samples in an imported trace", 1, 100_000_000, "Cut the traces.")
IMPORTED_ARRAYS = Limit(
    "The arrays in an imported file", 0, 10_000, "Join the traces in one array."
)
IMPORTED_FIELD = _size("An imported field, in one row", MB, "Take a part, as in ARRAY[0:16].")
OVERLAID_ROWS = Limit("The traces in one plot", 1, 100, "Choose fewer rows.")
PAIR_SAMPLES = Limit("The samples in a test of pairs", 1, 1_500, "Choose a range of samples.")
SHIFT = Limit("The largest shift of a trace", 1, 16_384, "Mend the trigger first.")
PREVIEW_SHOTS = Limit("The shots of a preview", 2, 1000, "Capture a campaign instead.")
SMOOTHING = Limit("The samples in a moving average", 1, 100_000, "Choose fewer.")
OUTLIERS = Limit("The standard deviations that make an outlier", 1, 1_000, "Choose fewer.")
KEY_PARTS = Limit("The parts of an attacked key", 1, 1_024, "Attack some at a time.")
GUESSES = Limit("The guesses at one part", 2, 65_536, "Cut the key into smaller parts.")
HYPOTHESES = Limit("The guesses at all parts together", 0, 1_048_576, "Attack fewer parts.")

_REMOVE_ENTRIES = "Remove some: 'ibexlab library' lists them."
LIBRARY_ENTRIES = Limit("The entries of the library", 0, 10_000, _REMOVE_ENTRIES)
LIBRARY_ENTRY = _size("An entry of the library", 64 * MB, "Export the result instead.")
ENTRY_NUMBER = Limit("The number of an entry", 1, _LARGEST_INTEGER, "Take it from the list.")
NOTE_LENGTH = Limit("The characters of an entry's note", 0, 10_000, "Shorten it.")
KEPT_ROWS = Limit("The rows that the library keeps of a table", 0, 10_000, "Export the table.")
KEPT_POINTS = Limit("The points that the library keeps of a line", 0, 20_000, "Export the line.")
REPORTED_ENTRIES = Limit("The entries in a report", 1, 200, "Write several reports.")
