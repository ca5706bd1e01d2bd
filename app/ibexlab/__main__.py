"""Where every kind of installation starts."""

from __future__ import annotations

import contextlib
import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["--complete"] and len(sys.argv) > 3:
        from ibexlab.completion import answer  # a Tab cannot wait for the command line to load

        sys.stdout.writelines(f"{line}\n" for line in answer(*sys.argv[2:5]))
    else:
        # What imports make lives as long as the process. Searching it for garbage, on the way and
        # again at the exit, would take a sixth of a short command's time.
        gc.disable()
        from ibexlab import cli

        with contextlib.suppress(ImportError):  # main meets it again, and reports it
            cli.application(sys.argv[1:2])
        gc.freeze()
        gc.enable()
        cli.main()


if __name__ == "__main__":
    main()
