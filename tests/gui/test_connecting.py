"""The target's panel, with the emulated serial board and the pretend PYNQ on loopback."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from fake_pynq import pynq_board  # noqa: F401
from fake_pynq.zynq import OTHER
from gui.driver import INVERT, PATIENCE_MS
from ibexlab.gui.panels.question import QuestionDialog
from ibexlab.targets.serial import ports
from serial_boards import emulated_board


@pytest.fixture
def board(pynq_board):  # noqa: F811
    yield pynq_board
    pynq_board.server.hang_up()
    pynq_board.reset_logins()


def open_panel(user):
    user.click(user.window.header.target)
    return user.window.connection


def question(user):
    def asked():
        return [each for each in user.window.findChildren(QuestionDialog) if each.isVisible()]

    user.wait(asked, PATIENCE_MS)
    return asked()[0]


@pytest.mark.slow
def test_a_serial_board_is_listed_checked_and_remembered(launch, make_experiment, monkeypatch):
    with emulated_board() as board:
        listed = []
        monkeypatch.setattr(ports, "available_ports", lambda: list(listed))
        user = launch(make_experiment({"main.c": INVERT}))
        panel = open_panel(user)
        listed.append(ports.SerialPort(board.port, "<b>emulated"))
        user.click(panel.form.refresh)
        user.wait(lambda: panel.form.port.currentText() == board.port)
        panel.form.kinds["serial"].click()
        user.do(panel.connect_button)
        assert f"Connected to serial:{board.port}\nA simulated chip" in user.shown()
        assert user.window.header.origin.text() == "SIMULATED"
        real = replace(user.state, identity=replace(user.state.identity, simulated=False))
        user.window.workbench.changed.emit(real)
        assert user.window.header.origin.text() == "HARDWARE"

        verify = user.turn_to("Verify")
        user.fill(verify.form.boxes["random"], "3")
        user.do(panel.check.parity)
        assert "3 runs passed" in user.shown()
        assert "only against the RTL" in user.shown()
        assert verify.command_line().endswith(f"--parity --target serial:{board.port}")

        profile = user.turn_to("Profile")
        user.run()
        user.see("peak stack")
        assert "this page uses the simulator" in user.shown()
        assert "--target" not in profile.command_line()

        user.do(open_panel(user).disconnect_button)
        assert user.window.header.origin.text() == "OFFLINE"
        user.do(panel.connect_button)
        assert user.state.identity
        user.window.close()

        again = launch()
        assert again.state.address == f"serial:{board.port}"
        assert again.state.idle and again.state.identity is None
        assert open_panel(again).form.address == again.state.address


@pytest.mark.slow
def test_a_missing_port_is_explained_and_the_simulator_checks_itself(launch, tmp_path):
    user = launch()
    panel = open_panel(user)
    panel.form.kinds["pynq"].click()
    assert not panel.form.host.text() and not panel.connect_button.isEnabled()
    user.fill(panel.form.port.lineEdit(), str(tmp_path / "port"))
    user.do(panel.connect_button)
    assert "There is no port" in panel.status.title.text()
    assert not panel.check.start.isEnabled()

    panel.form.kinds["sim"].click()
    user.do(panel.connect_button)
    user.click(panel.check.start)
    user.wait(lambda: panel.check.outcomes, PATIENCE_MS)
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    assert "All 7 checks passed" in user.shown()
    assert "9 known answers are exact" in user.shown()


@pytest.mark.slow
def test_a_pynq_board_asks_in_dialogs_and_the_password_is_not_kept(launch, board, tmp_path):
    board.known_hosts.write_text("")
    board.require_sudo_password()
    user = launch()
    panel = open_panel(user)
    user.fill(panel.form.host, board.address)
    user.click(panel.connect_button)
    user.qtbot.keyClick(question(user), Qt.Key.Key_Return)
    user.wait(lambda: user.state.idle)
    assert (user.state.identity, user.state.error, board.known_hosts.read_text()) == (
        None,
        None,
        "",
    )

    user.click(panel.connect_button)
    assert "not a known host" in question(user).question.text
    user.click(question(user).agree)
    assert question(user).question.secret
    user.window.workbench.stop()
    user.wait(lambda: user.state.idle)

    user.click(panel.connect_button)
    dialog = question(user)
    assert dialog.secret.echoMode() == QLineEdit.EchoMode.Password
    dialog.secret.setText(board.PASSWORD)
    user.do(dialog.agree)
    assert f"Connected to {board.address}" in user.shown()
    user.window.close()
    user.window.preferences._store.sync()
    settings = (tmp_path / ".window.ini").read_text()
    assert "127.0.0.1" in settings
    assert "horse" not in settings + user.window.messages.log.toPlainText()


@pytest.mark.slow
def test_another_design_brings_the_offer_to_load_ours(launch, board):
    board.zynq.configure(OTHER)
    user = launch()
    panel = open_panel(user)
    user.fill(panel.form.host, board.address)
    user.do(panel.connect_button)
    panel.close()
    user.follow_link("Load a bitstream")
    assert panel.bitstreams.isVisible()

    user.fill(panel.bitstreams.file, str(board.bitstream))
    assert panel.bitstreams.command_line().endswith(f"--target {board.address}")
    user.do(panel.bitstreams.load)
    user.follow_link("Connect to it")
    user.see("Connected to pynq:")


def test_without_vivado_a_build_gives_a_folder(launch, monkeypatch):
    monkeypatch.setattr("ibexlab.gateware.bitstream.vivado.is_installed", lambda: False)
    user = launch()
    panel = open_panel(user)
    panel.tabs.setCurrentIndex(1)
    user.do(panel.bitstreams.build)
    assert "a folder to build, not a bitstream" in user.shown()
    assert not panel.bitstreams.load.isEnabled()
    user.window.workbench.set_core("ibex+zkn")
    assert "Out of date" in user.shown() and "a folder to build" not in user.shown()
