"""The command that chooses what reviewers see."""

from typing import Annotated

import typer

from cutline_app.cli.arguments import ProjectDir, open_project
from cutline_app.cli.output import say

app = typer.Typer()

Columns = list[str] | None


@app.command()
def context(
    folder: ProjectDir,
    show: Annotated[
        Columns, typer.Option(metavar="COLUMN", help="Add it to the context. May be repeated.")
    ] = None,
    hide: Annotated[
        Columns, typer.Option(metavar="COLUMN", help="Take it out. May be repeated.")
    ] = None,
    household: Annotated[
        Columns, typer.Option(metavar="COLUMN", help="A household agrees on it. May be repeated.")
    ] = None,
    usual: Annotated[bool, typer.Option("--usual", help="Return to Cutline's choice.")] = False,
) -> None:
    """List or change the columns that review and exported queues show."""
    with open_project(folder) as project:
        review, run = project.review, project.quality.run
        if usual:
            review.reset_context()
        review.change_context(run, show or (), hide or (), household or None)
        shown = review.shown(run)
        hidden = [name for name in run.records.columns if name not in shown.columns]
    for title, names in (
        ("Compared", shown.compared),
        ("Context", shown.context),
        ("Not shown", hidden),
        ("Restricted to owners", project.access.restricted),
        ("Households by", shown.household),
    ):
        say(f"{title}: {', '.join(names) or 'none'}")
