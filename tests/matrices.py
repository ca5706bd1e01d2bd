"""Testing every combination of parameters, of which only a few need to be in the quick tests."""

from itertools import combinations

import pytest


def name_of(parameters):
    return "-".join(parameters.values())


def quick_or_slow(matrix):
    """Each combination as a test's parameter. Any two values meet in one that is not slow."""
    pairs = [set(combinations(parameters.items(), 2)) for parameters in matrix]
    missing, quick = set().union(*pairs), set()
    while missing:
        best = max(range(len(matrix)), key=lambda index: len(pairs[index] & missing))
        missing -= pairs[best]
        quick.add(best)
    return [
        pytest.param(chosen, id=name_of(chosen), marks=() if index in quick else pytest.mark.slow)
        for index, chosen in enumerate(matrix)
    ]
