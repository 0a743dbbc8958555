"""The commands that keep values from people: restricting and erasing."""

from datetime import datetime
from typing import Annotated

import typer

from cutline.errors import InputError, Setting
from cutline_app.cli.arguments import ProjectDir, Reason, day_option, has_terminal, open_project
from cutline_app.cli.output import say, show_progress

app = typer.Typer()


@app.command()
def restrict(
    folder: ProjectDir,
    columns: Annotated[list[str], typer.Argument(metavar="COLUMN")],
    reason: Reason,
    lift: Annotated[bool, typer.Option("--lift", help="End their restriction.")] = False,
) -> None:
    """Keep columns' values from everybody but the owners."""
    with open_project(folder) as project:
        added, lifted = ([], columns) if lift else (columns, [])
        now = project.restrict(*added, lift=lifted, reason=reason)
    say(f"Restricted to owners: {', '.join(now) or 'no column'}.")


@app.command()
def erase(
    folder: ProjectDir,
    reason: Reason,
    more: Annotated[list[str] | None, typer.Argument(metavar="SOURCE:ID", hidden=True)] = None,
    before: Annotated[datetime | None, day_option("The extracts that came before it.")] = None,
    record: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE:ID...", help="One person's records.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase old extracts, or one person's records from every extract. It cannot be undone."""
    if more and not record:
        raise InputError(f"Say what {more[0]} is.", Setting("record", more[0]))
    with open_project(folder) as project:
        named = [*(record or ()), *(more or ())]
        plan = project.erasure.plan(before=before.date() if before else None, records=named)
        say(*plan.losses)
        if not (yes or plan.is_empty or (has_terminal() and typer.confirm("Erase for good?"))):
            raise InputError(
                "Nothing was erased, as you have not confirmed it.", Setting("yes", "")
            )
        with show_progress() as progress:
            done = project.erasure.erase(plan, reason=reason, progress=progress)
    say(done)


@app.command()
def retention(
    folder: ProjectDir,
    months: Annotated[int, typer.Argument(metavar="MONTHS", help="0 sets no limit.")],
    reason: Reason,
) -> None:
    """Set how long old extracts may be kept. Nothing is erased by itself."""
    with open_project(folder) as project:
        at_once = project.governance.set_retention(months or None, reason=reason)
    say("The retention period is set." if at_once else "A longer period waits for an approver.")
