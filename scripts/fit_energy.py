"""Fit the core's two energy costs to Table 5.9 of Moura's dissertation, and print the errors.

    PYTHONPATH=app .venv/bin/python scripts/fit_energy.py

Moura's programs are not ours, and some take twice our cycles. So each figure is divided by Moura's
own cycles, and set against the flips a cycle of our nearest program. See docs/profile.md.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

import ibexlab
from ibexlab.measure.energy import Counters

Numbers = NDArray[np.float64]


class Published(NamedTuple):
    experiment: str
    impl: str
    """Of ours, the nearest."""
    cycles: int
    core_nj: float


# The IPv6 packet: cycles from Tables 5.2 to 5.4, and core energy from Table 5.9.
PUBLISHED = (
    Published("aes-ccm", "compact", 2_171_290, 10_348.913),
    Published("aes-ccm", "zkn", 107_176, 592.391),
    Published("ascon", "portable", 128_471, 1_063.259),
    Published("ascon", "zbkb", 107_921, 674.785),
    Published("ascon", "xascon", 60_011, 453.604),
    Published("ascon", "zbkb_xascon", 50_979, 359.809),
    Published("chacha20-poly1305", "portable", 129_660, 791.294),
    Published("chacha20-poly1305", "zbkb", 122_940, 648.511),
)
FJ_A_CYCLE = np.array([1e6 * each.core_nj / each.cycles for each in PUBLISHED])


def our_counters(each: Published) -> Counters:
    parameters = {"IMPL": each.impl, "PACKET": "ipv6"}
    found = ibexlab.profile(each.experiment, parameters=parameters, flags="-Os", keep_history=False)
    if not found.ok or found.counters is None:
        raise SystemExit(found.verdict)
    return found.counters


def terms_of(counters: list[Counters]) -> Numbers:
    """What each cost is multiplied by in one cycle: 1, and the flips."""
    return np.array([[1, each.flips / each.cycles] for each in counters])


def fit(terms: Numbers, energies: Numbers) -> Numbers:
    """The costs, none negative, with the least sum of squared relative errors."""
    return np.asarray(nnls(terms / energies[:, None], np.ones(len(energies)))[0])


def errors(terms: Numbers) -> Numbers:
    return terms @ fit(terms, FJ_A_CYCLE) / FJ_A_CYCLE - 1


def held_out_errors(terms: Numbers) -> Numbers:
    """Of each figure, by a fit to the other seven."""
    others = ~np.eye(len(terms), dtype=bool)
    costs = np.array([fit(terms[kept], FJ_A_CYCLE[kept]) for kept in others])
    return np.asarray((terms * costs).sum(axis=1) / FJ_A_CYCLE - 1)


def summary(found: Numbers) -> str:
    return f"{100 * np.sqrt(np.mean(found**2)):.0f} % | {100 * np.abs(found).max():.0f} %"


def report(counters: list[Counters]) -> list[str]:
    """The rows of the two tables in docs/profile.md."""
    terms = terms_of(counters)
    rows = zip(PUBLISHED, terms[:, 1], FJ_A_CYCLE, errors(terms), strict=True)
    return [
        *(
            f"| {each.experiment}, {each.impl} | {flips:.1f} | {fj:,.0f} | {100 * error:+.1f} % |"
            for each, flips, fj, error in rows
        ),
        f"| The fit | {summary(errors(terms))} |",
        f"| Each figure, by a fit to the other seven | {summary(held_out_errors(terms))} |",
        f"| A cost a cycle alone, for comparison | {summary(errors(terms[:, :1]))} |",
    ]


def main() -> None:
    counters = [our_counters(each) for each in PUBLISHED]
    cycle, flip = fit(terms_of(counters), FJ_A_CYCLE)
    print(f"cycle = {cycle:.4g} fJ, flip = {flip:.4g} fJ", *report(counters), sep="\n")


if __name__ == "__main__":
    main()
