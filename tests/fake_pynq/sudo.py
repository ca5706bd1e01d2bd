"""Stands in for `sudo -S -p PROMPT env NAME=VALUE PYTHON ...`, and grants nothing.

It asks as sudo does, and then starts the Python that has pynq in place of the board's.
"""

import os
import sys
from pathlib import Path

BOARD_PYTHON = "/usr/local/share/pynq-venv/bin/python3"


def read_line():
    line = b""
    while (byte := os.read(0, 1)) != b"\n":  # what follows belongs to the command
        if not byte:
            sys.exit("sudo: no password was provided")
        line += byte
    return line


def authenticate(password, prompt):
    for _ in range(3):
        os.write(2, prompt.encode())
        if read_line() == password:
            return
        os.write(2, b"Sorry, try again.\n")
    sys.exit("sudo: 3 incorrect password attempts")


def main(root, python, *arguments):
    Path(root, "last-command").write_text("\n".join(arguments))
    from_stdin, has_prompt, prompt, *command = arguments
    assert (from_stdin, has_prompt) == ("-S", "-p")
    if (password := Path(root, "sudo-password")).exists():
        authenticate(password.read_bytes(), prompt)
    if not Path(root, "no-pynq").exists():
        at = command.index(BOARD_PYTHON)
        command[at : command.index("-c")] = [python, "-I", Path(__file__).with_name("device.py")]
    os.execvpe(command[0], command, {"PATH": os.defpath, "IBEXLAB_BOARD_ROOT": root})


main(*sys.argv[1:])
