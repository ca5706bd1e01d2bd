"""Testing every combination of parameters, of which only a few need to be in the quick tests."""

import itertools
from contextlib import suppress

import pytest

from ibexlab.experiment.parameters import ForbiddenError, choose


def combinations(manifest):
    """Every valid choice of parameters."""
    for values in itertools.product(*(p.values for p in manifest.parameters.values())):
        with suppress(ForbiddenError):
            yield choose(manifest, dict(zip(manifest.parameters, values, strict=True)))


def name_of(parameters):
    return "-".join(parameters.values())


def quick_or_slow(matrix):
    """Each combination as a test's parameter. Any two values meet in one that is not slow."""
    pairs = [set(itertools.combinations(parameters.items(), 2)) for parameters in matrix]
    missing, quick = set().union(*pairs), set()
    while missing:
        best = max(range(len(matrix)), key=lambda index: len(pairs[index] & missing))
        missing -= pairs[best]
        quick.add(best)
    return [
        pytest.param(chosen, id=name_of(chosen), marks=() if index in quick else pytest.mark.slow)
        for index, chosen in enumerate(matrix)
    ]
