"""Where every kind of installation starts."""

from __future__ import annotations

import sys


def main() -> None:
    if sys.argv[1:2] == ["--complete"] and len(sys.argv) > 3:
        from ibexlab.completion import answer  # a Tab cannot wait for the command line to load

        sys.stdout.writelines(f"{line}\n" for line in answer(*sys.argv[2:5]))
    else:
        from ibexlab import cli

        cli.main()


if __name__ == "__main__":
    main()
