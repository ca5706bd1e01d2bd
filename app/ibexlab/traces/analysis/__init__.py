"""The table of analyses, from which the command line, the API and the window follow.

An analysis is a function `(campaign, *, progress, ...)` whose annotated parameters are its options,
and which returns an AnalysisResult. Its module, and NumPy with it, loads only when it is needed.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ibexlab.base.arguments import or_default, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import check_values, options_of
from ibexlab.base.progress import Progress

if TYPE_CHECKING:
    from ibexlab.traces.analysis.result import AnalysisResult
    from ibexlab.traces.store import Campaign


class Analysis(NamedTuple):
    title: str
    source: str
    """Its function, as MODULE:NAME."""
    needs_classes: bool = False
    """Whether it is of no use on a campaign that has only random inputs."""

    def load(self) -> Callable[..., AnalysisResult]:
        function: Callable[..., AnalysisResult] = pkgutil.resolve_name(self.source)
        return function


ANALYSES = {
    "ttest": Analysis("Welch's t-test", f"{__name__}.ttest:t_test", needs_classes=True),
    "snr": Analysis("Signal-to-noise ratio", f"{__name__}.snr:signal_to_noise"),
    "cpa": Analysis("Correlation (CPA)", f"{__name__}.cpa:correlate"),
}


def analyze(
    campaign: Campaign, name: str, *, progress: Progress | None = None, **options: Any
) -> AnalysisResult:
    """Run an analysis by the name that it has in `ibexlab analyze`.

    Args:
        campaign: The traces to analyse.
        name: Such as "ttest", "snr" or "cpa".
        progress: Gets the steps of the work, and can cancel it.
        options: The keyword arguments of that analysis, such as `samples=(100, 600)`.
    """
    if not isinstance(name, str) or name not in ANALYSES:
        raise InputError(f"There is no analysis called {name!r:.40}.", suggest(str(name), ANALYSES))
    from ibexlab.traces.keeping import kept_as

    function = kept_as(name)(ANALYSES[name].load())
    for unknown in options.keys() - options_of(function):
        cause = f"{name} has no option called {unknown!r}."
        raise InputError(cause, suggest(unknown, options_of(function)))
    progress = or_default("progress", progress, Progress)
    return function(campaign, **check_values(function, options), progress=progress)
