"""`cutline status` and `cutline portfolio`: whether one project, or many, stand approved."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from cutline_app import formatting
from cutline_app.cli.arguments import AsJson, Overwrite, open_project
from cutline_app.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from cutline.governance.portfolio import ProjectSummary

app = typer.Typer()


@app.command()
def status(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="One project, or several.")],
    as_json: AsJson = False,
) -> None:
    """Say whether a valid approval is in force. Exits 1 if not, or not in every project."""
    if len(folders) == 1:
        _status_of(folders[0], as_json)
    from cutline.governance.portfolio import summarise

    projects = summarise(folders)
    if as_json:
        print_json({"projects": [project.to_json() for project in projects]})
    else:
        _print_projects(projects)
    raise typer.Exit(not all(p.status and p.status.state == "approved" for p in projects))


def _status_of(folder: Path, as_json: bool) -> NoReturn:
    with open_project(folder) as project:
        current, warnings = project.governance.status(), project.governance.warnings()
    if as_json:
        print_json(current.to_json() | {"flags": warnings})
    else:
        say(f"State: {current.state}")
        if approval := current.approval:
            say(f"In force: {approval.thresholds.text()}")
            signed = f"{approval.approved_by} on {formatting.when(approval.approved_at)}"
            say(f"Approval {approval.id} by {signed}")
            say(f"Review due: {formatting.date(current.review_due)}")
        if version := current.version:
            say(f"m and u date from {formatting.date(version.estimated_at)}")
        for reason in current.reasons:
            say(f"Blocks release: {reason}")
        for warning in warnings:
            say(f"Flag: {warning}")
    raise typer.Exit(current.state != "approved")


@app.command()
def portfolio(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Where projects are kept.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table, a .pdf or .html register, or .ics reminders."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """List every project in or under some folders, the worst first."""
    from cutline.governance.portfolio import portfolio
    from cutline.reports.portfolio import write_portfolio

    projects = portfolio(folders)
    if out is None:
        _print_projects(projects)
    else:
        write_portfolio(projects, out, overwrite)
        say(f"Wrote {formatting.plural(len(projects), 'project')} to {out}.")


def _print_projects(projects: "list[ProjectSummary]") -> None:
    from cutline_app.portfolio_text import cells

    if not projects:
        say("There is no project in those folders.")
        return
    shown = ("Project", "Status", "Thresholds", "Owner", "Review due", "m and u")
    print_table(shown, [[row[name] for name in shown] for row in map(cells, projects)])
    for project in projects:
        for reason in project.reasons:
            say(f"{project.name}: {reason}")
