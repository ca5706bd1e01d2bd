"""The target, which outlives the jobs, and the stages that put a program on it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, TypeVar

from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import Stage, State
from ibexlab.measure.session import Session
from ibexlab.targets import Target, connect

T = TypeVar("T")


class Connection:
    """Used by the job in the foreground, on its thread. `publish` takes new State values by name.

    A job that goes to the background takes its target along. A simulator is then that job's alone.
    A board stays connected for the window too, which starts nothing on it until the job has ended.
    """

    def __init__(self, publish: Callable[..., None]) -> None:
        self._publish = publish
        self._target: Target | None = None
        self._address = ""
        self._lent: list[Target] = []
        self._lock = threading.Lock()  # a job in the background returns its target at any time

    def run(self, job: Job[T], context: Context) -> T:
        """Prepare what a job needs, and do it. If the target fails, the next job reconnects."""
        detached, taken = False, None

        def detach() -> None:
            nonlocal detached, taken
            if not detached:
                detached, taken = True, self._lend(job.needs, context.state)
                context.detach()

        failed = False
        try:
            with ExitStack() as stack:
                return job.work(self._prepare(job.needs, replace(context, detach=detach), stack))
        except TargetError:
            failed = True
            raise
        finally:
            with suppress(TargetError):
                if taken:
                    self._take_back(taken, failed=failed)
                elif failed and not detached:
                    self.close()

    def _lend(self, needs: Needs, state: State) -> Target | None:
        observing = needs is Needs.OBSERVABLE_SESSION and state.kind.observable
        if not (target := self._target if observing or needs.on_target else None):
            return None
        with self._lock:
            self._lent.append(target)
        if not state.kind.exclusive:
            self.close()
        return target

    def _take_back(self, target: Target, *, failed: bool) -> None:
        with self._lock:
            self._lent.remove(target)
            if self._target is target:
                if not failed:
                    return
                self._target = None
                self._publish(identity=None, uploaded_hash=None)
        target.close()

    def _prepare(self, needs: Needs, context: Context, stack: ExitStack) -> Context:
        state, progress = context.state, context.progress
        if needs is Needs.FREE_TARGET or (needs is Needs.SOURCES and state.kind.exclusive):
            self.close()
        if needs is Needs.TARGET:
            target = self.connect(context)
            self._publish(uploaded_hash=None)
            return replace(context, _target=target)
        if needs.program:  # before connecting, since a typing error should not wait for a chip
            self._compile(state, progress)
        if needs is Needs.OBSERVABLE_SESSION and not state.kind.observable:
            session = stack.enter_context(_session(state, state.observed.address, progress))
            return replace(context, _session=session)
        if needs in (Needs.SESSION, Needs.OBSERVABLE_SESSION):
            return replace(context, _session=self.upload(context, always=False))
        return context

    def _compile(self, state: State, progress: Progress) -> None:
        assert state.experiment is not None
        self._publish(stage=Stage.COMPILE)
        program = Session(state.experiment, **state.build_values, progress=progress).build()
        diagnostics = tuple(program.diagnostics)
        self._publish(program=program, built_from=state.recipe, diagnostics=diagnostics, stage=None)
        if not state.is_done(Stage.COMPILE):
            sizes = f"{program.code_bytes:,} bytes of code, {program.data_bytes:,} of data"
            progress.note(f"Compiled: {sizes}.")

    def connect(self, context: Context) -> Target:
        state = context.state
        if self._target is None or self._address != state.address:
            self.close()
            self._publish(stage=Stage.CONNECT)
            # A board's core is fixed. Whether it suits the program shows at the upload.
            core = Core() if state.kind.exclusive else state.core
            self._target = connect(state.address, core=core, progress=context.progress)
            self._address, identity = state.address, self._target.identity
            self._publish(identity=identity, stage=None)
            context.progress.note(f"Connected to {state.address}, design {identity.design_hash}.")
        return self._target

    def upload(self, context: Context, *, always: bool = True) -> Session:
        session = _session(context.state, self.connect(context), context.progress)
        self._publish(stage=Stage.UPLOAD)
        if always or not session.holds_program():
            self._publish(uploaded_hash=None)
            session.upload()
            verified = ", and read back unchanged" * session.secure_send
            session.progress.note(f"Uploaded{verified}.")
            # A simulator has taken the new core, if there is one.
            self._publish(identity=session.target.identity, read_back=session.secure_send)
        self._publish(uploaded_hash=session.program.image_hash, stage=None)
        return session

    def close(self) -> None:
        with self._lock:
            target, self._target = self._target, None
            in_use = target in self._lent
        if target is not None:
            self._publish(identity=None, uploaded_hash=None)
            if not in_use:
                target.close()


def _session(state: State, target: str | Target, progress: Progress) -> Session:
    assert state.experiment is not None
    values: dict[str, Any] = state.build_values | state.run_values() | {"target": target}
    return Session(state.experiment, **values, progress=progress)
