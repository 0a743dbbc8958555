"""Commands for targets, inherited values, drift and the effect of a threshold."""

from datetime import datetime
from typing import Annotated, Literal

import typer

from cutline.errors import InputError
from cutline_app import formatting
from cutline_app.cli.arguments import AsJson, ProjectDir, day_option, open_project
from cutline_app.cli.output import print_json, print_table, say, show_progress

app = typer.Typer()


@app.command()
def preregister(
    folder: ProjectDir,
    precision: Annotated[float, typer.Option(help="The target, from 0 to 1.")],
    recall: Annotated[float, typer.Option(help="The target among kept pairs, from 0 to 1.")],
    sample_size: Annotated[int | None, typer.Option(help="Pairs to review.")] = None,
    plan: Annotated[str, typer.Option(help="The sampling plan in words.")] = "",
    reason: Annotated[str, typer.Option(help="Needed for an amendment.")] = "",
) -> None:
    """Record targets and a sampling plan before seeing results, or amend them."""
    with open_project(folder) as project:
        project.governance.register_targets(
            precision, recall, sample_size=sample_size, plan=plan, reason=reason
        )
    say("The targets are registered.")


@app.command()
def inherit(
    folder: ProjectDir,
    accept: Annotated[
        float | None, typer.Option(metavar="BITS", help="The older system accepted from this.")
    ] = None,
    reject: Annotated[
        float | None, typer.Option(metavar="BITS", help="It rejected below this.")
    ] = None,
    set_on: Annotated[datetime | None, day_option("When the thresholds were set.")] = None,
    estimated_on: Annotated[datetime | None, day_option("When m and u were estimated.")] = None,
    author: Annotated[str, typer.Option(help="Who is said to have set them.")] = "",
    source: Annotated[str, typer.Option(help="Where the claim comes from.")] = "",
) -> None:
    """Enter an older system's thresholds, or the date of its m and u, as unverified claims."""
    if accept is None and (reject is not None or set_on is not None):
        raise InputError("Inherited thresholds need --accept.")
    with open_project(folder) as project:
        project.governance.inherit(
            accept,
            reject,
            set_on=set_on.date() if set_on else None,
            estimated_on=estimated_on.date() if estimated_on else None,
            author=author,
            source=source,
        )
    say("Entered, and marked as unverified.")


@app.command()
def drift(
    folder: ProjectDir,
    what_if: Annotated[
        bool, typer.Option("--what-if", help="Also show what re-estimating would change.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show how far the data has moved from what the model is trusted on. Exits 1 past a limit."""
    from cutline.governance.policy import MEASURES
    from cutline.governance.staleness import past_limits

    with open_project(folder) as project, show_progress() as progress:
        measured = project.drift.check(progress)
        changes = project.drift.re_estimate(progress) if what_if else []
        limits = project.governance.state.policy.limits
    shifts = measured.shifts if measured else ()
    past = past_limits(shifts, limits)
    if as_json:
        print_json({"within_limits": not past, "shifts": shifts, "re_estimated": changes})
        raise typer.Exit(bool(past))
    if measured is None:
        say("No model is being reused on new data, so there is no drift to measure.")
    else:
        rows = [
            (
                s.field,
                MEASURES[s.measure],
                f"{s.bits:.3f}",
                f"{s.noise:.3f}",
                limits.of(s.measure),
                "past the limit" if s in past else "",
                s.detail,
            )
            for s in shifts
        ]
        print_table(("Field", "Measure", "Bits", "Noise", "Limit", "Verdict", "Detail"), rows)
    if what_if:
        moved = [(c.comparison, c.level, f"{c.now:.2f}", f"{c.re_estimated:.2f}") for c in changes]
        print_table(("Comparison", "Level", "Now", "Re-estimated"), moved, "\nWeights in bits")
    raise typer.Exit(bool(past))


@app.command()
def impact(
    folder: ProjectDir,
    accept: Annotated[float, typer.Option(metavar="BITS", help="The threshold to try.")],
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN[:WIDTH]", help="Group by this, or by bands of it.")
    ] = None,
    total: Annotated[
        str | None, typer.Option("--sum", metavar="COLUMN", help="Add this up. Default: count.")
    ] = None,
    combine: Annotated[
        Literal["sum", "first"],
        typer.Option(help="With --sum: add up an entity's records, or take its first value."),
    ] = "sum",
    linked_only: Annotated[
        bool, typer.Option("--linked-only", help="Leave out records that link to nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a threshold's effect on published figures, and link rates and errors by subgroup."""
    from cutline.governance.impact import published, subgroups

    with open_project(folder) as project:
        preview = project.signoff.preview(accept).visible
        figures = published(preview, by, total, linked_only=linked_only, combine=combine)
        groups = subgroups(preview, by) if by else []
    if as_json:
        print_json({"figures": figures.to_pylist(), "subgroups": groups})
        return
    digits = 2 if total else 0
    rows = [
        (name, *(formatting.number(value, digits) for value in values))
        for name, *values in map(dict.values, figures.to_pylist())
    ]
    print_table([name.replace("_", " ").capitalize() for name in figures.column_names], rows)
    if groups:
        rates = [
            (
                g.source,
                g.name,
                g.records,
                f"{g.linked / g.records:.1%}",
                g.quality.precision,
                g.quality.recall,
            )
            for g in groups
        ]
        title = f"\nErrors rest on {groups[0].quality.rests_on()}."
        print_table(("Source", "Group", "Records", "Linked", "Precision", "Recall"), rates, title)
