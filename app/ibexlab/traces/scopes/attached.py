"""Finding the scopes on this computer's USB ports. No network is ever asked."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ibexlab.base.installation import extra_remedy
from ibexlab.base.presentation import Message, Result, Table, Tone, count

# A Nano cannot follow the chip's clock, and NewAE's other products are no scopes.
_CHIPWHISPERER_PRODUCTS = [0xACE2, 0xACE3, 0xACE5, 0xACE6]
_DRIVER_OF_VENDOR = {
    0x1AB1: "rigol",
    0x2A8D: "keysight",
    0x0957: "keysight",
    0x0699: "tektronix",
    0x05FF: "lecroy",
}
_NOT_SEEN = (
    "A scope that you may not open is not seen: check the manual's udev rule. "
    "No network is searched, so type the address of a scope on the LAN."
)


class Attached(NamedTuple):
    driver: str | None
    """None for an instrument of a maker that has no driver here."""
    address: str
    serial_number: str
    description: str

    @property
    def title(self) -> str:
        return f"{self.driver} {self.serial_number}"

    @property
    def scope(self) -> str | None:
        """What --scope takes."""
        return self.driver and f"{self.driver}:{self.address}"


@dataclass(frozen=True)
class AttachedScopes(Result):
    """What is attached by USB.

    Args:
        found: Each with its `driver`, its `address`, and the `scope` that a plan takes.
        warnings: What could not be looked for, and why.
    """

    found: Sequence[Attached]
    warnings: Sequence[str]

    @property
    def verdict(self) -> Message:
        if not self.found:
            return Message(Tone.WARNING, "No scope is found on USB.", _NOT_SEEN)
        return Message(Tone.GOOD, f"Found {count(len(self.found), 'instrument')} on USB.")

    def remarks(self) -> list[Message]:
        return [Message(Tone.WARNING, warning) for warning in self.warnings]

    def tables(self) -> dict[str, Table]:
        rows = [(each.scope or each.address, each.description) for each in self.found]
        return {"Attached": Table(["scope", "description"], rows)} if rows else {}

    def to_json(self) -> dict[str, Any]:
        found = [each._asdict() | {"scope": each.scope} for each in self.found]
        return {"attached": found, "warnings": list(self.warnings)}


def find_scopes() -> AttachedScopes:
    """The ChipWhisperers and the USB instruments that are attached. None is sent a command."""
    found: list[Attached] = []
    warnings = []
    for what, extra, search in (
        ("ChipWhisperers", "chipwhisperer", _chipwhisperers),
        ("USB instruments", "visa", _instruments),
    ):
        try:
            found += search()
        except ImportError:
            warnings.append(f"{what} are not looked for. {extra_remedy(extra)}")
        except Exception as error:  # noqa: BLE001 - libusb's errors, OSError, and bare ones
            reason = " ".join(str(error).split()).rstrip(".")
            remedy = "Check that libusb is installed, and the manual's udev rule."
            warnings.append(f"{what} cannot be listed: {reason}. {remedy}")
    return AttachedScopes(found, warnings)


def _chipwhisperers() -> Iterator[Attached]:
    package = importlib.import_module("chipwhisperer")
    for device in package.list_devices(_CHIPWHISPERER_PRODUCTS, get_hw_loc=False):
        serial_number = device["sn"] or ""
        yield Attached("chipwhisperer", serial_number, serial_number, device["name"])


def _instruments() -> Iterator[Attached]:
    # Not ResourceManager.list_resources: whatever its query, pyvisa-py first broadcasts on every
    # network for VXI-11 and HiSLIP, and only then drops what does not match.
    try:
        session = importlib.import_module("pyvisa_py.usb").USBInstrSession
    except ImportError as error:
        if error.name == "libusb_package":  # its last resort
            raise OSError("libusb does not load") from error
        raise
    for resource in session.list_resources():
        parts = resource.split("::")
        vendor, product, serial_number = int(parts[1], 0), int(parts[2], 0), parts[3]
        driver = _DRIVER_OF_VENDOR.get(vendor)
        description = f"USB instrument {vendor:04x}:{product:04x}"
        description += ", which has no driver" * (not driver)
        yield Attached(driver, resource, serial_number, description)
