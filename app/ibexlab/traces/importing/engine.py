"""Importing a file. The campaign's folder appears in one step, when it is whole."""

from __future__ import annotations

import contextlib
import hashlib
import os
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import zarr

from ibexlab.base.arguments import as_path, or_default
from ibexlab.base.errors import InputError
from ibexlab.base.figure import Figure
from ibexlab.base.options import MappingOption, Option, checked, words_for
from ibexlab.base.presentation import Message, Table, Tone, count
from ibexlab.base.progress import Progress
from ibexlab.traces.arrays import Arrays, checksums_of, row_arrays
from ibexlab.traces.attributes import FORMAT, SEAL, ImportedAttributes, seal_of
from ibexlab.traces.export import ROUNDED, SCALE
from ibexlab.traces.importing.formats import FORMATS
from ibexlab.traces.importing.mapping import Assignment, assign
from ibexlab.traces.importing.rows import RowReader
from ibexlab.traces.importing.source import Source, reading
from ibexlab.traces.integrity import CHECKSUMS
from ibexlab.traces.keeping import keep_import
from ibexlab.traces.layout import appearing_whole, create_arrays, require_new
from ibexlab.traces.plan import FIXED_VS_FIXED, FIXED_VS_RANDOM, RANDOM
from ibexlab.traces.result import CampaignResult, line_of, sample_figure
from ibexlab.traces.store import Campaign
from ibexlab.traces.writer import GrowingArray

_UNKNOWN = "How the traces were made is not known, and no output has been checked."
_BYTES_HASHED_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Imported(CampaignResult):
    left_out: Mapping[str, str]
    """The file's arrays that are not in the campaign, each with what it is."""

    @property
    def verdict(self) -> Message:
        campaign = self.campaign
        size = f"{count(campaign.rows, 'trace')} of {count(campaign.samples, 'sample')}"
        fields = ", ".join(campaign.attributes.inputs + campaign.attributes.outputs) or "none"
        detail = f"{self.subject} Fields: {fields}."
        return Message(self.cautious(Tone.GOOD), f"Imported {size} to {campaign.folder}.", detail)

    def remarks(self) -> Iterator[Message]:
        yield from super().remarks()
        if self.left_out:
            remedy = "--field NAME=ARRAY takes one as a field, and --fixed ARRAY as the classes."
            yield Message(
                Tone.PLAIN, f"Not imported: {count(len(self.left_out), 'array')}.", remedy
            )

    def tables(self) -> dict[str, Table]:
        table = Table(["not imported", "what it is"], list(self.left_out.items()))
        return {"Not imported": table} if self.left_out else {}

    def figures(self) -> dict[str, Figure]:
        """Of the first rows, which show whether the right array was taken."""
        batch = next(self.campaign.batches(), None)
        if batch is None or not (common := batch.lengths.min()):
            return {}
        first = line_of("trace", batch.traces[0, : batch.lengths[0]])
        mean = line_of("mean", batch.traces[:, :common].mean(axis=0, dtype=float))
        captions = count(len(first.x), "sample"), f"of {count(len(batch.rows), 'trace')}"
        figures = {
            "First trace": sample_figure(self.campaign, "", first, captions[0]),
            "Mean": sample_figure(self.campaign, "", mean, captions[1]),
        }
        return self.annotated(figures)

    def to_json(self) -> dict[str, Any]:
        campaign = self.campaign
        return {
            "path": str(campaign.folder),
            "traces": campaign.rows,
            "samples": campaign.samples,
            "inputs": campaign.field_names("inputs"),
            "outputs": campaign.field_names("outputs"),
            "not_imported": dict(self.left_out),
            **super().to_json(),
        }


@contextlib.contextmanager
def open_source(file: Path) -> Iterator[Source]:
    if not os.path.isfile(file):  # noqa: PTH113 - Path's raises for a name that is too long
        raise InputError(f"{file} is not a file.", f"Name one that ends in {', '.join(FORMATS)}.")
    if file.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot import {file.name}.", f"It must end in {', '.join(FORMATS)}.")
    layout, reader = FORMATS[file.suffix.lower()]
    with contextlib.ExitStack() as stack:
        with reading(file, layout):
            if not file.stat().st_size:
                raise ValueError("it is empty")
            pkgutil.resolve_name(f"{__package__}.{reader}")(source := Source(file, layout), stack)
        yield source


@checked
def import_traces(
    file: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    traces_from: Annotated[
        str | None, Option("The array that holds the traces.", empty="the one called traces")
    ] = None,
    fields: Annotated[
        Mapping[str, str] | None,
        MappingOption(
            "A field, from an array or from ARRAY[A:B]. NAME= leaves one out.",
            flag="--field",
            metavar="NAME=ARRAY",
            values=Option(""),
        ),
    ] = None,
    fixed: Annotated[
        str | None,
        Option(
            "The rows in which this array is 1, or VALUE, are the fixed class.",
            metavar="ARRAY[=VALUE]",
        ),
    ] = None,
    progress: Progress | None = None,
) -> Imported:
    """Make a campaign of a file of traces. One that fails or is cancelled leaves nothing.

    Args:
        file: TRS, NPZ, NPY, HDF5 (ASCAD's and ETS too), or a ChipWhisperer project's .cwp.
        folder: A new or empty one, for the campaign.
        traces_from: The array that holds the traces. By default the one called traces.
        fields: The array of each field, by name, beside the 2-D byte arrays that are found unasked.
        fixed: The array that is 1 in the rows of the fixed class; or "ARRAY=VALUE".
        progress: Gets the steps of the work, and can cancel it.
    """
    file, folder = as_path("file", file), Path(os.path.realpath(as_path("folder", folder)))
    progress = or_default("progress", progress, Progress)
    with open_source(file) as source:
        assignment = assign(source, traces_from, fields or {}, fixed)
        try:
            require_new(folder, "Choose another folder.")
            with appearing_whole(folder) as draft:
                _copy(source, assignment, draft, progress)
                progress.check()
        except OSError as error:
            cause = f"Cannot write {folder}: {error.strerror}."
            raise InputError(
                cause, "Choose a folder that is yours, on a disk with room."
            ) from error
        imported = Imported(Campaign(folder), assignment.left_out(source))
    asked = {"traces_from": traces_from, "fields": fields, "fixed": fixed}
    keep_import(progress, imported, file, words_for(asked, import_traces))
    return imported


def _copy(source: Source, assignment: Assignment, folder: Path, progress: Progress) -> None:
    total, samples = source.arrays[assignment.traces].shape
    widths = {name: len(part.columns) for name, part in assignment.parts.items()}
    details = _details(source, assignment, progress)
    attributes = ImportedAttributes.model_validate(details)
    group = zarr.open_group(folder, mode="a", zarr_format=3)
    create_arrays(group, attributes, samples, widths)
    types = row_arrays(attributes)
    arrays = Arrays(folder, group, attributes)
    columns = {name: GrowingArray(arrays.open(name), 0, total) for name in (*types, CHECKSUMS)}
    rows = RowReader(source, assignment, types)
    height = min(arrays.open(name).chunks[0] for name in types)
    for start in range(0, total, height):
        progress.check()
        progress.step("Importing", start, total)
        values = rows.read(range(start, min(start + height, total)))
        values[CHECKSUMS] = checksums_of(attributes, start, values)
        for name, column in columns.items():
            column.append(values[name])
    for name, column in columns.items():
        column.write(total)
        (array := arrays.open(name)).resize((total, *array.shape[1:]))
    shortest, longest = rows.extremes or (None, None)
    details |= {"rows": total, "planned": total, "faults": rows.faults}
    details |= {"shortest": shortest, "longest": longest, "widths": {"traces": samples, **widths}}
    details["imported"]["warnings"] += rows.warnings()
    group.update_attributes(details | {SEAL: seal_of(details)})


def _details(source: Source, assignment: Assignment, progress: Progress) -> dict[str, Any]:
    """The attributes of the campaign while it has no rows."""
    own, fixed, digest = assignment.own, assignment.fixed, _sha256(source, source.file, progress)
    name = os.fsencode(source.file.name).decode(errors="replace")
    capture, notice, kind = None, _UNKNOWN, FIXED_VS_RANDOM if fixed else RANDOM
    if own and own.attributes.capture:
        capture, notice = own.settings.get("capture", own.settings), own.attributes.capture.notice
        kind = FIXED_VS_FIXED if own.attributes.kind == FIXED_VS_FIXED else kind
    beside, traces = source.file.parent, source.arrays[assignment.traces]
    return {
        "ibexlab_campaign": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "notice": f"Imported from {name}. {notice}",
        "imported": {
            "file": name,
            "sha256": digest,
            "parts": {
                os.path.relpath(p, beside): _sha256(source, p, progress) for p in source.parts
            },
            "layout": source.layout,
            "traces_from": assignment.traces,
            "sample_type": traces.dtype.name,
            "fields": assignment.fields,
            "fixed_from": fixed and "{}={}".format(*fixed),
            "warnings": [*assignment.warnings, *_losses(assignment, traces.shape[0])],
        },
        "capture": capture,
        "kind": kind,
        "primary_field": assignment.primary,
        "inputs": assignment.names("inputs"),
        "outputs": assignment.names("outputs"),
        "widths": {},
        "salt": int(digest[:8], 16),
        **dict.fromkeys(["planned", "rows", "faults"], 0),
        **dict.fromkeys(["shortest", "longest"]),
    }


def _losses(assignment: Assignment, rows: int) -> Iterator[str]:
    """What an export of ours lacks of its campaign."""
    if own := assignment.own:
        if isinstance(own.attributes, ImportedAttributes):
            yield from own.attributes.imported.warnings
        if (missing := own.attributes.rows - rows) > 0:
            yield f"The file lacks {count(missing, 'row')} of its campaign, such as the faults."
        if isinstance(scale := own.settings.get(SCALE), float) and own.settings.get(ROUNDED):
            yield f"The export has rounded the samples to multiples of {scale:.6g}."


def _sha256(source: Source, file: Path, progress: Progress) -> str:
    digest = hashlib.sha256()
    with reading(file, source.layout), file.open("rb") as stream:
        size = file.stat().st_size
        while part := stream.read(_BYTES_HASHED_AT_ONCE):
            progress.check()
            progress.step(f"Hashing {file.name}", stream.tell(), size)
            digest.update(part)
    return digest.hexdigest()
