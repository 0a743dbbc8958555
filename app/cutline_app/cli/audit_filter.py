"""The options that choose events of the audit log."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from cutline_app.cli.arguments import day_option

if TYPE_CHECKING:
    from cutline.governance.audit import EventFilter


ByPerson = Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's events.")]
OfKind = Annotated[str | None, typer.Option(help="Only events of this kind, such as thresholds.")]
Since = Annotated[datetime | None, day_option("Events from this day (UTC).")]
Until = Annotated[datetime | None, day_option("Events up to this day (UTC).")]
Containing = Annotated[str, typer.Option(help="Only events that contain these words.")]


def event_filter(
    person: str | None, kind: str | None, since: datetime | None, until: datetime | None, text: str
) -> EventFilter:
    from cutline.governance.audit import EventFilter

    first = since.replace(tzinfo=UTC) if since else None
    before = until.replace(tzinfo=UTC) + timedelta(days=1) if until else None
    return EventFilter(person, kind, first, before, text)
