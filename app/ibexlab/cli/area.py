"""`ibexlab area`."""

from __future__ import annotations

from typing import Annotated

from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExtensionsOf
from ibexlab.experiment.experiment import open_experiment
from ibexlab.gateware.area import AreaComparison, areas, cores_to_compare


@command
def area(
    progress: Progress,
    named: Annotated[Values, OptionsOf(cores_to_compare)],
    experiment: ExtensionsOf = None,
) -> Report:
    cores = cores_to_compare(open_experiment(experiment) if experiment else None, **named)
    return Report.of(AreaComparison(areas(cores, progress)))
