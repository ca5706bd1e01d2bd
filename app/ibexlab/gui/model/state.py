"""The one value from which every control takes its text, and whether it is enabled."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ibexlab.base.errors import IbexLabError
from ibexlab.base.options import Option, SwitchOption, options_of
from ibexlab.chip.core import Core
from ibexlab.chip.identity import Identity
from ibexlab.experiment.experiment import Configuration, Experiment
from ibexlab.experiment.hexdata import file_of
from ibexlab.experiment.interface import Field, Interface
from ibexlab.experiment.parameters import defaults
from ibexlab.measure.session import Session
from ibexlab.targets.address import DEFAULT_TARGET, Address, TargetKind

if TYPE_CHECKING:
    from ibexlab.toolchain.diagnostics import Diagnostic
    from ibexlab.toolchain.program import Program

PLAIN_CORE = "ibex"
_OWN_CONTROLS = "parameters", "flags", "compiler", "core", "target", "secure_send", "waves"
SESSION_OPTIONS = [each for each in options_of(Session).values() if each.name not in _OWN_CONTROLS]
"""Those that every page offers, with the same values."""
RUN_SEED = options_of(Session.run)["run_seed"]


def read_options(options: Iterable[Option], texts: Mapping[str, str]) -> dict[str, Any]:
    """The checked values of what was typed, less those that are empty or the default."""
    values = {}
    for option in options:
        # An error names the option by its flag, and in the window that is its label.
        named = replace(option, flag=f"“{option.label}”")
        if words := option.split(texts.get(option.name, "")):
            value = words == ["on"] if isinstance(option, SwitchOption) else named.parse(words)
            if (value := named.check(value)) != option.default:
                values[option.name] = value
    return values


def data_text(text: str) -> str:
    """Hex as it is, and an @FILE by its full name."""
    return f"@{file.absolute()}" if (file := file_of(text)) else text


class Stage(Enum):
    """What precedes a measurement."""

    CONNECT = "Connect"
    COMPILE = "Compile"
    UPLOAD = "Upload"


@dataclass(frozen=True)
class Recipe:
    """What a program is made from."""

    path: Path | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)
    flags: str = ""
    core: str = PLAIN_CORE
    """As it was chosen. The configuration's has what the experiment needs as well."""
    revision: int = 0
    """Counts the changes to the sources on disk."""
    compiler: str = ""
    """Empty for the manifest's."""


@dataclass(frozen=True)
class Stimulus:
    """What a run is given, as it was typed: numbers too are read only when a job starts."""

    fields: Mapping[str, str] = field(default_factory=dict)
    """Hex or @FILE. A field that is missing here has its example."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The SESSION_OPTIONS, the chunk size and the run seed, by name. None of them is empty."""

    def text(self, of: Field) -> str:
        return self.fields.get(of.name, (of.example or b"").hex())


@dataclass(frozen=True)
class Background:
    """A job that goes on beside the others, or that has ended there without being looked at."""

    place: str
    """Where its result is shown, as in "the Traces page". A place has one such job at a time."""
    subject: str
    """As in "the capture of aes"."""
    holds: tuple[str, ...] = ()
    """What no other job gets meanwhile: its place, and perhaps a board and a scope."""
    board: str | None = None
    stopping: bool = False
    ended: bool = False
    error: IbexLabError | None = None


def as_sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class State:
    experiment: Experiment | None = None
    files: tuple[Path, ...] = ()
    recipe: Recipe = field(default_factory=Recipe)
    configuration: Configuration | None = None
    """None while the manifest or the choice of parameters is wrong."""
    stimulus: Stimulus = field(default_factory=Stimulus)
    unsaved: bool = False

    address: str = DEFAULT_TARGET
    secure_send: bool = False
    identity: Identity | None = None
    """None until connected."""
    program: Program | None = None
    built_from: Recipe | None = None
    uploaded_hash: str | None = None
    read_back: bool = False
    """Whether that upload was by secure send."""

    job: str | None = None
    stage: Stage | None = None
    """The stage that the job is in, or in which it ended with `error`."""
    stopping: bool = False
    background: Mapping[str, Background] = field(default_factory=dict)
    """By place. They outlive a change of experiment."""
    error: IbexLabError | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    last_command: str = ""
    """The command line that does what was last asked for."""

    @property
    def idle(self) -> bool:
        """Whether a job can start. Others may be going on in the background."""
        return self.job is None

    @property
    def ongoing(self) -> dict[str, Background]:
        return {place: each for place, each in self.background.items() if not each.ended}

    @property
    def at_rest(self) -> bool:
        return self.idle and not self.ongoing

    def within(self, place: str | None) -> State:
        """As the controls of a place see it: its job in the background is a job like any other."""
        job = self.ongoing.get(place or "") if self.idle else None
        return replace(self, job=job.subject, stopping=job.stopping) if job else self

    def why_held(self, *wanted: str | None) -> str | None:
        """Why one of these boards, scopes or places is not to be had, if so."""
        for name in wanted:
            for each in self.ongoing.values():
                if name in each.holds:
                    return f"{as_sentence(each.subject)} is using {name}."
        return None

    @property
    def target_free(self) -> bool:
        return self.idle and not self.why_held(self.address)

    @property
    def ready(self) -> bool:
        return self.idle and self.experiment is not None

    @property
    def editable(self) -> bool:
        """Whether files can be added to the experiment."""
        experiment = self.experiment
        return experiment is not None and not (experiment.bundled or experiment.prebuilt)

    @property
    def kind(self) -> TargetKind:
        return Address.parse(self.address).kind

    @property
    def target_name(self) -> str:
        return self.address if self.kind.place else self.kind.title

    @property
    def observed(self) -> State:
        """With a target that shows each cycle: this one if it can, and else the simulator."""
        return replace(self, address=str(Address.parse(self.address).observer))

    @property
    def simulated(self) -> bool | None:
        """Only the chip knows, since a port may lead to a simulator too. None until it has said."""
        return self.identity.simulated if self.identity else self.kind.simulated

    @property
    def core(self) -> Core:
        return self.configuration.core if self.configuration else Core()

    @property
    def interface(self) -> Interface | None:
        if self.program and self.experiment and self.experiment.prebuilt:
            return self.program.interface
        return self.configuration.interface if self.configuration else None

    @property
    def edited_fields(self) -> dict[str, str]:
        """What was typed for the fields that the program has now."""
        typed, inputs = self.stimulus.fields, self.interface.inputs if self.interface else ()
        return {each.name: typed[each.name] for each in inputs if each.name in typed}

    @property
    def build_values(self) -> dict[str, Any]:
        """The arguments of a Session that say what is built."""
        assert self.experiment is not None
        recipe, default = self.recipe, defaults(self.experiment.manifest)
        chosen = {name: v for name, v in recipe.parameters.items() if v != default.get(name)}
        flags = (recipe.flags.strip(),) if recipe.flags.strip() else ()
        compiler = {"compiler": recipe.compiler} if recipe.compiler else {}
        return {"parameters": chosen, "flags": flags, **compiler, "core": recipe.core}

    def run_values(self) -> dict[str, Any]:
        """Those that say how it is run. Raises InputError."""
        typed = read_options(SESSION_OPTIONS, self.stimulus.options)
        return typed | {"target": self.address, "secure_send": self.secure_send}

    def input_values(self, fields: Mapping[str, str]) -> dict[str, Any]:
        """Typed fields as the options `input` and `fields`."""
        others = {name: data_text(text) for name, text in fields.items()}
        primary = others.pop(self.interface.primary, None) if self.interface else None
        return {"input": primary, "fields": others}

    def single_run(self) -> dict[str, Any]:
        """The options that make the Run page's run, for it and for others. Raises InputError."""
        return self.input_values(self.edited_fields) | read_options(
            [RUN_SEED], self.stimulus.options
        )

    def can_do(self, stage: Stage) -> bool:
        if stage is Stage.COMPILE:
            return self.ready
        return self.target_free and (stage is Stage.CONNECT or self.ready)

    def is_done(self, stage: Stage) -> bool:
        if stage is Stage.CONNECT:
            return self.identity is not None
        if self.program is None or self.unsaved or self.built_from != self.recipe:
            return False
        return stage is Stage.COMPILE or self.uploaded_hash == self.program.image_hash

    def outdates(self, basis: State, *, parameters: bool = True) -> str | None:
        """Why a result made in `basis` no longer belongs to what the window shows, if so.

        `parameters` says whether it used the chosen parameters, flags and core.
        """
        then, now = basis.recipe, self.recipe
        if then.path != now.path:
            return "Another experiment is open"
        if parameters and then.parameters != now.parameters:
            return "The parameters have changed"
        if parameters and then.flags != now.flags:
            return "The compiler flags have changed"
        if parameters and then.compiler != now.compiler:
            return "The compiler has changed"
        if parameters and then.core != now.core:
            return "The core has changed"
        if self.unsaved or then.revision != now.revision:
            return "The sources have changed"
        for option in SESSION_OPTIONS:
            if basis.stimulus.options.get(option.name) != self.stimulus.options.get(option.name):
                return f"The {option.label.lower()} has changed"
        return "The target has changed" if basis.address != self.address else None
