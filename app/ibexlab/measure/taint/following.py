"""One run at a time, with some of its input secret. `taint` builds its report on this."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence

from ibexlab.base import limits
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.ranges import ByteRange
from ibexlab.measure.marks import Replayable, passed_marks
from ibexlab.targets.taint import MarkedBytes, TaintedRun, TaintTracker


class SecretFollower:
    """Works on models of its own, whatever the session's target is. Close it after use.

        with SecretFollower(session, [ByteRange("key")]) as follower:
            for site in follower.follow(inputs, run_seed).sites:
                print(site.use, site.outcomes, site.executions[0])

    Args:
        session: Gives the program, the core, the cycle limit and the kind of random source.
        secrets: A range that reaches beyond an input's value counts as far as that goes.
        releasing: Whether PROACT_PUBLIC has its effect.

    Raises:
        NoReplayError: Only the RTL can run this core.
    """

    def __init__(
        self, session: Replayable, secrets: Sequence[ByteRange], *, releasing: bool = True
    ) -> None:
        self._session, self._secrets = session, secrets
        self._replayer = session.replayer()
        self._tracker = TaintTracker(self._replayer.library)
        self._current: tuple[Inputs, int] = {}, 0
        self._releases = self._read_releases() if releasing and session.program.has_marks else None

    def __enter__(self) -> SecretFollower:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._releases:
            self._releases.close()
        self._replayer.close()

    def follow(self, inputs: Inputs, run_seed: int) -> TaintedRun:
        """Up to the run's end, trap or timeout. `Site.source` is an index into `secrets`."""
        field = self._session.program.interface.input
        secrets = [
            MarkedBytes(field(part.field).address + part.start, len(part.read(inputs)))
            for part in self._secrets
        ]
        self._current = inputs, run_seed
        releases = next(self._releases) if self._releases else []
        chip = self._replayer.accept(inputs, run_seed)
        return self._tracker.follow(chip, secrets, releases, self._session.progress)

    def _read_releases(self) -> Generator[list[MarkedBytes], None, None]:
        """Each item is for the run that is current when it is asked for."""

        def runs() -> Iterator[tuple[Inputs, int]]:
            while True:
                yield self._current

        most = limits.RELEASES.most + 1
        for passages in passed_marks(self._session, runs(), lambda mark: mark.name is None, most):
            limits.RELEASES.check(len(passages))
            yield [MarkedBytes(each.values[0], each.values[1], each.cycle) for each in passages]
