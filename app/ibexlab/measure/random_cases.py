"""Seeded inputs with the reference's answers, and forgeries of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ibexlab.base.errors import InputError
from ibexlab.experiment.forgeries import Forger
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.reference import Reference
from ibexlab.experiment.vectors.cases import Case
from ibexlab.experiment.vectors.names import JOINED
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.session import Session


class RandomCases(NamedTuple):
    """An answer may depend on the run's seed, so each case is made for a certain run."""

    maker: InputMaker
    given: Inputs

    @classmethod
    def of(cls, session: Session, given: Inputs) -> RandomCases:
        interface = session.program.interface
        return cls(InputMaker(session.configuration, interface, session.options.seed), given)

    def case(self, session: Session, index: int, run: int) -> Case:
        label, inputs = f"input {index}", self.maker.random(index, self.given)
        if (reference := session.reference) is None:
            return Case(label, None, inputs)
        seed = run_seed(session.options.seed, run)
        try:
            return reference_case(label, inputs, reference, seed)
        except InputError:  # a library may refuse a weak key, such as one of zeros
            inputs = self.maker.random(index, self.given, patterns=False)
            return reference_case(label, inputs, reference, seed)

    def with_forgeries(
        self, session: Session, indices: Iterable[int], first_run: int = 0
    ) -> Iterator[Case | int]:
        """Each case, and after it a forgery if there is one.

        A forgery depends on all those before it. Once no more can be made, only the index of each
        case is given, so that any process can make it.
        """
        seed, reference, run = session.options.seed, session.reference, first_run
        forger = Forger(session.program.interface, self.given, seed)

        def rejects(inputs: Inputs) -> bool:
            session.progress.check()
            return reference is not None and reference(inputs, run_seed(seed, run)) is None

        remaining = iter(indices)
        while reference and not forger.exhausted and (index := next(remaining, None)) is not None:
            yield (case := self.case(session, index, run))
            run += 1
            if not case.must_fail and (forgery := forger.forge(case.inputs, rejects)):
                label = f"{case.label}, with {forgery.change}"
                yield Case(label, None, forgery.inputs, must_fail=True, in_file=False)
                run += 1
        yield from remaining

    def made(self, session: Session, entries: Iterable[Case | int], first_run: int) -> list[Case]:
        """What `with_forgeries` gave, with a case in the place of each index."""
        cases = []
        for run, entry in enumerate(entries, first_run):
            session.progress.check()
            cases.append(self.case(session, entry, run) if isinstance(entry, int) else entry)
        return cases


def random_cases(
    session: Session, given: Inputs, indices: Iterable[int], first_run: int = 0
) -> list[Case]:
    """The cases of `indices` and their forgeries, for the runs from `first_run` on."""
    source = RandomCases.of(session, given)
    return source.made(session, source.with_forgeries(session, indices, first_run), first_run)


def reference_case(label: str, inputs: Inputs, reference: Reference, seed: int) -> Case:
    answer = reference(inputs, seed)
    expected = None if answer is None else {JOINED: answer}
    return Case(label, None, inputs, expected, must_fail=answer is None, in_file=False)
