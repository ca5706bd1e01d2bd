"""Dealing out tasks to worker processes and to this one, and keeping their outcomes in order."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any, Generic, TypeVar

from ibexlab.base.errors import ToolError
from ibexlab.measure.session import Session
from ibexlab.measure.worker import Worker, WorkerReply, briefing

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_TASKS_A_WORKER = 3  # so that it is not idle while this process is busy with a task of its own
_POLL_SECONDS = 0.05


@dataclass
class _Turn:
    """A task's place in the order."""

    task: Any
    reply: WorkerReply | None = None
    error: Exception | None = None

    @property
    def over(self) -> bool:
        return self.reply is not None or self.error is not None


class Pool(Generic[Task, Outcome]):
    def __init__(
        self, session: Session, work: Callable[[Session, Task], Outcome], workers: int
    ) -> None:
        self._session = session
        self._work = work
        self._count = workers
        self._briefing = briefing(session, work)
        self._turns: deque[_Turn] = deque()
        self._workers: list[Worker] = []
        self._briefed: set[Worker] = set()
        self._joined: dict[Worker, deque[_Turn]] = {}
        self._exhausted = self._warned = False

    def outcomes(self, tasks: Iterator[Task]) -> Iterator[Outcome]:
        most_ahead = 2 * _TASKS_A_WORKER * (1 + self._count)

        self._workers.extend(Worker() for _ in range(self._count))
        while self._turns or not self._exhausted:
            self._listen(0)
            for worker, its_turns in self._joined.items():
                while len(its_turns) < _TASKS_A_WORKER and (turn := self._take(tasks, most_ahead)):
                    worker.send(pickle.dumps(turn.task))
                    its_turns.append(turn)
            if self._turns and self._turns[0].over:
                yield self._outcome(self._turns.popleft())
                continue
            self._session.progress.check()
            if turn := self._take(tasks, most_ahead):
                try:
                    turn.reply = WorkerReply(self._work(self._session, turn.task))
                except Exception as error:  # noqa: BLE001 - raised in its turn
                    turn.error, self._exhausted = error, True
            elif self._turns and not self._turns[0].over:
                self._listen(_POLL_SECONDS)

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()

    def _take(self, tasks: Iterator[Task], most_ahead: int) -> _Turn | None:
        if self._exhausted or len(self._turns) >= most_ahead or self._session.progress.cancelled:
            return None
        try:
            self._turns.append(_Turn(next(tasks)))
        except StopIteration:
            self._exhausted = True
        except Exception as error:  # noqa: BLE001 - raised in its turn
            self._turns.append(_Turn(None, error=error))
            self._exhausted = True
        return None if self._exhausted else self._turns[-1]

    def _outcome(self, turn: _Turn) -> Outcome:
        if turn.error is not None:
            raise turn.error
        assert turn.reply is not None
        if turn.reply.failure is not None:
            # Doing it again here raises the error as it is, with its cause and its traceback.
            return self._work(self._session, turn.task)
        outcome: Outcome = turn.reply.outcome
        return outcome

    def _listen(self, seconds: float) -> None:
        ready = wait([worker.connection for worker in self._workers], seconds)
        for worker in [worker for worker in self._workers if worker.connection in ready]:
            if worker not in self._joined:
                self._welcome(worker)
                continue
            while worker.connection.poll():
                reply = worker.receive()
                self._joined[worker].popleft().reply = reply

    def _welcome(self, worker: Worker) -> None:
        try:
            failure = worker.receive().failure
        except ToolError as error:
            failure = error.cause
        if failure is not None:
            self._workers.remove(worker)
            worker.close()
            if not self._warned:
                self._session.progress.note(f"The work goes on with fewer processes. {failure}")
            self._warned = True
        elif worker in self._briefed:
            self._joined[worker] = deque()
        else:
            worker.send(self._briefing)
            self._briefed.add(worker)
