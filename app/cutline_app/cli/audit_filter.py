"""The options that choose events of the audit log."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cutline.governance.audit import EventFilter

DAY = ["%Y-%m-%d"]

Person = Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's events.")]
Kind = Annotated[str | None, typer.Option(help="Only events of this kind, such as thresholds.")]
Since = Annotated[datetime | None, typer.Option(formats=DAY, help="Events from this day (UTC).")]
Until = Annotated[datetime | None, typer.Option(formats=DAY, help="Events up to this day (UTC).")]
Text = Annotated[str, typer.Option(help="Only events that contain these words.")]


def event_filter(
    person: str | None, kind: str | None, since: datetime | None, until: datetime | None, text: str
) -> EventFilter:
    from cutline.governance.audit import EventFilter

    first = since.replace(tzinfo=UTC) if since else None
    before = until.replace(tzinfo=UTC) + timedelta(days=1) if until else None
    return EventFilter(person, kind, first, before, text)
