"""Verilator's lint, with all warnings, on the chip."""

import subprocess
import sys

from ibexlab.chip.core import Core
from ibexlab.gateware.design import design_for
from ibexlab.gateware.verilate import source_arguments
from ibexlab.progress import Progress
from ibexlab.tools import VERILATOR

if __name__ == "__main__":
    sources = source_arguments(design_for(Core(), Progress()))
    sys.exit(subprocess.call([VERILATOR.find(), "--lint-only", "-Wall", *sources]))
