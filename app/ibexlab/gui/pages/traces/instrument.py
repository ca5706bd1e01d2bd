"""Choosing what takes the traces, with a control for each option that its driver declares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ibexlab import traces
from ibexlab.base.errors import IbexLabError
from ibexlab.base.options import ChoiceOption, Option, SwitchOption
from ibexlab.base.presentation import Tone
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.state import read_options
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.links import show_error
from ibexlab.gui.widgets.basics import button, clear, column, heading, row
from ibexlab.gui.widgets.form_values import await_items, items_arrived, set_text, text_of
from ibexlab.gui.widgets.knob import Knob
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.traces.plan import DEMO, PROBE

if TYPE_CHECKING:
    from ibexlab.traces.scopes.attached import AttachedScopes
    from ibexlab.traces.wiring import Wire

_OF_PROBE, _OF_REAL_SCOPE = ("noise", "weights"), ("address", "board")
# The first two make up the option --scope. The lists are filled when the form is first shown.
_CHOICES = (
    ChoiceOption(
        "sim is the simulated probe, and demo a simulated scope on which to rehearse.",
        name="scope",
        label="Scope",
        choices=(PROBE,),
        default=PROBE,
    ),
    Option("", name="address", label="Scope's address", empty="VISA resource or serial number"),
    ChoiceOption("Whose wiring is shown.", name="board", label="Board", choices=(), default=""),
)


@dataclass(frozen=True)
class Equipment:
    """What is chosen, and what its driver says of that without being contacted."""

    driver: str
    board: str
    given: Mapping[str, str] = field(default_factory=dict)
    declared: Mapping[str, Option] | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    """Of all declared options."""
    wires: Sequence[Wire] = ()
    problem: IbexLabError | None = None


def _scopes_and_boards() -> tuple[list[str], list[str]]:
    from ibexlab.gateware.bitstream.boards import BOARDS
    from ibexlab.traces.scopes import drivers

    return sorted(drivers(), key=lambda name: (name != DEMO, name)), list(BOARDS)


def _describe(found: Equipment, option: Option, text: str) -> Equipment:
    from ibexlab.traces.scopes import driver_named
    from ibexlab.traces.scopes.options import parsed
    from ibexlab.traces.wiring import wiring

    try:
        driver = driver_named(found.driver)
        found = replace(found, declared=driver.declared_options())
        found = replace(
            found, given=read_options([option], {option.name: text}).get(option.name, {})
        )
        if found.declared and driver.Options:
            found = replace(found, values=vars(parsed(driver.Options, found.given)))
        return replace(found, wires=wiring(found.board, found.driver, found.given))
    except IbexLabError as error:
        return replace(found, problem=error)


def align_labels(form: OptionForm) -> None:
    """So that the controls of the forms above each other begin in one line."""
    form.grid.setColumnMinimumWidth(0, form.fontMetrics().horizontalAdvance("Samples per cycle "))


def _text(option: Option, value: Any) -> str:
    if isinstance(option, SwitchOption):
        return "on" if value else "off"
    return "" if value is None else " ".join(option.spell(value))


class InstrumentForm(QWidget):
    """The box of NAME=VALUE holds the driver's options, also while their controls hide it."""

    changed = Signal()
    described = Signal(Equipment)

    def __init__(self, workbench: Workbench, options: Mapping[str, Option]) -> None:
        super().__init__()
        self._workbench = workbench
        self._lists, self._driver, self._usb = (LatestAnswer(self, workbench.report) for _ in "123")
        self._declared = [options[name] for name in (*_OF_PROBE, "scope_options")]
        self.form = OptionForm([*_CHOICES, *self._declared])
        align_labels(self.form)
        self.boxes = self.form.boxes
        self.scope, self.board = self.boxes["scope"], self.boxes["board"]
        self._typed = self.boxes["scope_options"]
        for late in self.scope, self.board:
            await_items(late)
        self.knobs: OptionForm | None = None
        self._knobs_of, self._turned_to = "", ""
        self._knobs_place = column()
        tip = "Look for ChipWhisperers and instruments on USB. No network is searched"
        self.find_button = button("Find on USB", self._find, "link", tip)
        self._found, self._problem = Notice(), Notice()
        top = row(heading("Instrument"), None, self.find_button)
        parts = top, self._found, self.form, self._knobs_place, self._problem
        self.setLayout(column(*parts, spacing=6))

        self.scope.activated.connect(self._drop_foreign_options)
        self.form.changed.connect(self._show_instrument)
        self.form.changed.connect(self.changed)
        self._show_instrument()

    @property
    def driver(self) -> str:
        return text_of(self.scope) or PROBE

    @property
    def simulated(self) -> bool:
        return self.driver in (PROBE, DEMO)

    @property
    def has_gain(self) -> bool:
        return self.knobs is not None and "gain" in self.knobs.boxes

    def values(self) -> dict[str, Any]:
        """Those that are not at their default. Raises InputError."""
        address = "" if self.simulated else self.boxes["address"].text().strip()
        names = _OF_PROBE if self.driver == PROBE else ["scope_options"]
        texts = {name: self.boxes[name].text() for name in names}
        scope = f"{self.driver}:{address}".removesuffix(":")
        return {"scope": scope} | read_options(self._declared, texts)

    def fill(self, texts: Mapping[str, str]) -> None:
        driver, _, address = texts.get("scope", PROBE).partition(":")
        board = texts.get("board") or text_of(self.board) or ""
        self.form.fill({**texts, "scope": driver, "address": address, "board": board})

    def enter_knobs(self) -> None:
        """A key such as F5 leaves the focus in a knob, whose typed value would not count."""
        for knob in self.findChildren(Knob):
            knob.interpretText()

    def set_gain(self, gain: float) -> None:
        if self.knobs:
            set_text(self.knobs.boxes["gain"], f"{gain:g}")

    def lock_choice(self, locked: bool) -> None:
        """A preview follows the options, but must never contact an address that is half typed."""
        for control in self.scope, self.boxes["address"], self.find_button, self._found:
            control.setEnabled(not locked)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.board.count():  # only now, since finding the drivers imports NumPy
            self._lists.forget()
            self._lists.ask(_scopes_and_boards, self._offer)

    def _offer(self, names: Sequence[list[str]]) -> None:
        for late, items in zip((self.scope, self.board), names, strict=True):
            late.addItems(items)
            items_arrived(late)
        self._show_instrument()

    def _drop_foreign_options(self) -> None:
        if self.driver != self._knobs_of:
            self._typed.clear()

    def _show_instrument(self) -> None:
        for name in _OF_PROBE:
            self.form.offer(name, self.driver == PROBE)
        for name in _OF_REAL_SCOPE:
            self.form.offer(name, not self.simulated)
        chosen = Equipment(self.driver, self.board.currentText())
        self._driver.forget()
        if self.driver == PROBE or not self.board.count():
            self._take(chosen)
        else:
            option = self.form.options["scope_options"]
            self._driver.ask(partial(_describe, chosen, option, self._typed.text()), self._take)

    def _take(self, found: Equipment) -> None:
        if found.driver != self._knobs_of or (found.declared and not self.knobs):
            clear(self._knobs_place)
            self._knobs_of, self._turned_to = found.driver, ""
            self.knobs = OptionForm(found.declared.values()) if found.declared else None
            if self.knobs:
                align_labels(self.knobs)
                self._knobs_place.addWidget(self.knobs)
                self.knobs.changed.connect(self._write_options)
        from_knobs = self._typed.text() == self._turned_to != ""
        if self.knobs and found.values and not from_knobs:
            declared, self._turned_to = self.knobs.options, ""
            with QSignalBlocker(self.knobs):
                self.knobs.fill({n: _text(each, found.values[n]) for n, each in declared.items()})
        # Text that the controls cannot show, as from an earlier release, is mended where it stands.
        unreadable = (found.problem is not None and not from_knobs) or self._typed.hasFocus()
        self.form.offer("scope_options", found.driver != PROBE and (not self.knobs or unreadable))
        if found.problem:
            show_error(self._workbench, self._problem, found.problem)
        else:
            self._problem.hide()
        self.described.emit(found)

    def _write_options(self) -> None:
        assert self.knobs is not None
        declared = self.knobs.options
        texts = {name: (text_of(box) or "").strip() for name, box in self.knobs.boxes.items()}
        usual = {name: ("", _text(each, each.default)) for name, each in declared.items()}
        self._turned_to = " ".join(
            f"{n}={text}" for n, text in texts.items() if text not in usual[n]
        )
        self._typed.setText(self._turned_to)

    def _find(self) -> None:
        self._workbench.echo(lambda: plain_command("scopes", "--find"))
        self._found.say(Tone.QUIET, "Looking on USB…")
        self._usb.ask(lambda: traces.find_scopes(), self._offer_found)  # it loads on that thread

    def _offer_found(self, attached: AttachedScopes) -> None:
        verdict = attached.verdict
        others = (f"{each.description}." for each in attached.found if not each.scope)
        links = {
            f"Use {each.title}": partial(self._use, each.scope)
            for each in attached.found
            if each.scope
        }
        detail = "\n".join(filter(None, [verdict.detail, *others, *attached.warnings]))
        self._found.say(verdict.tone, verdict.headline, detail)
        self._found.list_links({**links, "Close": self._found.hide})

    def _use(self, scope: str) -> None:
        same = scope.partition(":")[0] == self.driver
        self.fill({"scope": scope, "scope_options": self._typed.text() * same})
        self._found.hide()
