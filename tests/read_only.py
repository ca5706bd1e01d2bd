"""Files that a test's user can read and not write, whether or not the tests run as root."""

import contextlib
import os
import pwd
import subprocess
import tempfile
from pathlib import Path


def ordinary_user():
    """Options for subprocess.run. Permissions mean nothing to root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextlib.contextmanager
def public_folder():
    """A temporary folder that other users can enter, which pytest's own are not."""
    with tempfile.TemporaryDirectory(prefix="ibexlab-") as name:
        Path(name).chmod(0o755)
        try:
            yield Path(name)
        finally:  # left to do this itself, Python before 3.11.8 would follow links out of it
            subprocess.run(["chmod", "-R", "u+w", name], check=True)


def make_read_only(folder):
    subprocess.run(["chmod", "-R", "a+rX,a-w", folder], check=True)


def hand_over(folder):
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", "nobody", folder], check=True)
