"""Finding and opening serial ports, and saying why one cannot be opened."""

from __future__ import annotations

import errno
import grp
import os
import pwd
import re
from dataclasses import dataclass
from pathlib import Path

import serial
from serial.tools import list_ports

from ibexlab.base.errors import TargetError
from ibexlab.chip.memory_map import Wire


@dataclass(frozen=True)
class SerialPort:
    device: str
    description: str


def available_ports() -> list[SerialPort]:
    """USB adapters first. Built-in ports with nothing behind them are left out."""
    found = sorted(list_ports.comports(), key=lambda port: (port.vid is None, port.device))
    return [SerialPort(port.device, port.description) for port in found if port.hwid != "n/a"]


def open_port(device: str) -> serial.Serial:
    """The port at the chip's initial rate, locked against other users."""
    try:
        return serial.Serial(device, Wire.INITIAL_BAUD, exclusive=True, timeout=0, write_timeout=2)
    except (serial.SerialException, ValueError) as error:
        raise explain(device, getattr(error, "errno", None), error) from error


def explain(device: str, number: int | None, error: Exception) -> TargetError:
    if number in (errno.EACCES, errno.EPERM):
        return TargetError(
            f"You may not open {device}.",
            f"Join its group with 'sudo usermod -aG {_group_of(device)} $USER', then log in again.",
        )
    if number in (errno.EAGAIN, errno.EBUSY):
        return TargetError(
            f"{device} is in use by {_holder_of(device) or 'another program'}.",
            "Wait for it, or have it disconnect.",
        )
    if number == errno.ENOENT:
        ports = ", ".join(port.device for port in available_ports()) or "none"
        return TargetError(f"There is no port {device}.", f"Plug the board in. Ports now: {ports}.")
    return TargetError(f"Cannot use {device} as a serial port: {error}.", "Check the name.")


def _group_of(device: str) -> str:
    try:
        group = grp.getgrgid(Path(device).stat().st_gid)
    except (OSError, KeyError):
        return "dialout"
    return group.gr_name if group.gr_gid else "dialout"


def _holder_of(device: str) -> str | None:
    """Who has locked the port. Linux shows every user all locks."""
    try:
        status = Path(device).stat()
        file = f"{os.major(status.st_dev):02x}:{os.minor(status.st_dev):02x}:{status.st_ino}"
        lock = re.search(rf"FLOCK +\w+ +\w+ +(\d+) +{file} ", Path("/proc/locks").read_text())
        if not lock:
            return None
        process = Path("/proc", lock[1])
        user = pwd.getpwuid(process.stat().st_uid).pw_name
        return f"{user} (process {lock[1]}, {(process / 'comm').read_text().strip()})"
    except (OSError, KeyError):
        return None
