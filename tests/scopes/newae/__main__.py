"""One shot with each model, for the environment in which chipwhisperer has its own NumPy."""

import json
import sys

import numpy as np

from ibexlab.traces.scopes import Span, open_scope
from scopes.newae.usb import Bus

bus, samples = Bus(setattr), {}
for model in sys.argv[1:]:
    fpga = bus.plug_in(model, serial_number=model)
    scope = open_scope(f"chipwhisperer:{model}", {"samples_per_cycle": "1"})
    scope.configure(Span(fpga.clock_hz, 0, 100))
    scope.arm()
    fpga.edge(np.array([0.25, -0.125, 0.375]))
    samples[model] = scope.read().samples[:4].tolist()
    scope.close()
json.dump(samples, sys.stdout)
