"""Following the secrets through several runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Message, Tone
from ibexlab.base.run_point import RunPoint
from ibexlab.chip.memory_map import Ending
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.ranges import ByteRange
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.session import Session
from ibexlab.measure.taint.findings import Reached, findings_of, never_ran
from ibexlab.measure.taint.following import SecretFollower
from ibexlab.measure.taint.plan import TaintPlan, inputs_of, secrets_of
from ibexlab.measure.taint.result import Taint
from ibexlab.targets.taint import TaintedRun, Use


@dataclass
class _Evidence:
    """What the runs so far add up to."""

    secrets: Sequence[ByteRange]
    runs: int = 0
    failures: int = 0
    sites: dict[tuple[int, Use, bool], Reached] = field(default_factory=dict)
    ran: set[int] = field(default_factory=set)
    held_secret: set[int] = field(default_factory=set)
    read: set[ByteRange] = field(default_factory=set)
    lengths: dict[str, int] = field(default_factory=dict)
    has_windows: bool = False
    held_in_window: bool = False

    def add(self, run: TaintedRun, inputs: Inputs, seed: int, image_hash: str) -> None:
        self.runs += 1
        self.failures += run.end.value != 0
        self.ran |= run.ran
        self.held_secret |= run.held_secret
        self.read |= {part for part, read in zip(self.secrets, run.was_read, strict=True) if read}
        self.has_windows |= run.end.windows > 0
        self.held_in_window |= run.end.held_in_window
        for name, value in inputs.items():
            self.lengths[name] = max(len(value), self.lengths.get(name, 0))
        for site in run.sites:
            key = site.address, site.use, site.timed or not run.end.windows
            if (first := self.sites.get(key)) is None:
                point = RunPoint(inputs, seed, site.executions[0].cycle, image_hash=image_hash)
                first = Reached(site, point, str(self.secrets[site.source]), 0)
            self.sites[key] = first._replace(times=first.times + site.times)


def follow_secrets(session: Session, plan: TaintPlan) -> Taint:
    """On the model, whatever the session's target is. It stops at a run that breaks off."""
    evidence = _Evidence(secrets_of(session, plan))
    trials, breakdown = inputs_of(session, plan), None
    with SecretFollower(session, evidence.secrets) as follower, session.on("model") as model:
        runner = model.runner()
        for index, inputs in enumerate(trials.inputs):
            session.progress.check()
            session.progress.step("Following the secrets", index, trials.count)
            seed = run_seed(session.options.seed, index)
            run = follower.follow(inputs, seed)
            evidence.add(run, inputs, seed, session.program.image_hash)
            if run.end.ending is not Ending.EXIT or run.end.value:
                result = runner.run_seeded(inputs, seed, session.progress.quiet())
                if result.broke_off:
                    breakdown = model.explain(result).verdict
                    break
    if not breakdown:
        _require_within_values(evidence)

    code_map, accepted = session.code_map, session.configuration.settings.accepted
    code = code_map.instructions([*code_map.sizes, *evidence.ran])
    inside, outside = (
        findings_of(
            (each for (*_, timed), each in evidence.sites.items() if timed == wanted),
            code_map,
            code,
            accepted,
        )
        for wanted in (True, False)
    )
    matched = {finding.instruction.function for finding in (*inside, *outside)}
    lines = (code[address].source for address in sorted(evidence.held_secret))
    return Taint(
        secrets=tuple(map(str, evidence.secrets)),
        runs=evidence.runs,
        failed_runs=0 if breakdown else evidence.failures,
        findings=tuple(each for each in inside if not each.accepted),
        accepted=tuple(each for each in inside if each.accepted),
        outside=tuple(outside),
        unused_acceptances=tuple(name for name in accepted if name not in matched),
        never_ran=tuple(never_ran(code[at] for at in code_map.sizes if at not in evidence.ran)),
        secret_lines=tuple(dict.fromkeys(filter(None, lines))),
        doubt=breakdown or _doubt(evidence),
        has_windows=evidence.has_windows,
        warnings=trials.warnings,
        given=trials.given,
        provenance=runner.provenance,
    )


def _require_within_values(evidence: _Evidence) -> None:
    for part in evidence.secrets:
        size = evidence.lengths[part.field]
        if max(part.start + 1, part.stop or 0) > size:
            raise InputError(
                f"Cannot follow {part}: the field's value has {size} bytes.",
                "Give it a longer value, or name another secret.",
            )


def _doubt(evidence: _Evidence) -> Message | None:
    """Why it would mean nothing if no leak were found."""
    if unread := [str(part) for part in evidence.secrets if part not in evidence.read]:
        remedy = "Name only the secrets that it uses, or give an input with which it uses them."
        return Message(Tone.BAD, f"The program never read {', '.join(unread)}.", remedy)
    if evidence.has_windows and not evidence.held_in_window:
        remedy = "Put Trigger(1) and Trigger(0) around the code that uses it."
        return Message(Tone.BAD, "No instruction inside a window handled a secret.", remedy)
    return None
