"""What the screen proposes to score: records, and a spec that fits them."""

from dataclasses import dataclass, replace
from functools import partial

from cutline.errors import InputError
from cutline.progress import Progress
from cutline.records.findings import findings
from cutline.records.reading import Mark, ReadOptions
from cutline.records.records import Records
from cutline.records.sources import combine_sources
from cutline.records.stacked import SOURCE_COLUMN
from cutline.records.values import Values
from cutline.runs.job import with_conventions
from cutline.runs.run import Run
from cutline.spec.cardinality import Cardinality
from cutline.spec.draft import draft_spec
from cutline.spec.edits import revise
from cutline.spec.identifiers import left_out
from cutline.spec.spec import Spec
from cutline_app.screens.data.intake import Chosen, Intake, snapshot, take_in


@dataclass(frozen=True)
class Request:
    """The state of the screen's controls, for work off the window's thread."""

    files: tuple[Chosen, ...]
    id_column: str | None
    day_first: bool | None
    decimal: Mark | None
    cardinality: Cardinality
    known: tuple[str, ...]
    known_id: str | None
    current: Spec | None
    """The spec of the project's model."""
    edited: Spec | None
    several_sources: bool = False
    """Whether the project has them, so that a lone file may hold them all."""


@dataclass(frozen=True)
class DraftedSpec:
    intake: Intake
    start: Spec | None = None
    """The drafted spec, or the project's. None while there is nothing to compare."""
    edited: Spec | None = None
    """The user's own spec, which outlives a new reading of the files."""
    question: str = ""
    """Why no spec could be drafted, or what a column leaves open under `edited`."""


def stored(run: Run) -> DraftedSpec:
    """A project's records and spec. Pairs that were imported may have come with neither."""
    start = run.spec if run.can_score else Spec() if run.records.columns else None
    return DraftedSpec(snapshot(run.records), start)


def draft(records: Records, request: Request) -> Spec:
    possible = Cardinality.choices([source.name for source in records.sources])
    chosen = request.cardinality if request.cardinality in possible else possible[0]
    spec = draft_spec(
        records, one_to_one=chosen.one_to_one, day_first=request.day_first, decimal=request.decimal
    )
    return revise(spec, **chosen.keys)


def prepare(request: Request, before: DraftedSpec, progress: Progress) -> DraftedSpec:
    """Read the files, and draft a spec unless the project has one."""
    options = ReadOptions(day_first=request.day_first, decimal=request.decimal)
    stack = partial(
        combine_sources,
        id_column=request.id_column,
        options=options,
        known=request.known,
        known_id=request.known_id,
        source_column=SOURCE_COLUMN if request.several_sources else None,
    )
    intake = take_in(request.files, stack, before.intake, progress)
    edited = request.edited
    if edited and not request.current and _only_cardinality(edited, before.start):
        edited = None
    if intake.records is None:
        return DraftedSpec(intake, edited=edited)
    progress("Drafting a spec", 0.9)
    try:
        start = request.current or draft(intake.records, request)
    except InputError as error:
        return DraftedSpec(intake, edited=edited, question=str(error))
    spec = edited or start
    if not request.known:
        spec = with_conventions(spec, options)
    try:
        cleaning = findings(Values(intake.records, spec.fields), spec.fields)
    except InputError as error:
        return DraftedSpec(intake, start, spec, str(error))
    notes = (*intake.notes, *left_out(intake.records, spec), *cleaning)
    return DraftedSpec(replace(intake, notes=notes), start, spec)


def _only_cardinality(edited: Spec, start: Spec | None) -> bool:
    """A new draft takes that choice over, so it is no reason to keep an old one."""
    return start is not None and edited == revise(start, **edited.cardinality.keys)
