"""Before rows join a campaign: whether they will be of the same kind as those it has."""

from __future__ import annotations

import numpy as np

from ibexlab.measure.session import Session
from ibexlab.traces.bench import ChangedSetupError, chip_facts, require_same
from ibexlab.traces.integrity import DamagedCampaignError
from ibexlab.traces.plan import DEMO, PROBE
from ibexlab.traces.schedule import Schedule
from ibexlab.traces.shots import Acquirer
from ibexlab.traces.store import Campaign


def require_continuity(
    campaign: Campaign, session: Session, acquirer: Acquirer, schedule: Schedule
) -> None:
    """Take one trace that is not kept, to see that new rows will fit those there are."""
    _require_same_inputs(campaign, schedule)
    attributes = campaign.recipe
    row = max(campaign.rows - 1, 0)
    (shot,) = acquirer.shots(schedule, range(row, row + 1))
    if not attributes.plan.probed:
        require_same("The chip", attributes.chip.model_dump(), chip_facts(session))
        now = acquirer.settings()  # a fault may have no trace, and so no interval
        interval = now["sample interval"] or attributes.scope.get("sample interval")
        require_same("The scope", attributes.scope, now | {"sample interval": interval})
    # The simulator may be another release's, if it gives the same.
    if campaign.rows and attributes.plan.scope in (PROBE, DEMO):
        rows = np.array([row])
        stored = campaign.values("traces", rows)[0, : campaign.values("lengths", rows)[0]]
        if not np.array_equal(stored, shot.trace(row)):
            cause = f"This installation does not reproduce row {row} of the campaign."
            raise ChangedSetupError(cause, "Resume with the one that began it, or start another.")


def _require_same_inputs(campaign: Campaign, schedule: Schedule) -> None:
    """A file of inputs that has no hash must at least give the rows that there are."""
    name = campaign.recipe.plan.inputs_file
    if name and not campaign.recipe.has_checksums:
        for batch in campaign.batches(range(0), faults=True):
            planned = schedule.rows(batch.rows.tolist())
            stored = campaign.inputs_of(batch.rows)
            for row, inputs, kept in zip(planned.numbers, planned.inputs, stored, strict=True):
                if inputs != kept:
                    why = f"it does not give the input of row {row}"
                    raise DamagedCampaignError(campaign.folder, name, why)
