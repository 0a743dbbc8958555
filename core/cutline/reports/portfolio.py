"""The portfolio as a register of decisions: a table, a document, or reminders for a calendar."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from cutline.errors import InputError
from cutline.governance.flags import NOTICE
from cutline.governance.in_force import moment
from cutline.governance.portfolio import ProjectSummary
from cutline.progress import silent
from cutline.records.write import FORMATS as TABLES
from cutline.records.write import write_table
from cutline.store import clock
from cutline.store.atomic import atomic, refuse_existing
from cutline.version import __version__

Summaries = Sequence[ProjectSummary]


def write_portfolio(projects: Summaries, path: Path | str, overwrite: bool = False) -> None:
    """Write in the format that the extension names."""
    path = Path(path)
    if path.suffix.lower() in TABLES:
        write_table(portfolio_table(projects), path, overwrite)
        return
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"The portfolio cannot be {path.name}. Use {', '.join(FORMATS)}.")
    refuse_existing(path, overwrite)
    with atomic(path) as scratch:
        write(projects, scratch)


def portfolio_table(projects: Summaries) -> pa.Table:
    return pa.Table.from_pylist([_row(project) for project in projects], _COLUMNS)


_COLUMNS = pa.schema(
    {"project": pa.string(), "state": pa.string()}
    | dict.fromkeys(("accept", "reject"), pa.float64())
    | dict.fromkeys(
        ("owner", "approved_by", "approved_on", "review_due", "estimated_on"), pa.string()
    )
    | {
        f"{rate}{end}": pa.float64()
        for rate in ("precision", "recall")
        for end in ("", "_low", "_high")
    }
    | dict.fromkeys(("waiting", "reasons", "folder"), pa.string())
)


def _row(project: ProjectSummary) -> dict[str, object]:
    row: dict[str, object] = {
        "project": project.name,
        "state": project.state,
        "owner": project.owner or None,
        "estimated_on": _day(project.estimated_at),
        "waiting": ", ".join(project.waiting) or None,
        "reasons": " ".join(project.reasons) or None,
        "folder": str(project.folder),
    }
    if project.thresholds:
        row |= {"accept": project.thresholds.accept, "reject": project.thresholds.reject}
    if project.status and (approval := project.status.approval):
        row |= {"approved_by": approval.approved_by, "approved_on": _day(approval.approved_at)}
        row["review_due"] = _day(project.status.review_due)
    if measured := project.measured:
        for name, rate in (("precision", measured.precision), ("recall", measured.recall)):
            if rate.defined:
                row |= {name: rate.estimate, f"{name}_low": rate.low, f"{name}_high": rate.high}
    return row


def _day(time: datetime | None) -> str | None:
    return None if time is None else f"{time:%Y-%m-%d}"


def _write_document(projects: Summaries, path: Path) -> None:
    from cutline.reports.render import render
    from cutline.reports.sheet import Block, Facts, Grid, Heading, Sheet, words

    rows = portfolio_table(projects).to_pylist()
    titles = {"project": "Project", "state": "Status", "owner": "Owner", "review_due": "Review due"}
    overview = [[row[name] or "–" for name in titles] for row in rows]
    blocks: list[Block] = [Grid([*map(words, titles.values())], overview, "The worst first.")]
    for project, row in zip(projects, rows, strict=True):
        measured = project.measured
        facts = {
            "Folder": row["folder"],
            "Status": " ".join((f"{project.state.capitalize()}.", *project.reasons)),
            "Thresholds": project.thresholds and project.thresholds.text(),
            "Owner": project.status and (project.owner or "None is named."),
            "Approved": row["approved_by"] and f"{row['approved_on']}, by {row['approved_by']}",
            "Review due": row["review_due"],
            "m and u estimated": row["estimated_on"],
            "Precision": project.status and (measured.precision if measured else "Not measured"),
            "Recall": project.status and (measured.recall if measured else "Not measured"),
            "Waiting for approval": row["waiting"],
        }
        known = [(label, str(value)) for label, value in facts.items() if value]
        blocks += [Heading(project.name), Facts(known)]
    made = f"Made on {moment(clock.now())} by Cutline {__version__}"
    render(Sheet("Register of linkage decisions", made, "", blocks), path, silent)


def _write_calendar(projects: Summaries, path: Path) -> None:
    """One entry for each review date. Importing a later file moves it, since its id lasts."""
    from icalendar import Alarm, Calendar, Event

    calendar = Calendar(prodid="-//Cutline//Portfolio//EN", version="2.0")
    for project in projects:
        if project.status and (due := project.status.review_due):
            title = f"Review the linkage thresholds of {project.name}"
            event = Event.new(
                uid=f"{project.project_id}@cutline",
                stamp=clock.now(),
                start=due.date(),
                summary=title,
                description=f"The approval lapses today. The project is in {project.folder}",
            )
            event.add_component(alarm := Alarm(action="DISPLAY", description=title))
            alarm.TRIGGER = -NOTICE
            calendar.add_component(event)
    path.write_bytes(calendar.to_ical())


_WRITERS: dict[str, Callable[[Summaries, Path], None]] = {
    ".pdf": _write_document,
    ".html": _write_document,
    ".ics": _write_calendar,
}
FORMATS = (*TABLES, *_WRITERS)
