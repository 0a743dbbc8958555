"""The commands that keep values from people: restricting and erasing."""

from typing import Annotated

import typer

from cutline_app.cli.arguments import ProjectDir, open_project
from cutline_app.cli.output import say

app = typer.Typer()

Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes in the audit log.")]


@app.command()
def restrict(
    folder: ProjectDir,
    columns: Annotated[list[str], typer.Argument(metavar="COLUMN...")],
    reason: Reason,
    lift: Annotated[bool, typer.Option("--lift", help="End their restriction.")] = False,
) -> None:
    """Keep columns' values from everybody but the owners."""
    with open_project(folder) as project:
        added, lifted = ([], columns) if lift else (columns, [])
        now = project.restrict(*added, lift=lifted, reason=reason)
    say(f"Restricted to owners: {', '.join(now) or 'no column'}.")
