"""`cutline quality`, `tune` and `suggest`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cutline.errors import InputError
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.cli.arguments import AsJson, ProjectDir, open_project
from cutline_app.cli.output import note, print_json, print_table, say

if TYPE_CHECKING:
    from cutline.quality.assessment import Assessment
    from cutline.quality.quality import Quality

app = typer.Typer()


@app.command()
def quality(
    folder: ProjectDir,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="BITS", help="Accept from this weight, if not the working one."),
    ] = None,
    reject: Annotated[
        float | None,
        typer.Option(metavar="BITS", help="Give the result after review down to this weight."),
    ] = None,
    entities: Annotated[
        bool, typer.Option("--entities", help="Only the result: after decisions and grouping.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the precision and recall of a threshold and of its result, and what they rest on."""
    with open_project(folder) as project:
        source = project.quality
        if threshold is None:
            threshold = project.governance.working_accept()
        if reject is not None and (entities or not reject <= threshold):
            raise InputError(
                "--reject must not exceed --threshold, and does not go with --entities."
            )
        pairs, title = source.assess(threshold), "Accepted pairs"
        if reject is not None:
            pairs = source.figures().after_review(Thresholds.of(threshold, reject))
            title = "Pairs after review"
        if as_json and not entities:
            _report(source, pairs, {})
            return
        result = source.result(threshold)
        released = source.released(result)
        review = source.review_quality(result, released)
        if as_json:
            checks = review.model_dump(mode="json") | {"findings": review.findings}
            print_json(released.to_json() | {"review": checks})
        else:
            say(f"The rates rest on {released.rests_on()}.")
            _compare({"The result": released} | ({} if entities else {title: pairs}))
        caveats = source.caveats() + project.review.sealed(result.run).notes
        note(*dict.fromkeys([*caveats, *map(review.describe, review.findings)]))


@app.command()
def tune(
    folder: ProjectDir,
    metric: Annotated[Literal["mcc", "f1"], typer.Option(help="What to maximise.")] = "mcc",
    match_share: Annotated[
        float | None, typer.Option(metavar="P", help="The share of matches in the real data.")
    ] = None,
    grid: Annotated[
        str | None,
        typer.Option(
            metavar="FROM:TO:STEP|probability",
            help="Try these weights, or the probabilities 0.01 to 0.99, and not every weight.",
        ),
    ] = None,
    all_pairs: Annotated[
        bool, typer.Option("--all-pairs", help="Count the pairs that were not kept too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find the threshold with the best MCC or F1."""
    import numpy as np

    from cutline.engine.scoring.pairs import probability
    from cutline.quality.assessment import Estimate
    from cutline.quality.tuning import even_grid, probability_grid

    with open_project(folder) as project:
        weights = None
        if grid == "probability":
            weights = probability_grid(project.quality.run.model.even_odds)
        elif grid is not None:
            weights = even_grid(*_three_numbers(grid))
        tuned = project.quality.tune(metric, weights, match_share, all_pairs)
        found = project.quality.figures().assess(tuned.threshold, tuned.non_match_weight)
        if all_pairs:
            whole = {"f1": Estimate(estimate=tuned.f1), "mcc": Estimate(estimate=tuned.mcc)}
            found = found.model_copy(update=whole)
        if not as_json:
            bits = project.quality.figures().roundest(tuned.threshold)
            chance = probability(np.array(tuned.threshold - project.quality.run.model.even_odds))
            say(f"The best {metric.upper()} is at {bits!r} bits, a probability of {chance:.4g}.")
            counts = map(formatting.count, (tuned.tp, tuned.fp, tuned.fn, tuned.tn))
            row = [*counts, formatting.percent(tuned.accuracy)]
            print_table(["TP", "FP", "FN", "TN", "Accuracy"], [row])
        _report(project.quality, found, {"threshold": tuned.threshold} if as_json else None)


@app.command()
def suggest(
    folder: ProjectDir,
    best: Annotated[
        Literal["mcc", "f1"] | None, typer.Option(help="The best of this rate.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(metavar="P", help="This precision, at its lower limit.")
    ] = None,
    cost_ratio: Annotated[
        float | None, typer.Option(metavar="R", help="A false link costs R missed links.")
    ] = None,
    error_bounds: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="MU LAMBDA", help="Fellegi and Sunter's two error bounds."),
    ] = None,
    hours: Annotated[float | None, typer.Option(help="A budget for clerical review.")] = None,
    as_json: AsJson = False,
) -> None:
    """Suggest thresholds that meet one aim; by default, the best F1."""
    from cutline.quality import suggest as aims

    with open_project(folder) as project:
        pace = project.review.seconds_per_decision()
        options: list[aims.Aim | None] = [
            None if best is None else aims.Best(best),
            None if precision is None else aims.PrecisionAtLeast(precision),
            None if cost_ratio is None else aims.CostRatio(cost_ratio),
            None if error_bounds is None else aims.ErrorBounds(*error_bounds),
            None if hours is None else aims.ReviewBudget(hours, pace),
        ]
        given = [aim for aim in options if aim is not None] or [aims.Best()]
        if len(given) > 1:
            raise InputError("Give one aim at a time.")
        found = project.quality.suggest(given[0])
        result = project.quality.figures().after_review(found.thresholds)
        if not as_json:
            say(f"For {found.reason}: {found.thresholds.text()}.")
        keys = found.thresholds.model_dump()
        _report(project.quality, result, keys if as_json else None)


def _three_numbers(text: str) -> tuple[float, float, float]:
    try:
        start, stop, step = map(float, text.split(":"))
    except ValueError:
        raise InputError(f"--grid takes FROM:TO:STEP or probability, not {text!r}.") from None
    return start, stop, step


def _compare(columns: dict[str, Assessment]) -> None:
    rates = [found.rates() for found in columns.values()]
    rows = [[name, *(str(each.get(name, "")) for each in rates)] for name in rates[0]]
    links = ["Pairs counted as links", *(formatting.count(c.accepted) for c in columns.values())]
    print_table(["", *columns], [links, *rows])


def _report(source: Quality, found: Assessment, json_keys: dict[str, float] | None) -> None:
    if json_keys is not None:
        print_json(json_keys | found.to_json())
    else:
        say(f"{formatting.plural(found.accepted, 'link')}. The rates rest on {found.rests_on()}.")
        print_table(["Rate", "Estimate"], [[name, str(r)] for name, r in found.rates().items()])
    note(*source.caveats())
