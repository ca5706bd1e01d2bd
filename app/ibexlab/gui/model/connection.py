"""The target, which outlives the jobs, and the stages that put a program on it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.gui.model.choices import whole_number
from ibexlab.gui.model.state import SIMULATOR, Stage, State

if TYPE_CHECKING:
    from ibexlab.measure.session import Session
    from ibexlab.targets import Target

T = TypeVar("T")


class Connection:
    """Used by one job at a time, on its thread. `publish` takes changes to the State.

    The backend is imported by the first job, so that the window does not wait for it.
    """

    def __init__(self, publish: Callable[..., None]) -> None:
        self._publish = publish
        self._target: Target | None = None
        self._address = ""

    def prepare(self, state: State, stages: Collection[Stage], progress: Progress) -> None:
        """Compile and connect. Compiling is first: a typing error should not wait for a chip."""
        from ibexlab.measure.session import Session
        from ibexlab.targets import connect

        if Stage.COMPILE in stages:
            assert state.experiment is not None
            self._publish(stage=Stage.COMPILE)
            recipe = state.recipe
            program = Session(
                state.experiment,
                parameters=recipe.parameters,
                flags=recipe.flags,
                core=recipe.core,
                progress=progress,
            ).build()
            self._publish(
                program=program, built_from=state.recipe, diagnostics=tuple(program.diagnostics)
            )
            if not state.is_done(Stage.COMPILE):
                sizes = f"{program.code_bytes:,} bytes of code, {program.data_bytes:,} of data"
                progress.note(f"Compiled: {sizes}.")
        if Stage.CONNECT in stages and (self._target is None or self._address != state.address):
            self.close()
            self._publish(stage=Stage.CONNECT)
            # A board is what it is: whether it suits the program shows at the upload.
            core = Core() if state.on_board else state.core
            self._target = connect(state.address, core=core, progress=progress)
            self._address = state.address
            self._publish(identity=self._target.identity)
            progress.note(
                f"Connected to {state.address}, design {self._target.identity.design_hash}."
            )
        self._publish(stage=None)

    def lend(self, state: State, progress: Progress) -> Target:
        """The connected chip, for work that replaces its program."""
        self.prepare(state, [Stage.CONNECT], progress)
        assert self._target is not None
        self._publish(uploaded_hash=None)
        return self._target

    def upload(self, session: Session, *, always: bool) -> None:
        self._publish(stage=Stage.UPLOAD)
        if always or not session.holds_program():
            self._publish(uploaded_hash=None)
            session.upload()
            session.progress.note("Uploaded.")
            self._publish(identity=session.target.identity)  # a simulator takes the new core
        self._publish(uploaded_hash=session.program.image_hash, stage=None)

    def session(self, state: State, progress: Progress, *, aside: bool = False) -> Session:
        """With `aside` it is on a simulator of its own, and has to be closed."""
        from ibexlab.measure.session import Session

        assert state.experiment is not None
        return Session(
            state.experiment,
            parameters=state.recipe.parameters,
            flags=state.recipe.flags,
            core=state.recipe.core,
            target=SIMULATOR if aside else self._target or state.address,
            seed=whole_number(state.stimulus.seed, "seed") or 0,
            max_cycles=whole_number(state.stimulus.max_cycles, "cycle limit"),
            secure_send=state.secure_send,
            progress=progress,
        )

    def guard(self, work: Callable[[Progress], T], progress: Progress) -> T:
        """Do `work`. A target that fails is let go, so that the next job connects afresh."""
        try:
            return work(progress)
        except TargetError:
            with suppress(TargetError):
                self.close()
            raise

    def close(self) -> None:
        target, self._target = self._target, None
        if target is not None:
            self._publish(identity=None, uploaded_hash=None)
            target.close()
