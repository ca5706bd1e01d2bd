"""Finding scopes, with the real chipwhisperer, pyvisa-py and PyUSB above faked devices."""

import socket
import sys
from array import array
from types import SimpleNamespace

import pytest
import usb.backend.libusb1

from calling import ibexlab
from ibexlab.traces import find_scopes
from ibexlab.traces.scopes import open_scope
from scopes.environment import import_chipwhisperer
from scopes.newae.usb import Bus

MEASURING, KEYBOARD = (0xFE, 3), (3, 1)  # an interface's class and subclass


class Descriptor(SimpleNamespace):
    def __getattr__(self, name):
        return 0


class Backend(usb.backend.IBackend):
    """What libusb is to PyUSB. A device is its vendor, product, serial number and kind."""

    def __init__(self):
        self.devices = []

    def enumerate_devices(self):
        return self.devices

    def get_device_descriptor(self, device):
        vendor, product, *_ = device
        return Descriptor(idVendor=vendor, idProduct=product, iSerialNumber=3, bNumConfigurations=1)

    def get_configuration_descriptor(self, device, configuration):
        return Descriptor(bNumInterfaces=1)

    def get_interface_descriptor(self, device, interface, alternative, configuration):
        if alternative:
            raise IndexError
        return Descriptor(bInterfaceClass=device[3][0], bInterfaceSubClass=device[3][1])

    def open_device(self, device):
        return device

    def close_device(self, device):
        pass

    def ctrl_transfer(self, device, kind, request, value, index, buffer, timeout):
        text = device[2].encode("utf-16-le") if value & 0xFF else b"\x09\x04"  # or its language
        answer = array("B", [len(text) + 2, 3, *text])
        buffer[: len(answer)] = answer
        return len(answer)


@pytest.fixture
def ports(monkeypatch):
    import_chipwhisperer()
    backend, sockets = Backend(), []
    monkeypatch.setattr(usb.backend.libusb1, "get_backend", lambda: backend)

    def refuse(*arguments, **_):
        sockets.append(arguments)
        raise OSError("no socket may be made")

    import pyvisa_py  # noqa: F401 - its modules subclass the real socket

    monkeypatch.setattr(socket.socket, "__init__", refuse)
    yield Bus(monkeypatch.setattr), backend.devices
    assert sockets == []


@pytest.mark.slow
def test_scopes_on_usb_are_found_without_a_socket(ports):
    newae, others = ports
    newae.plug_in("Husky", "77")
    newae.plug_in("Nano", "78")
    others += [
        (0x1AB1, 0x04CE, "DS1ZA1", MEASURING),
        (0x046D, 0xC31C, "K120", KEYBOARD),
        (0x0AAD, 0x01D6, "RTB2", MEASURING),
    ]
    status, report, _ = ibexlab("scopes", "--find", "--json")
    assert (status, report["warnings"]) == (0, [])
    scopes = [each["scope"] for each in report["attached"]]
    assert scopes == ["chipwhisperer:77", "rigol:USB0::6833::1230::DS1ZA1::0::INSTR", None]
    assert "0aad:01d6, which has no driver" in ibexlab("scopes", "--find")[1]
    open_scope(scopes[0], {}).close()


def test_what_was_not_looked_for_is_said(ports, monkeypatch):
    assert "No scope is found" in find_scopes().verdict
    monkeypatch.setitem(sys.modules, "chipwhisperer", None)
    (warning,) = find_scopes().warnings
    assert "ChipWhisperers are not looked for" in warning and "pip install" in warning
