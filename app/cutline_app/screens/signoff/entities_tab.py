"""What the next release would do to the entities of the last one, and any id's history."""

import pyarrow as pa
import pyarrow.compute as pc

from cutline.progress import Progress
from cutline.register.ids import CHANGES, Change
from cutline.register.members import members
from cutline.register.numbering import Numbering
from cutline_app import failures, formatting
from cutline_app.screens.signoff.parts import Tab
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, Card, EmptyState, StatTile
from cutline_app.widgets.controls import Button, Choice, number_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import column, holder, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

TILES: dict[Change, str] = {
    "new": "with ids never used",
    "merged": "now lead to another id",
    "split": "lost records to a new id",
    "retired": "have no records left",
}
_UNCHANGED = "Nothing has changed since that release."
_HEADINGS = ["Change", "Entity", "Previous"]
_AS_IDS = dict.fromkeys(("Entity", "Previous", "Was", "Now", "Release"), str)


class EntitiesTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._numbering: Numbering | None = None
        self._verdict = Banner()
        self._tiles = {change: StatTile(change.capitalize()) for change in TILES}
        self._kind: Choice[Change | None] = Choice(
            "Kind of change", {"All": None} | {change.capitalize(): change for change in CHANGES}
        )
        self._kind.currentIndexChanged.connect(self._list)
        self._changes = ArrowTable("Changes", formats=_AS_IDS, empty="No such change.")
        self._changes.row_selected.connect(self._show_records)
        self._changes.row_activated.connect(self._history)
        self._records = ArrowTable("Records", formats=_AS_IDS, empty="Choose a change.")
        listing = Card("Changes", (self._changes, 1))
        listing.header.addWidget(self._kind)
        listing.setFixedWidth(350)
        detail = Card("Records", (self._records, 1), hint="each one’s entity, then and now")
        detail.header.addWidget(Button("History of an id…", self._history, "link"))
        self._content = holder(
            column(self._verdict, row(*self._tiles.values()), (row(listing, (detail, 1)), 1))
        )
        self._empty = EmptyState()
        column(self._content, self._empty, parent=self)

    def refresh(self) -> None:
        project = self.session.project
        released = bool(project.register.history())
        self._content.setVisible(released)
        self._empty.setVisible(not released)
        if not released:
            self._empty.set(
                "Nothing has been released",
                "Entity ids last from one release to the next. After the first, this tab shows "
                "which entities are new, merged, split or retired.",
                "Go to Export",
                lambda: self.session.go_to("export"),
            )
            return

        def number(_: Progress) -> tuple[Numbering, float, dict[Change, int]]:
            numbering = project.next_release()
            return numbering, numbering.churn, numbering.counts

        self.session.load(self, number, lambda found: self._show(*found))

    def _show(self, numbering: Numbering, churn: float, counts: dict[Change, int]) -> None:
        self._numbering, limits = numbering, self.state.policy.limits
        if numbering.earlier is None:
            return
        release, past = numbering.earlier.release, churn > limits.churn
        self._verdict.set(
            f"That share of the entities in release {release.sequence}, of "
            f"{formatting.date(release.time)}, would be merged, split or retired at "
            f"{formatting.bits(numbering.result.accept)}. "
            f"Past {limits.text('churn')}, a signer must see it.",
            "warning" if past else "success",
            lead=f"Churn is {churn:.1f}%.",
            action="Review the merges" if counts["merged"] else "",
            on_click=lambda: self.session.go_to("review", "merges"),
        )
        for change, tile in self._tiles.items():
            tile.set(formatting.count(counts[change]), TILES[change])
        self._list()

    def _list(self) -> None:
        if self._numbering is None:
            return
        changes, kind = self._numbering.changes, self._kind.value
        self._changes.empty_text = "No such change." if len(changes) else _UNCHANGED
        self._records.empty_text = "Choose a change." * bool(len(changes))
        changes = changes.filter(pc.field("change") == kind) if kind else changes
        self._changes.set_table(changes.rename_columns(_HEADINGS))
        self._records.set_table(pa.table({}))
        self._changes.selectRow(0)

    def _show_records(self, place: int) -> None:
        if (numbering := self._numbering) is not None:
            _, entity, previous = (cells[place].as_py() for cells in self._changes.table.columns)
            self.session.load(
                self,
                lambda _: members(numbering, entity, previous, self.session.access),
                self._records.set_table,
                "rows",
            )

    def _history(self, place: int | None = None) -> None:
        place = self._changes.current_row() if place is None else place
        known = None if place is None else self._changes.table["Previous"][place].as_py()
        EntityHistoryDialog(self, known or 1).open()


class EntityHistoryDialog(FormDialog):
    """What past releases did to one entity."""

    def __init__(self, tab: Tab, entity: int) -> None:
        super().__init__(tab, "History of an entity", ok="Close")
        self._session = tab.session
        # After a restore, ids outgrow a box of whole numbers.
        self._entity = self.add("Entity", number_box("Entity", entity, 1, 1e15, digits=0, step=1))
        self._entity.setGroupSeparatorShown(False)
        self._fate = self.add("", Label(wrap=True))
        self._rows = self.add("", ArrowTable("History", formats=_AS_IDS, stretch="Change"))
        self._rows.setMinimumHeight(220)
        self.setMinimumWidth(600)
        self.cancel.hide()
        self._entity.valueChanged.connect(self._load)
        self._load()

    def _load(self) -> None:
        register, entity = self._session.project.register, int(self._entity.value())
        self._session.load(
            self,
            lambda _: (register.fate(entity), register.entity_history(entity)),
            lambda found: self._show(
                found[0], found[1].rename_columns(["Release", "Time", *_HEADINGS])
            ),
            on_error=lambda error: self._show(failures.describe(error), pa.table({})),
        )

    def _show(self, fate: str, history: pa.Table) -> None:
        self._fate.setText(fate)
        self._rows.set_table(history)
