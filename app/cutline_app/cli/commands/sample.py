"""`cutline sample` and `acceptance`."""

from typing import Annotated, Literal

import typer

from cutline.errors import InputError, Refused
from cutline_app import formatting
from cutline_app.cli.arguments import ProjectDir, open_project
from cutline_app.cli.output import print_table, say, show_progress

app = typer.Typer()

Seed = Annotated[int | None, typer.Option(metavar="N", help="Makes the draw repeatable.")]


@app.command()
def sample(
    folder: ProjectDir,
    size: Annotated[int | None, typer.Option(metavar="N", help="How many pairs to draw.")] = None,
    seed: Seed = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start a new sample, not a further wave.")
    ] = False,
    records: Annotated[
        int | None,
        typer.Option(metavar="N", help="Draw records for clerical search, and not pairs."),
    ] = None,
    margin: Annotated[
        float | None,
        typer.Option(metavar="P", help="Draw nothing: say what size gives ± this margin."),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="BITS", help="Of the result to measure, if not the working one."),
    ] = None,
) -> None:
    """Draw a quality sample for blind review, a further wave of it, or a clerical search."""
    if [size, records, margin].count(None) != 2:
        raise InputError(
            "Give --size to draw a sample, --records for a clerical search, or --margin to plan."
        )
    with open_project(folder) as project, show_progress() as progress:
        quality, pace = project.quality, project.review.seconds_per_decision()
        at = project.governance.working_accept() if threshold is None else threshold
        if size is not None:
            drawn = quality.draw_sample(size, seed, fresh=fresh, accept=at, progress=progress)
            say(f"You {drawn.sentence()}.")
            say(
                f"Reviewing it takes about {formatting.duration(drawn.size * pace)}, "
                "in the window or through `cutline export DIR queue`. "
                "The queues `second` and `disagreements` then catch the slips."
            )
        elif records is not None:
            search = quality.draw_search(records, seed, accept=at, progress=progress)
            say(f"You {search.sentence()}.")
            say(
                "Find their matches in the window, or export the queue `search` and import it "
                "until it is empty."
            )
        elif margin is not None:
            plan = quality.planner(at, fresh=fresh).plan(margin, progress)
            say(
                f"{formatting.plural(plan.size, 'more label')} "
                f"(about {formatting.duration(plan.size * pace)}) should give precision "
                f"± {100 * plan.precision:.1f} points and recall ± {100 * plan.recall:.1f} "
                f"at {formatting.bits(at)}."
            )


@app.command()
def acceptance(
    folder: ProjectDir,
    band: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="FROM BELOW", help="Plan a test of these weights."),
    ] = None,
    claim: Annotated[
        Literal["match", "non-match"], typer.Option(help="What the band's pairs should be.")
    ] = "match",
    tolerance: Annotated[
        float, typer.Option(metavar="P", help="The share of errors that must fail.")
    ] = 0.05,
    seed: Seed = None,
) -> None:
    """Plan an acceptance test of a band, or list the tests. Exits 1 if one has failed."""
    with open_project(folder) as project:
        tests, run = project.quality.acceptance, project.quality.run
        if band is not None:
            say(f"You {tests.plan(run, *band, claim, tolerance, seed).sentence()}.")
        trials = tests.trials(run)
        if not trials:
            raise InputError("This run has no acceptance test. Plan one with --band FROM BELOW.")
        print_table(
            ["Queue", "Band", "Rule", "Reviewed", "Errors", "Outcome"],
            [[t.queue.name, t.band, t.rule, t.reviewed, t.errors, t.outcome] for t in trials],
        )
        if band is None and any(trial.outcome == "failed" for trial in trials):
            raise Refused("A band has failed its test. Review it in full, or move the thresholds.")
