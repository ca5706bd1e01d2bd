"""The first name of the module `ttest`."""

from ibexlab.traces.analysis.ttest import *  # noqa: F403
