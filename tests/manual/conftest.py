import os
import socket

import pytest

from ibexlab.base import paths
from manual.pages import ROOT


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty current folder and home, with the build cache as it was, and no network."""

    def refuse(*arguments, **_):
        pytest.fail(f"An example tried the network: {arguments}")

    monkeypatch.setenv("IBEXLAB_CACHE", str(paths.cache_dir()))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{ROOT}{os.pathsep}{os.environ['PATH']}")  # as the tutorial asks
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.chdir(tmp_path)
    return tmp_path
