import contextlib

import pytest

from ibexlab.measure.session import Session
from ibexlab.traces import bench
from ibexlab.traces.plan import CapturePlan
from scopes.instruments import DIALECTS
from scopes.rig import Wires


@pytest.fixture
def wires(monkeypatch):
    monkeypatch.setattr(bench, "FIRST_PAUSE_SECONDS", 0.001)
    with contextlib.closing(Wires(monkeypatch)) as wires:
        yield wires


@pytest.fixture
def aes(wires, simulator):
    return wires.attach(Session("aes", target=simulator))


@pytest.fixture
def plug_in(wires):
    """Starts a fake scope. Its `plan(...)` is a CapturePlan that uses it."""
    with contextlib.ExitStack() as stack:

        def start(dialect="rigol"):
            scope = stack.enter_context(contextlib.closing(DIALECTS[dialect]()))
            scope.address = f"{dialect}:{scope.resource}"
            scope.plan = lambda **more: CapturePlan(
                scope=scope.address, scope_options={"trigger_wait": "0.02"}, **more
            )
            wires.on_edge = scope.edge
            return scope

        yield start
