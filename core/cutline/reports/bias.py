"""Whom the linkage serves worse: link rates and errors by group, linked against unlinked."""

from collections.abc import Iterator

from cutline.governance import impact
from cutline.governance.preview import ProposalPreview
from cutline.quality.assessment import Assessment
from cutline.records.groups import split_grouping
from cutline.reports import disclosure
from cutline.reports.printable import printable_grouping, printable_groupings
from cutline.reports.sheet import Block, Grid, Heading, SheetColumn, Text, words

MOST_GROUPINGS = 3


def bias(preview: ProposalPreview, by: str | None) -> Iterator[Block]:
    run, access = preview.run, preview.governance.access
    if by is None:
        allowed, fields = printable_groupings(run), run.model.spec.fields
        categories = [allowed[f.name] for f in fields if f.kind == "category" and f.name in allowed]
        open_ = (
            g for g in categories if split_grouping(run.records, g)[0] not in access.restricted
        )
        groupings = list(open_)[:MOST_GROUPINGS]
    else:
        groupings = [printable_grouping(run, by)]
    contrasts = impact.linked_against_unlinked(preview)
    subgroups = {split_grouping(run.records, g)[0]: impact.subgroups(preview, g) for g in groupings}
    for source in run.records.sources:
        where = f", in {source.name}" if len(run.records.sources) > 1 else ""
        yield Heading(f"Who is linked, and who is not{where}")
        if own := [contrast for contrast in contrasts if contrast.source == source.name]:
            yield _contrasts(own)
        for column, groups in subgroups.items():
            if its := [group for group in groups if group.source == source.name]:
                yield _groups(column, its)
    if not groupings:
        yield Text("No column was chosen to break link rates and errors down by.")


def _contrasts(contrasts: list[impact.Missingness]) -> Grid:
    rows = []
    for contrast in contrasts:
        shares = [
            disclosure.rate(contrast.missing_linked, contrast.linked),
            disclosure.rate(contrast.missing_unlinked, contrast.unlinked),
        ]
        hidden = next((share for share in shares if not share.endswith("%")), None)
        rows.append([contrast.column, *shares, hidden or f"{contrast.difference:+z.2f}"])
    titles = ("Empty among linked", "Empty among unlinked", "Standardised difference")
    return Grid(
        [words("Column", 1), *map(SheetColumn, titles)],
        rows,
        "A standardised difference beyond 0.1 suggests that linked records are not typical.",
    )


def _groups(column: str, groups: list[impact.Subgroup]) -> Grid:
    rows = [
        _row(group.name, group.records, group.linked, group.quality)
        for group in groups
        if group.entities >= disclosure.SMALLEST
    ]
    if small := [group for group in groups if group.entities < disclosure.SMALLEST]:
        records, linked = sum(g.records for g in small), sum(g.linked for g in small)
        rows.append(_row("(small groups)", records, linked, None))
    counts = map(SheetColumn, ("Records", "Linked", "Link rate"))
    return Grid(
        [words(column), *counts, SheetColumn("Precision", 2), SheetColumn("Recall", 2)],
        rows,
        "A group’s precision and recall are over the kept pairs that touch one of its records.",
    )


def _row(name: str, records: int, linked: int, quality: Assessment | None) -> list[str]:
    counts = [disclosure.cell(records), disclosure.part(linked, records)]
    errors = [disclosure.WITHHELD] * 2
    if quality and quality.accepted >= disclosure.SMALLEST:
        errors = [str(quality.precision), str(quality.recall)]
    return [name, *counts, disclosure.rate(linked, records), *errors]
