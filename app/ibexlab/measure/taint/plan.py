"""Which bytes are secret, and on which inputs they are followed."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, ListOption, check_fields
from ibexlab.experiment.ranges import ByteRange, parse_ranges
from ibexlab.measure.options import Fields, Input, InputLengths, InputsFile
from ibexlab.measure.session import Session
from ibexlab.measure.timing.inputs import TimingPlan, Trials, trials_for

DEFAULT_RUNS = 16


@dataclass(frozen=True)
class TaintPlan:
    """Which bytes are secret, and on which inputs they are followed.

    Args:
        secret: Fields or byte ranges, such as "sk[0:768]". By default those of the manifest.
        runs: How many inputs. By default 16, or all of `inputs_file`.
        lengths: Of the primary input.
        inputs_file: One hex value of the primary field a line, or a CSV of fields.
        input: The primary field's value, in place of its example.
        fields: The values of other fields, by name. They stay fixed.
    """

    secret: Annotated[
        Sequence[str],
        ListOption(
            "A secret field or range, as in sk[0:768]. Repeat it.",
            metavar="FIELD",
            empty="the manifest's",
        ),
    ] = ()
    runs: Annotated[
        int | None,
        IntegerOption("How many inputs to try.", empty=str(DEFAULT_RUNS), limit=limits.TAINT_RUNS),
    ] = None
    lengths: InputLengths = ()
    inputs_file: InputsFile = None
    input: Input = None
    fields: Fields = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_fields(self)


def secrets_of(session: Session, plan: TaintPlan) -> list[ByteRange]:
    """No two of them overlap."""
    interface = session.program.interface
    ranges = parse_ranges(plan.secret or session.configuration.settings.secrets, interface)
    if not ranges:
        names = ", ".join(each.name for each in interface.inputs) or "none"
        raise InputError(
            "No input is secret, so there is nothing to follow.",
            f"Name one with --secret, or give it 'secret = true' in the manifest. The inputs are: "
            f"{names}.",
        )
    limits.SECRETS.check(len(ranges))
    joined: list[ByteRange] = []
    for part in sorted(ranges, key=lambda part: (part.field, part.start)):
        size = interface.input(part.field).max_size
        if not part.start < (size if part.stop is None else part.stop) <= size:
            stop = "" if part.stop is None else part.stop
            raise InputError(
                f"{part.field}[{part.start}:{stop}] is no part of the field, which has at most "
                f"{size} bytes.",
                "A range includes its start and leaves out its end.",
            )
        last = joined[-1] if joined else None
        if last and last.field == part.field and part.start < (last.stop or size):
            joined[-1] = replace(last, stop=last.stop and part.stop and max(last.stop, part.stop))
        else:
            joined.append(part)
    return joined


def inputs_of(session: Session, plan: TaintPlan) -> Trials:
    """The first of those that `time` would try."""
    runs = plan.runs or (None if plan.inputs_file else max(DEFAULT_RUNS, 2 * len(plan.lengths)))
    if runs and runs < len(plan.lengths):
        cause = f"{len(plan.lengths)} lengths need as many runs."
        raise InputError(cause, "Ask for more runs.")
    at_least = runs and max(runs, 2, 2 * len(plan.lengths))
    timing = TimingPlan(at_least, (), plan.lengths, plan.inputs_file, plan.input, plan.fields)
    trials = trials_for(session, timing)
    wanted = min(runs or trials.count, trials.count)
    return replace(trials, count=wanted, inputs=itertools.islice(trials.inputs, wanted))
