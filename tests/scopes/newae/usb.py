"""ChipWhisperers as libusb shows them. All of the package chipwhisperer runs on top of this."""

# ruff: noqa: N802 - the names are python-libusb1's

import importlib
import struct
import sys
import time as real_time

from scopes.newae.clocks import VirtualTime
from scopes.newae.fpga import Husky, Spartan

# The product's name and number, its firmware, and its FPGA with its own number and its capacity.
_PRODUCTS = {
    "Nano": ("Nano", 0xACE0, (0, 66, 0), Spartan, 0, 0),  # has no FPGA, and is only connected to
    "Lite": ("Lite", 0xACE2, (0, 65, 0), Spartan, 8, 24_573),
    "Pro": ("CW1200", 0xACE3, (1, 62, 0), Spartan, 9, 98_119),
    "Husky": ("Husky", 0xACE5, (1, 5, 0), Husky, 10, 131_124),
    "Husky Plus": ("Husky Plus", 0xACE6, (1, 0, 0), Husky, 11, 327_828),
}
_READ_BULK, _WRITE_BULK, _READ, _WRITE = 0x10, 0x11, 0x12, 0x13
_FPGA_STATUS, _FIRMWARE_VERSION, _I2C = 0x15, 0x17, 0x29
_TRANSFER_SECONDS = 125e-6


class Device:
    """The microcontroller, which passes requests on to the FPGA and the PLL. Also its handle."""

    def __init__(self, model, serial_number, time):
        self._name, self._product, self._firmware, kind, *details = _PRODUCTS[model]
        self._serial_number = serial_number
        self.fpga = kind(*details, time)
        self.plugged_in = True
        self._address = self._pll_address = 0

    def getVendorID(self):
        return 0x2B3E

    def getProductID(self):
        return self._product

    def getProduct(self):
        return f"ChipWhisperer {self._name}"

    def getSerialNumber(self):
        return self._serial_number

    def open(self):
        return self

    def controlWrite(self, kind, request, value, index, data, timeout):
        self._transfer()
        data = bytes(data)
        if request in (_READ_BULK, _WRITE_BULK, _READ, _WRITE):
            _, self._address = struct.unpack_from("<II", data)
            if request == _WRITE:
                self.fpga.write(self._address, data[8:])
        elif request == _I2C and isinstance(self.fpga, Husky):
            writes, self._pll_address, content = struct.unpack("<BHH", data)
            if writes:
                self.fpga.pll.write(self._pll_address, content)

    def controlRead(self, kind, request, value, index, length, timeout):
        self._transfer()
        if request == _READ:
            return bytearray(self.fpga.read(self._address, length))
        if request == _I2C and isinstance(self.fpga, Husky):
            content = self.fpga.pll.read(self._pll_address, self.fpga.pin_hz)
            return bytearray(struct.pack("<BH", 2, content))
        known = {_FPGA_STATUS: (1,), _FIRMWARE_VERSION: self._firmware}
        return bytearray(known.get(request, ())).ljust(length, b"\0")

    def bulkWrite(self, endpoint, data, timeout):
        self._transfer()
        self.fpga.write(self._address, bytes(data))

    def bulkRead(self, endpoint, length, timeout):
        self._transfer()
        return bytearray(self.fpga.read(self._address, length))

    def _transfer(self):
        if not self.plugged_in:
            raise sys.modules["usb1"].USBErrorNoDevice
        self.fpga.pass_time(_TRANSFER_SECONDS)


class Bus:
    """Takes the place of usb1.USBContext, so that no real device is ever looked for.

    `replace` is a function such as setattr. The package and the driver also get virtual time.
    """

    def __init__(self, replace):
        self.devices, self.time = [], VirtualTime()
        replace(importlib.import_module("usb1"), "USBContext", lambda: self)
        for package in "chipwhisperer", "ibexlab.traces.scopes.chipwhisperer":
            importlib.import_module(package)
        for name, module in list(sys.modules.items()):
            waits = name.startswith(("chipwhisperer", "ibexlab.traces.scopes"))
            if waits and vars(module).get("time") is real_time:
                replace(module, "time", self.time)

    def plug_in(self, model, serial_number="1234"):
        self.devices.append(Device(model, serial_number, self.time))
        return self.devices[-1].fpga

    def getDeviceIterator(self, skip_on_error):
        return (device for device in self.devices if device.plugged_in)

    def open(self):
        pass

    def close(self):
        pass
