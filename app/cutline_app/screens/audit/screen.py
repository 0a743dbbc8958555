"""Who did what and when, and whether the log is whole."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import Cancelled
from cutline.exports.registry import find
from cutline.governance.audit import EventFilter
from cutline.releases.export import Options
from cutline.store.verify import verify_store
from cutline_app import failures, formatting
from cutline_app.screens.audit.filters import Filters, kind_title
from cutline_app.screens.audit.questions import InForceDialog
from cutline_app.screens.audit.verify_dialog import VerifyDialog, show_verified
from cutline_app.screens.audit.why_dialog import WhyDialog
from cutline_app.screens.base import Screen
from cutline_app.screens.export.saving import format_options, save
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, Card, Divider
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label

FIRST_SCREENFUL = 500
LONGEST_DETAIL = 600
COLUMNS = {
    "sequence": "Event",
    "time": "Time",
    "person": "Who",
    "action": "What they did",
    "kind": "Kind",
}


@dataclass(frozen=True)
class EventPage:
    """The events that pass the filters, newest first, and what there is to filter by."""

    events: pa.Table
    total: int
    people: list[str]
    kinds: list[str]

    @classmethod
    def of(cls, log: pa.Table, chosen: EventFilter) -> "EventPage":
        events = chosen.apply(log)
        people, kinds = (pc.unique(log[name]).to_pylist() for name in ("person", "kind"))
        return cls(events.take(np.arange(len(events))[::-1]), len(log), people, kinds)


class AuditScreen(Screen):
    title = "Audit log"
    help_page = "auditor"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        for button in (
            Button("In force on a date…", lambda: InForceDialog(self, session).open()),
            Button("Why linked?…", self._ask_why),
            Button("Export log…", self._export),
            Button("Verify a copy…", lambda: VerifyDialog(self, session).open()),
            Button("Verify", self._verify, "primary", tip="Check every signature and artifact"),
        ):
            self.header.addWidget(button)
        self.verdict = Banner()
        self.filters = Filters(session.project.governance.state.history[0].time)
        self.table = ArrowTable(
            "Events",
            formats={"Event": str, "Kind": kind_title},
            stretch="What they did",
            empty="No event passes these filters. Clear them to see all.",
        )
        self.detail = Label("Select an event to read it in full.", wrap=True, selectable=True)
        self.proof = ElidedLabel("", "muted")
        self.card = Card(
            "Events", self.filters, (self.table, 1), Divider(), self.detail, self.proof
        )
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.card, 1)
        self._page: EventPage | None = None
        self.filters.changed.connect(self._fill)
        self.table.row_selected.connect(self._describe)

    def refresh(self) -> None:
        project = self.session.project
        if self._page is None and project.store.head.sequence > FIRST_SCREENFUL:
            log = project.exports.log
            self.load(
                lambda _: EventPage.of(log.latest(FIRST_SCREENFUL), EventFilter()), self._show_first
            )
        else:
            self._fill()

    def _show_first(self, page: EventPage) -> None:
        self._show(page)
        self.card.hint.setText("Reading earlier events…")
        self._fill()

    def _fill(self) -> None:
        log, chosen = self.session.project.exports.log, self.filters.value
        self.load(lambda progress: EventPage.of(log.table(progress), chosen), self._show)

    def _show(self, page: EventPage) -> None:
        row = self.table.current_row()
        selected = None if row is None else self.table.table["Event"][row]
        self._page = page
        self.filters.offer(page.people, page.kinds)
        self.table.set_table(page.events.select(list(COLUMNS)).rename_columns(COLUMNS))
        total = formatting.plural(page.total, "event")
        shown = len(page.events)
        self.card.hint.setText(total if shown == page.total else f"{shown:,} of {total}")
        place = -1 if selected is None else pc.index(page.events["sequence"], selected).as_py()
        if place >= 0:
            self.table.select_row(place)

    def _describe(self, row: int) -> None:
        if self._page is not None:
            (event,) = self._page.events.slice(row, 1).to_pylist()
            sentence = " ".join(f"{event['person']} {event['action']}".split())
            cut = "…" if len(sentence) > LONGEST_DETAIL else ""
            self.detail.setText(sentence[:LONGEST_DETAIL] + cut)
            self.proof.setText(
                f"Event {event['sequence']} · {event['time']:%Y-%m-%d %H:%M:%S} UTC · "
                f"key {event['public_key'][:16]} · hash {event['hash']}"
            )

    def _verify(self) -> None:
        work = partial(verify_store, self.session.project.store)
        self.verdict.clear()
        self.session.run_task(work, partial(show_verified, self.verdict), "Verifying", self._failed)

    def _failed(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.verdict.set(failures.describe(error), "error", lead="The log does not verify.")

    def _ask_why(self) -> None:
        if self.session.run is None:
            self.session.show_error("Nothing is linked yet. Choose records on the Data screen.")
        else:
            WhyDialog(self, self.session).open()

    def _export(self) -> None:
        export, chosen = find("audit"), self.filters.value
        intro = (
            "JSON Lines holds every event with its signature, and verifies by itself. "
            "The other formats hold the events that pass the filters, in sentences."
        )
        form = FormDialog(self, "Export the audit log", intro, "Choose a file…")
        suffix = form.add("Format", Choice("Format", format_options(export)))

        def go() -> None:
            options = Options(events=EventFilter() if suffix.value == ".jsonl" else chosen)
            save(self.session, self, export, suffix.value, options)

        form.ask(go)
