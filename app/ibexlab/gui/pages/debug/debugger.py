"""One session of debugging: it moves through the run, and says what it finds at each stop."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ibexlab.base.presentation import Place, Text, Tone
from ibexlab.debugger.gdb import gdb_arguments
from ibexlab.debugger.server import Standing
from ibexlab.debugger.values import Variable
from ibexlab.gui.model.breakpoints import Breakpoint, Breakpoints
from ibexlab.gui.pages.debug import inspection
from ibexlab.gui.pages.debug.inspection import StackFrame, Whereabouts
from ibexlab.gui.pages.debug.machine import GdbReply, Machine, Task, ask, console, quoted
from ibexlab.gui.pages.debug.opening import Opened

_SETTINGS = (
    "print elements 256",
    "print repeats unlimited",
    "print symbol off",
    "print frame-arguments none",
    "may-call-functions off",
    "breakpoint pending off",
    "max-value-size unlimited",
)
_REFUSALS = {
    "outermost frame": "There is no caller to step out to.",
    "Cannot find bounds": "There are no source lines here. Step by instruction.",
}
_MOST_MOVES_AHEAD = 2  # a key that is held down must not leave a long queue behind
_NOTHING = Text("", Tone.QUIET)


@dataclass(frozen=True)
class Halt:
    """All that the page shows of a stop."""

    standing: Standing
    reason: Text
    frames: Sequence[StackFrame]
    level: int = 0
    """Of the selected frame, to which the variables belong."""
    variables: Mapping[str, Sequence[Variable]] = field(default_factory=dict)
    """By the title of their group."""

    @property
    def place(self) -> Place | None:
        return self.frames[self.level].place if self.frames else None


class Debugger(QObject):
    halted = Signal(Halt)
    said = Signal(Text)
    """Something that the user should know, while the program stays where it is."""
    changed = Signal()
    """`moving` or `watchpoints` has."""
    located = Signal(object)
    """The address that `locate` was asked for."""

    def __init__(self, parent: QObject, opened: Opened, breakpoints: Breakpoints) -> None:
        super().__init__(parent)
        self._server, self._breakpoints = opened.server, breakpoints
        self.machine = Machine(self, opened.gdb, gdb_arguments(opened.server))
        self.halt: Halt | None = None
        self.expressions: list[str] = []
        self.watchpoints: dict[str, str] = {}
        """What each watches, by GDB's number."""
        self._numbers: dict[Breakpoint, str | None] = {}
        self._globals: list[Variable] = []
        self._notices: list[str] = []
        self._moves = 0
        self._interruptions = 0
        breakpoints.edited.connect(self._on_breakpoints_edited)

    @property
    def moving(self) -> bool:
        return self._moves > 0

    def close(self) -> None:
        self._breakpoints.edited.disconnect(self._on_breakpoints_edited)
        self.machine.close()
        self._server.close()

    # Each of these returns at once.

    def begin(self, *, run: bool, to: Place | None = None) -> None:
        """With `run`, go on `to` a line, or else to the first breakpoint, or else to main."""
        self._move(self._begin(run, to))

    def resume(self, command: str, *, backwards: bool = False) -> None:
        """`command` is what follows -exec- in GDB's name for it, such as next."""
        self._move(self._resume(command, backwards))

    def run_to(self, place: Place, *, backwards: bool = False) -> None:
        self._move(self._run_to(_location(place), backwards))

    def go_to(self, cycle: int) -> None:
        self._move(self._go_to(cycle))

    def go_to_writer(self, of: Whereabouts | str) -> None:
        """Of a register or some bytes, or of an expression's value."""
        self._move(self._go_to_writer(of))

    def interrupt(self) -> None:
        if self.moving:
            self._interruptions += 1
            self._server.interrupt()

    def warn(self, text: str) -> None:
        self.said.emit(_warning(text))

    def select_frame(self, level: int) -> None:
        self.machine.do(self._look_again(level))

    def show_expressions(self, expressions: Sequence[str]) -> None:
        self.expressions = list(expressions)
        self.machine.do(self._look_again())

    def watch(self, expression: str, *, reads: bool = False) -> None:
        self.machine.do(self._watch(expression, "rwatch" if reads else "watch"))

    def unwatch(self, number: str) -> None:
        self.machine.do(self._unwatch(number))

    def locate(self, expression: str) -> None:
        self.machine.do(self._locate(expression))

    # Moving. Each of these tasks gives the reason for which it has stopped.

    def _move(self, move: Task[Text]) -> None:
        if self._moves < _MOST_MOVES_AHEAD:
            self._moves += 1
            self.changed.emit()
            self.machine.do(self._moving(move, self._interruptions))

    def _moving(self, move: Task[Text], interruptions: int) -> Task[None]:
        if interruptions == self._interruptions:  # an interrupt also drops the moves that wait
            self._server.forget_interrupt()
            reason = yield from move
            frames = yield from inspection.frames()
            level = next((level for level, frame in enumerate(frames) if frame.place), 0)
            yield from self._look(Halt(self._server.standing(), reason, frames, level))
            self._give_notices()
        self._moves -= 1
        self.changed.emit()

    def _begin(self, run: bool, to: Place | None) -> Task[Text]:
        yield [f"-gdb-set {setting}" for setting in _SETTINGS]
        if error := (yield from ask(f"-target-select remote {self._server.line}")).error:
            self.machine.died.emit(f"GDB cannot reach the model: {error}")
        self._globals = yield from inspection.global_variables(self._server.program.dependencies)
        yield from self._set_breakpoints()
        if not run or self._server.program.elf is None:
            return _NOTHING
        if to is None and any(self._numbers.values()):
            return (yield from self._resume("continue", backwards=False))
        return (yield from self._run_to(_location(to) if to else "main", backwards=False))

    def _resume(self, command: str, backwards: bool) -> Task[Text]:
        if not backwards and (ending := self._server.standing().ending):
            return _warning(f"{ending} From here you can only go back.")
        reply = yield from ask(f"-exec-{command}{' --reverse' * backwards}")
        return self._reason(reply, backwards)

    def _run_to(self, location: str, backwards: bool) -> Task[Text]:
        stop = yield from ask(f"-break-insert {location}")
        if stop.error:
            return Text("There is no code at that line.", Tone.WARNING)
        reason = yield from self._resume("continue", backwards)
        yield [f"-break-delete {stop.values['bkpt']['number']}"]
        return reason

    def _go_to(self, cycle: int) -> Task[Text]:
        said = yield from self._jump(f"goto {cycle}")
        return self._at_an_end() or (_NOTHING if said.startswith("At") else _warning(said))

    def _go_to_writer(self, of: Whereabouts | str) -> Task[Text]:
        storage = of if isinstance(of, Whereabouts) else (yield from inspection.storage_of(of))
        if isinstance(storage, str):
            return _warning(storage)
        where, size = storage
        said = yield from self._jump(
            f"writer {where}" if isinstance(where, str) else f"writer {where:#x},{size}"
        )
        name = where if isinstance(where, str) else f"{where:#x}"
        name = _plain(of) if isinstance(of, str) else name
        if said.startswith("No instruction"):
            return _warning(f"No instruction has written {name} since the start of the run.")
        if not said.startswith("At"):
            return _warning(said)
        return Text(f"This instruction is about to write {name}.", Tone.STRONG)

    def _jump(self, command: str) -> Task[str]:
        # Enabling a watchpoint makes it read its value anew.
        renewals = [f"-break-{do} {n}" for n in self.watchpoints for do in ("disable", "enable")]
        jump = console(f"monitor {command} quietly")
        answer, *_ = yield [jump, console("maintenance flush register-cache"), *renewals]
        return answer.error or answer.said.strip()

    def _reason(self, reply: GdbReply, backwards: bool) -> Text:
        stop = reply.values
        if reply.error:
            plainer = (text for sign, text in _REFUSALS.items() if sign in reply.error)
            return _warning(next(plainer, reply.error))
        if "wpnum" in stop:
            gone = self.watchpoints.pop(stop["wpnum"], "")
            return _warning(f"The watchpoint on {gone} is removed: its block has been left.")
        if watch := stop.get("wpt") or stop.get("hw-rwpt"):
            return _watched(self.watchpoints.get(watch["number"], ""), stop["value"], backwards)
        if ending := self._at_an_end():
            return ending
        if stop.get("signal-name") == "SIGINT":
            return _warning("Interrupted.")
        for each, number in self._numbers.items():
            if number and number == stop.get("bkptno"):
                condition = f", since {each.condition}" * bool(each.condition)
                return Text(f"At the breakpoint {each.place}{condition}.", Tone.STRONG)
        if "return-value" in stop:
            return Text(f"It returned {stop['return-value']}.", Tone.STRONG)
        return _NOTHING

    def _at_an_end(self) -> Text | None:
        standing = self._server.standing()
        if standing.ending:
            return Text(standing.ending, Tone.STRONG if standing.exits else Tone.BAD)
        return Text("This is the start of the run.", Tone.STRONG) if standing.first else None

    # Looking

    def _look(self, halt: Halt) -> Task[None]:
        yield [f"-stack-select-frame {halt.level}"]
        groups = {
            "Expressions": [Variable(text, text, "") for text in self.expressions],
            "Locals": (yield from inspection.local_variables()),
            "Globals": self._globals,
        }
        for title, values in groups.items():
            groups[title] = yield from inspection.evaluated(values)
        self._globals = groups["Globals"]
        self.halt = replace(halt, variables=groups)
        self.halted.emit(self.halt)

    def _look_again(self, level: int | None = None) -> Task[None]:
        if halt := self.halt:
            chosen = halt.level if level is None or level >= len(halt.frames) else level
            yield from self._look(replace(halt, level=chosen))

    def _locate(self, expression: str) -> Task[None]:
        if (address := (yield from inspection.address_to_show(expression))) is None:
            self.warn(f"{expression} has no address here.")
        else:
            self.located.emit(address)

    # Breakpoints and watchpoints

    def _on_breakpoints_edited(self) -> None:
        def task() -> Task[None]:
            yield from self._set_breakpoints()
            self._give_notices()

        self.machine.do(task())

    def _set_breakpoints(self) -> Task[None]:
        wanted = list(self._breakpoints)
        gone = [self._numbers.pop(each) for each in list(self._numbers) if each not in wanted]
        yield [f"-break-delete {number}" for number in gone if number]
        for each in (each for each in wanted if each not in self._numbers):
            condition = f"-c {quoted(each.condition)} " * bool(each.condition)
            reply = yield from ask(f"-break-insert {condition}{_location(each.place)}")
            if reply.error:
                self._numbers[each] = None
                no_code = re.match("No (line|source file|compiled code)", reply.error)
                problem = "This build has no code there." if no_code else reply.error
                self._notices.append(f"No breakpoint at {each.place}. {problem}")
                self._breakpoints.note_outcome(each, each.line, problem)
                continue
            self._numbers[each] = reply.values["bkpt"]["number"]
            if (line := inspection.first_line_of(reply.values["bkpt"], each.line)) != each.line:
                moved = f"{each.place} has no code, so its breakpoint has moved to line {line}."
                self._notices.append(moved)
            self._breakpoints.note_outcome(each, line)

    def _give_notices(self) -> None:
        notices, self._notices = self._notices, []
        if notices:
            self.warn(" ".join(notices))

    def _watch(self, expression: str, command: str) -> Task[None]:
        """By its address if it has one, so that it outlives its block in either direction."""
        reply = yield from ask(console(f"{command} -location {expression}"))
        if reply.error:
            reply = yield from ask(console(f"{command} {expression}"))
        if made := re.search(r"atchpoint (\d+):", reply.said):
            self.watchpoints[made[1]] = "reads of " * (command == "rwatch") + _plain(expression)
            self.said.emit(Text(f"Watching {self.watchpoints[made[1]]}.", Tone.STRONG))
            self.changed.emit()
        else:
            self.warn(f"Cannot watch {expression}. {reply.error}")

    def _unwatch(self, number: str) -> Task[None]:
        self.watchpoints.pop(number, None)
        yield [f"-break-delete {number}"]
        self.changed.emit()


def _location(place: Place) -> str:
    return f"--source {quoted(str(place.file))} --line {place.line}"


def _plain(expression: str) -> str:
    """Without the scope by which a global is told from a local of its name."""
    return re.sub(r"(?:'[^']*'|(?<!\w))::", "", expression)


def _warning(text: str) -> Text:
    return Text(text, Tone.WARNING)


def _watched(what: str, value: Mapping[str, Any], backwards: bool) -> Text:
    if "old" not in value:
        return Text(f"One of the {what}.", Tone.STRONG)
    old, new = (_brief(value[key]) for key in ("old", "new"))
    if backwards:
        return Text(f"{what} is about to change from {new} to {old}.", Tone.STRONG)
    return Text(f"{what} has changed from {old} to {new}.", Tone.STRONG)


def _brief(value: str) -> str:
    """A number in hex, as all others are shown, without the character that it may also be."""
    number = re.fullmatch(r"(\d+)(?: '.*')?", value)
    return hex(int(number[1])) if number else value[:40] + "…" * (len(value) > 40)
