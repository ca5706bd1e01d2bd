"""Checks the uses that stand_in.py noted against the real package. Needs its environment.

Prints one line for each use that the real classes would not accept.
"""

import inspect
import json
import sys
from pathlib import Path

import chipwhisperer
from chipwhisperer.capture.scopes import OpenADC
from chipwhisperer.capture.scopes import _OpenADCInterface as adc
from chipwhisperer.capture.scopes.cwhardware import ChipWhispererExtra
from chipwhisperer.capture.scopes.cwhardware.ChipWhispererHuskyClock import ChipWhispererHuskyClock

TRIGGERS = {"Lite": ChipWhispererExtra.TriggerSettings, "Pro": ChipWhispererExtra.ProTrigger}


def owner_of(path, model):
    """As OpenADC.con() assembles a scope."""
    return {
        "": chipwhisperer if path == "scope" else OpenADC,
        "adc": adc.TriggerSettings,
        "gain": adc.GainSettings,
        "io": ChipWhispererExtra.GPIOSettings,
        "clock": ChipWhispererHuskyClock if "Husky" in model else adc.ClockSettings,
        "trigger": TRIGGERS.get(model, ChipWhispererExtra.HuskyTrigger),
    }[path.rpartition(".")[0]]


def is_accepted(model, kind, path, value=None):
    owner = owner_of(path, model)
    member = getattr(owner, path.rpartition(".")[2], None)
    if kind == "call":
        return inspect.isfunction(member) and set(value) <= set(
            inspect.signature(member).parameters
        )
    if not isinstance(member, property):
        return False
    if kind == "get":
        return True
    # Without hardware a setter cannot run, but the words that it takes are in its module.
    words = inspect.getsource(inspect.getmodule(owner))
    known = not isinstance(value, str) or f'"{value}"' in words or f"'{value}'" in words
    return member.fset is not None and known


for model, uses in json.loads(Path(sys.argv[1]).read_text()).items():
    assert f'"ChipWhisperer {model}"' in inspect.getsource(OpenADC.get_name)
    assert isinstance(OpenADC.sn, property)
    for use in uses:
        if not is_accepted(model, *use):
            sys.stdout.write(f"{model}: {use[1]}\n")
