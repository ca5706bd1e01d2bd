"""Following the varied data, and searching for an input that sampling would hardly meet."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from ibexlab.base.errors import InputError
from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.replay import NoReplayError
from ibexlab.measure.session import Session
from ibexlab.measure.taint.findings import Reached, TaintFinding, findings_of
from ibexlab.measure.taint.following import SecretFollower
from ibexlab.measure.timing.inputs import Trials
from ibexlab.measure.timing.running import run_trials, with_cycle_limit
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.timing.suspects import Followed
from ibexlab.measure.timing.trials import Trial
from ibexlab.measure.timing.turning import Compared, Probe, descend, substitute
from ibexlab.targets import REFERENCE_TARGET
from ibexlab.targets.taint import Execution, Site, Use

_FIRST_RUNS, _MOST_GROUPS = 4, 8  # that are followed
_EXECUTIONS = 8  # a site keeps so many in a row

# The search ends at the first of these. None is a time, so that its result can be repeated.
_MOST_TRIES, _MOST_TRIES_A_GOAL = 12_000, 6_000
_MOST_CYCLES = 100_000_000
_MOST_TIMED = 128
_SITE_COST = 500  # in cycles, for reading one of a run's sites
_GENERATOR_COST = 8  # in tries, for a call of the user's Python


class _Goal(NamedTuple):
    """One execution of a site."""

    address: int
    use: Use
    timed: bool
    turn: int


class _GoalOverError(Exception):
    """The goal is met, or no more may be spent on it."""


def search(session: Session, timing: Timing, trials: Trials, more: Sequence[Trial]) -> None:
    """Set `timing.followed`, and add two runs that differ if there prove to be any.

    `more` are runs to follow that are not among those of `timing`.
    """
    starts = [*timing.trials[:_FIRST_RUNS], *[*timing.firsts.values()][:_MOST_GROUPS], *more]
    starts = list({tuple(start.inputs.items()): start for start in starts}.values())
    if not trials.free_form:  # a generator may keep a field fixed, such as a mode
        changing = [part for part in trials.varied if _changes(part.field, timing.trials)]
        trials = replace(trials, varied=changing)
    bounded = with_cycle_limit(session, 4 * max(start.elapsed for start in starts) + 10_000)
    try:
        # A release excuses a suspect, but no measured difference. So the search ignores it.
        follower = SecretFollower(bounded, trials.varied, releasing=False)
    except NoReplayError as error:
        timing.followed = Followed(why_not=error.cause)
        return
    with follower:
        searcher = _Searcher(session, timing, trials, follower, starts)
        if trials.made_valid:
            searcher.run()
    timing.followed = searcher.outcome(bounded)
    if searcher.pair:
        first, second = searcher.pair
        if first is not timing.firsts.get(first.group):
            timing.add(first)
        timing.add(second)


class _Searcher:
    """Works towards each execution that has gone only one way.

    An input that takes a new way is timed. If it differs from no other, it may have led to further
    comparisons, which become goals in turn.
    """

    def __init__(
        self,
        session: Session,
        timing: Timing,
        trials: Trials,
        follower: SecretFollower,
        starts: Sequence[Trial],
    ) -> None:
        self.pair: tuple[Trial, Trial] | None = None
        self._session, self._timing, self._trials = session, timing, trials
        self._follower, self._starts = follower, starts
        self._seed = run_seed(session.options.seed, 0)
        self._rng = Random(f"{session.options.seed}/search")
        self._firsts = dict(timing.firsts)
        self._reached: dict[tuple[int, Use], Reached] = {}
        self._ways: dict[_Goal, set[int]] = {}
        self._drafts: dict[_Goal, Inputs] = {}
        """For each goal, an input that gets there."""
        self._seen: set[Hashable] = set()
        self._has_source: dict[int, bool] = {}
        self._tries = self._spent = self._cycles = self._timed = 0
        for start in starts:
            session.progress.step("Following the varied data")
            self._firsts.setdefault(start.group, start)
            sites = self._follow(start.inputs)
            self._seen.update(_features(sites))
            self._record(start.inputs, start.inputs, sites)

    def run(self) -> None:
        """Substitution is cheap, so every goal gets that before any gets a descent."""
        substituted: set[_Goal] = set()
        descended: set[_Goal] = set()
        while not self._is_over:
            goals = [goal for goal, ways in self._ways.items() if len(ways) == 1]
            goals = [goal for goal in goals if goal not in descended]
            if not goals:
                return
            goal = min(goals, key=lambda goal: (goal in substituted, not goal.timed, goal.turn))
            stage = descended if goal in substituted else substituted
            stage.add(goal)
            probe, draft = self._probe_for(goal), self._drafts[goal]
            with contextlib.suppress(_GoalOverError):
                if (values := probe(draft)) is None:
                    continue
                if stage is substituted:
                    substitute(draft, values, self._trials.varied, probe)
                else:
                    descend(draft, values, self._trials.varied, probe, self._rng)

    def outcome(self, bounded: Session) -> Followed:
        one_way = {goal[:2] for goal, ways in self._ways.items() if goal.timed and len(ways) == 1}
        released = self._released(bounded)
        unturned = self._findings(one_way - released)
        turned = [] if self.pair else self._findings(self._reached.keys() - one_way - released)
        accepted = (each for each in (*unturned, *turned) if each.accepted)
        return Followed(
            runs=len(self._starts),
            tries=self._tries,
            unturned=tuple(each for each in unturned if not each.accepted),
            turned=tuple(each for each in turned if not each.accepted),
            excused=(*accepted, *self._findings(released)),
            found_pair=self.pair is not None,
        )

    @property
    def _is_over(self) -> bool:
        spent = self._spent / _MOST_TRIES, self._cycles / _MOST_CYCLES, self._timed / _MOST_TIMED
        return self.pair is not None or max(spent) >= 1

    def _probe_for(self, goal: _Goal) -> Probe:
        most = self._spent + _MOST_TRIES_A_GOAL

        def probe(draft: Inputs) -> Compared | None:
            if self._is_over or self._spent >= most or len(self._ways[goal]) > 1:
                raise _GoalOverError
            execution = dict(_executions(self._try(draft))).get(goal)
            return execution and Compared.of(goal.use, execution)

        return probe

    def _try(self, draft: Inputs) -> list[Site]:
        assert self._trials.made_valid
        self._tries += 1
        self._spent += 1 if self._trials.free_form else _GENERATOR_COST
        self._session.progress.step("Searching for an input that takes another way")
        try:
            inputs = self._trials.made_valid(draft)
        except InputError:  # a generator need not serve every draft
            return []
        sites = self._follow(inputs)
        if not self._seen.issuperset(features := set(_features(sites))):
            self._seen |= features
            if self._compare(inputs):
                self._record(draft, inputs, sites)
        return sites

    def _follow(self, inputs: Inputs) -> list[Site]:
        self._session.progress.check()
        run = self._follower.follow(inputs, self._seed)
        self._cycles += run.end.cycle + _SITE_COST * len(run.sites)
        # A branch before a window can decide its time too. One in a library only copies or prints.
        return [
            site
            for site in run.sites
            if site.use.leaks_here and (site.timed or self._is_users(site.address))
        ]

    def _is_users(self, address: int) -> bool:
        if address not in self._has_source:
            instruction = self._session.code_map.instructions([address])[address]
            self._has_source[address] = instruction.file is not None
        return self._has_source[address]

    def _record(self, draft: Inputs, inputs: Inputs, sites: Sequence[Site]) -> None:
        for goal, execution in _executions(sites):
            self._ways.setdefault(goal, set()).add(_way(goal.use, execution))
            self._drafts.setdefault(goal, draft)
        image_hash = self._session.program.image_hash
        for site in (site for site in sites if site.timed):
            point = RunPoint(inputs, self._seed, site.executions[0].cycle, image_hash=image_hash)
            source = str(self._trials.varied[site.source])
            self._reached.setdefault(site[:2], Reached(site, point, source, site.times))

    def _compare(self, inputs: Inputs) -> bool:
        """Time `inputs` on the session's target. Returns whether that has settled anything."""
        self._timed += 1
        try:
            timed = run_trials(self._session, [inputs])
        except InputError:  # nor need a reference serve every input
            return False
        self._session.progress.check()
        trial = timed.examples[0]
        self._cycles += trial.elapsed
        if trial.cycles is None:
            return False
        first = self._firsts.setdefault(trial.group, trial)
        if first.timing == trial.timing:
            return timed.first_fault is None
        with self._session.on(REFERENCE_TARGET) as rtl:
            again = [run_trials(rtl, [each.inputs]).examples[0] for each in (first, trial)]
        self._session.progress.check()
        if again[0].timing == again[1].timing:
            return False
        self.pair = first, trial
        self._timing.first_fault = timed.first_fault
        return True

    def _released(self, bounded: Session) -> set[tuple[int, Use]]:
        """The sites that no varied data reaches once PROACT_PUBLIC has its effect."""
        released = set(self._reached) if self._session.program.has_marks else set()
        if released:
            runs = {tuple(start.inputs.items()) for start in self._starts}
            runs |= {tuple(each.point.inputs.items()) for each in self._reached.values()}
            with SecretFollower(bounded, self._trials.varied) as follower:
                for inputs in runs:
                    sites = follower.follow(dict(inputs), self._seed).sites
                    released -= {site[:2] for site in sites if site.timed}
        return released

    def _findings(self, keys: set[tuple[int, Use]]) -> list[TaintFinding]:
        if not keys:
            return []
        code_map = self._session.code_map
        reached = [each for key, each in self._reached.items() if key in keys]
        steps = (address for each in reached for address in each.site.path if address)
        code = code_map.instructions([*code_map.sizes, *steps])
        return findings_of(reached, code_map, code, self._session.configuration.settings.accepted)


def _changes(field: str, trials: Sequence[Trial]) -> bool:
    first = trials[0].inputs[field]
    return any(trial.inputs[field] != first for trial in trials)


def _executions(sites: Iterable[Site]) -> Iterator[tuple[_Goal, Execution]]:
    for site in sites:
        for turn, execution in enumerate(site.executions[:_EXECUTIONS]):
            yield _Goal(site.address, site.use, site.timed, turn), execution


def _way(use: Use, execution: Execution) -> int:
    return execution.a.value if use is Use.JUMP else execution.outcome


def _features(sites: Sequence[Site]) -> Iterator[Hashable]:
    """A run that has a new one has taken a new way."""
    yield from ((goal, _way(goal.use, execution)) for goal, execution in _executions(sites))
    yield from ((site.address, site.times, site.outcomes) for site in sites)
