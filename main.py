#!/usr/bin/env python3
"""Start Ibex Lab from a checkout, in an environment that is already set up."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent / "app"))

    from ibexlab.__main__ import main

    main()
