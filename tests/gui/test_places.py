"""All that the command line does has a place in the window.

The commands and options are those of the real application, and the controls those of a real window.
A new option is found by itself if its command's page shows it in an OptionForm. Any other needs a
row in `made_by_hand`, or one in NO_PLACE that says why it has none.
"""

from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Annotated

import numpy as np
import pytest
import typer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from gui.driver import PATIENCE_MS
from ibexlab.base.options import (
    ChoiceOption,
    MappingOption,
    RangeOption,
    SwitchOption,
)
from ibexlab.cli import application
from ibexlab.gui.help.cache import CacheDialog
from ibexlab.gui.help.doctor import Doctor
from ibexlab.gui.pages.debug.page import DebugPage
from ibexlab.gui.pages.job_page import JobPage
from ibexlab.gui.pages.library.offer import ResumeOffer
from ibexlab.gui.pages.library.page import LibraryPage
from ibexlab.gui.pages.traces.importing import ImportDialog, survey
from ibexlab.gui.panels.new_experiment import NewExperimentDialog
from ibexlab.gui.panels.other_build import ANOTHER
from ibexlab.gui.widgets.form_values import set_text, text_of
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.traces.analysis import ANALYSES

NO_PLACE = {
    "--json": "It is for scripts. Tables are copied with Ctrl+C, and a sweep exports JSON",
    "gui": "It is the window",
    "completion": "It prints a script for a shell",
    "debug --gdb": "It gives standard input and output to a GDB that has started the command",
    "profile --top": "It shortens what is printed. The window's tables have all rows",
    "history --limit": "It shortens what is printed. The window's list scrolls",
    "preview --shots": "The window's preview goes on until Stop",
    "simulate --serial": "The command has no other mode",
}
CONTROLS = QAction, QMenu, QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QAbstractItemView
SAMPLES = {"--weight": "load=3", "--energy": "read=3"}


@dataclass
class Place:
    """Where a command is: what starts it, the widgets that hold its forms, and its command line."""

    start: object
    holders: list = field(default_factory=list)
    command_line: object = None


def entry(window, text):
    """Of a menu."""
    found = (each for menu in window.findChildren(QMenu) for each in menu.actions())
    return next(each for each in found if each.text().replace("&", "") == text)


def made_by_hand(w):
    """The controls that do not follow from an option's declaration, by flag or command and flag."""
    window, panel, traces, campaign = w.window, w.panel, w.pages["capture"], w.campaign
    run, sweep, build = w.pages["run"], w.pages["sweep"], window.parameters
    core, primary = build.core.button, run.inputs.rows["data"].edit
    return {
        "--verbose": entry(window, "Debug log"),
        "--set": build.lists["IMPL"],
        "--flags": build.flags,
        "--compiler": build.compiler,
        "--core": core,
        "--experiment": window.header.experiment,
        "--target": panel.form.kinds["rtl"],
        "--secure-send": entry(window, "Secure send"),
        "--input": primary,
        "--field": run.inputs.rows["key"].edit,
        "run --expect": run.expected,
        "run --save": entry(window, "Save output…"),
        "run --waves": entry(window, "Record a waveform…"),
        "build --out": entry(window, "Save the program…"),
        "sweep --name": sweep.choice,
        "sweep --set": next(iter(sweep.form.ticks["IMPL"].buttons.values())),
        "sweep --fastest-flags": sweep.find_flags,
        "sweep --out": sweep.export_button,
        "profile --chart": w.pages["profile"].view.plot.save,
        "disassemble --cycles": window.header.run,
        "time --out": w.pages["time"].export_button,
        "time --chart": w.pages["time"].view.plot.save,
        "scopes --find": traces.form.instrument.find_button,
        "--scope": traces.form.scope,
        "--scope-option": traces.form.boxes["scope_options"],
        "--board": traces.form.board,
        "--setup": entry(window, "Open a set-up for traces…"),
        "--save-setup": entry(window, "Save the set-up for traces…"),
        "wiring --out": traces.wiring.save,
        "preview --auto-gain": traces.preview.auto_gain,
        "preview --chart": traces.preview.plot.save,
        "capture --check": traces.check_button,
        "capture --resume": campaign.resume,
        "analyze --chart": campaign.view.plot.save,
        "browse --chart": campaign.browser.plot.save,
        "import --traces-from": w.importing.traces,
        "import --field": w.importing.names["data"],
        "import --fixed": w.importing.fixed,
        "import --out": w.importing.out,
        "export --with-faults": campaign.with_faults,
        "export --int16": campaign.int16,
        "library --find": w.library.search,
        "library --chart": w.library.view.plot.save,
        "library --out": w.library.export_button,
        "library --note": w.library.note,
        "library --moved-to": w.library.locate,
        "library --stop-offering": next(
            b for b in w.offer.findChildren(QAbstractButton) if b.text() == "Never"
        ),
        "library --remove": w.library.remove,
        "report --out": w.library.report,
        "report --overlay": w.library.list,
        "list --cores": entry(window, "Core…"),
        "new --template": w.new.template,
        "cache --clear": w.cache.clear,
        "desktop --remove": w.doctor.menu_entry,
    }


def places(w):
    window, panel, traces, campaign = w.window, w.panel, w.pages["capture"], w.campaign
    debug, run = window.page_area.page(DebugPage), w.pages["run"]
    found = {
        command: Place(window.header.run, [page], lambda page=page: JobPage.command_line(page))
        for command, page in w.pages.items()
    }
    for command in "profile", "disassemble":  # they make the Run page's run
        found[command].holders.append(run.inputs)
    tools = {
        "area": (panel.area, panel.area.start),
        "bitstream": (panel.bitstreams, panel.bitstreams.build),
        "simulate": (panel.emulation, panel.emulation.start),
    }
    found |= {name: Place(go, [tool], tool.command_line) for name, (tool, go) in tools.items()}
    return found | {
        "build": Place(entry(window, "Compile")),
        "debug": Place(window.header.run, [debug, run.inputs], debug.command_line),
        "scopes": Place(traces.form.scope),
        "wiring": Place(traces.views.tabBar()),
        "preview": Place(traces.preview_button, [traces.form]),
        "analyze": Place(campaign.analyse, [campaign]),
        "browse": Place(traces.tabs.tabBar(), [campaign.browser]),
        "import": Place(entry(window, "Import traces…")),
        "export": Place(campaign.export),
        "library": Place(w.library.list),
        "report": Place(w.library.report),
        "history": Place(entry(window, "History")),
        "selfcheck": Place(panel.check.start),
        "ports": Place(panel.form.port),
        "load": Place(panel.bitstreams.load),
        "list": Place(entry(window, "Open bundled")),
        "new": Place(entry(window, "New experiment…")),
        "doctor": Place(entry(window, "Check the installation")),
        "cache": Place(entry(window, "Cache…"), [w.cache]),
        "desktop": Place(w.doctor.menu_entry),
    }


class Unfolded:
    """A window in which all has been opened that is made on first use."""

    def __init__(self, user, tmp_path):
        self.window = window = user.window
        self.pages = {page.command: page for page in window.findChildren(JobPage)}
        self.campaign = campaign = (traces := user.turn_to("Traces")).campaign
        user.wait(traces.form.board.count)
        for index in range(len(ANALYSES)):
            campaign.analysis.setCurrentIndex(index - 1 if index else len(ANALYSES) - 1)
        traces.tabs.setTabEnabled(traces.tabs.indexOf(campaign.browser), True)
        traces.tabs.setCurrentWidget(campaign.browser)
        user.pick(user.turn_to("Sweep").choice, "Custom matrix")
        self.pages["sweep"].form.others.boxes["lengths"].setText("16, 32")
        for title in "Profile", "Code":
            user.pick(user.turn_to(title).against, ANOTHER)
        self.pages["disassemble"].form.list_values("function", ["main"])

        self.library, self.offer = window.findChild(LibraryPage), window.findChild(ResumeOffer)
        interrupted = SimpleNamespace(rows=1, planned=2)
        self.offer._offer([SimpleNamespace(state=interrupted, experiment="", date="", folder="")])

        np.savez(file := tmp_path / "t.npz", traces=np.eye(4), data=np.eye(4, dtype=np.uint8))
        self.importing = ImportDialog(window, survey(file, None))
        self.new, self.panel = NewExperimentDialog(window, "c"), window.show_connection()
        user.choose("Cache…")
        self.cache = window.findChild(CacheDialog)
        user.choose("Check the installation")
        self.doctor = window.findChild(Doctor)
        window.workbench.stop()
        user.wait(lambda: user.state.idle, PATIENCE_MS)


def sample_for(option, box):
    if isinstance(box, QComboBox):
        return box.itemText(box.count() - 1 if box.currentIndex() == 0 else 0)
    if isinstance(option, SwitchOption):
        return "off" if option.default else "on"
    kinds = {MappingOption: "A=3", RangeOption: "1:3", ChoiceOption: None}
    return SAMPLES.get(option.flag) or kinds.get(type(option), "3")


def works(option, box, place):
    """Whether a change in the box changes that option in the command that the window shows."""
    if place.command_line is None:
        return True
    before, text = place.command_line(), text_of(box)
    set_text(box, sample_for(option, box))
    changed = place.command_line()
    set_text(box, text)
    flag = getattr(option, "opposite", "") or option.flag
    return changed != before and flag in f"{changed} {before}".replace("=", " ").split()


def declared_box(flag, place):
    for holder in place.holders:
        for form in holder.findChildren(OptionForm):
            for name, option in form.options.items():
                if option.flag == flag and works(option, form.boxes[name], place):
                    return form.boxes[name]
    return None


def is_control_of(window, control):
    if isinstance(control, QAction):
        return any(control in each.actions() for each in window.findChildren(QWidget))
    return isinstance(control, (*CONTROLS, QTabBar)) and control in window.findChildren(QWidget)


def without_a_place(w, commands):
    """What is missing, and then the rows of the two tables that nothing needs."""
    by_command, by_hand = places(w), made_by_hand(w)
    missing, unused = [], {*by_hand, *NO_PLACE, *by_command}
    for name, command in commands.items():
        unused.discard(name)
        if name in NO_PLACE:
            continue
        if not (place := by_command.get(name)) or not is_control_of(w.window, place.start):
            missing.append(name)
            continue
        for flag in (each.opts[0] for each in command.params if each.opts[0].startswith("--")):
            if declared_box(flag, place):
                continue
            row = next((n for n in (f"{name} {flag}", flag) if n in by_hand or n in NO_PLACE), "")
            unused.discard(row)
            if not (row in NO_PLACE or is_control_of(w.window, by_hand.get(row))):
                missing.append(f"{name} {flag}")
    return missing, sorted(unused)


@pytest.fixture
def unfolded(launch, tmp_path):
    return Unfolded(launch("aes"), tmp_path)


def test_every_command_and_option_has_a_control_and_a_new_one_is_missed(unfolded):
    assert without_a_place(unfolded, typer.main.get_command(application()).commands) == ([], [])

    def grown(jobs: int = 0, colour: Annotated[str, typer.Option("--colour")] = ""): ...

    app = application()
    for name in "taint", "paint":
        app.command(name)(grown)
    missing, _ = without_a_place(unfolded, typer.main.get_command(app).commands)
    assert missing == ["taint --jobs", "taint --colour", "paint"]
