"""Every entity in a list, beside the one in hand."""

import pyarrow as pa
import pyarrow.compute as pc
from PySide6.QtWidgets import QWidget

from cutline.register.catalogue import Catalogue
from cutline_app import formatting
from cutline_app.screens.entities.detail import EntityDetail
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.layouts import row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel

_ORDERS = {
    "Most suspect": ("suspicion", "records", "Records"),
    "Largest": ("size", "records", "Records"),
    "Single bridge": ("bridge", "bridge", "Cut off"),
    "Conflicting values": ("conflicts", "conflicts", "Conflicts"),
    "Weakest link": ("weakest", "weakest", "Weakest"),
}
"""The order, and the column that shows it, with its heading."""


class BrowseTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._catalogue: Catalogue | None = None
        self._basis: object = None
        self._record: int | None = None
        """A record of the entity to show. It outlasts a merge or a split, as an id may not."""
        self._words = text_box("Find an entity", placeholder="Any words, or an id")
        self._words.textEdited.connect(self.search)
        self._order = Choice("Order", _ORDERS)
        self._order.activated.connect(lambda _: self.search(self._words.text()))
        self.table = ArrowTable(
            "Entity list",
            formats={"Entity": str, "Weakest": formatting.number},
            stretch="Name",
            sortable=False,
            empty="Forming entities…",
        )
        self.table.row_selected.connect(self._select)
        self._words.returnPressed.connect(self.table.setFocus)
        self._count = ElidedLabel("", "muted")
        self.detail = EntityDetail(session)
        listing = Card("", row((self._words, 1), self._order, gap=8), (self.table, 1), self._count)
        listing.setMinimumWidth(340)
        row((listing, 1), (self.detail, 2), parent=self)

    def refresh(self) -> None:
        project, accept = self._session.project, self._session.thresholds.accept
        run, earlier = project.quality.run, self._catalogue
        released = len(project.register.history())
        basis = run, accept, project.review.log().version, released, project.review.shown(run)
        if basis == self._basis:
            return
        if earlier is not None and earlier.result.run is not run:
            self._record = self._catalogue = None
            self.detail.setEnabled(False)
        self._basis = basis

        def failed(error: BaseException) -> None:
            self._basis = None
            self._session.show_error(error)

        self._session.load(
            self, lambda _: project.catalogue(accept, earlier), self._take, "entities", failed
        )

    def search(self, text: str) -> None:
        if text != self._words.text():
            self._words.setText(text)
        self._record = None
        self._list()

    def show_record(self, record: int) -> None:
        self._words.clear()
        self._record = record
        self._list()

    def _take(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._list()

    def _list(self) -> None:
        if (catalogue := self._catalogue) is None:
            return
        (order, column, heading), text = self._order.value, self._words.text()
        columns = {"entity": "Entity", "name": "Name", column: heading}

        def show(table: pa.Table) -> None:
            if catalogue is self._catalogue:
                self._show(catalogue, table.select(list(columns)).rename_columns(columns))

        self._session.load(self, lambda _: catalogue.table(order, text), show, "list")

    def _show(self, catalogue: Catalogue, table: pa.Table) -> None:
        everyone = formatting.plural(len(catalogue.suspicion.sizes), "entity", "entities")
        part = f"{len(table):,} of " * bool(self._words.text().strip())
        self._count.setText(f"{part}{everyone} at {formatting.bits(catalogue.result.accept)}")
        self.table.empty_text = "No entity has these words."
        self.table.set_table(table)
        self.detail.setEnabled(len(table) > 0)
        wanted = 0 if self._record is None else int(catalogue.ids[self._record])
        if len(table):
            self.table.select_row(max(pc.index(table["Entity"], wanted).as_py(), 0))

    def _select(self, position: int) -> None:
        if (catalogue := self._catalogue) is not None:
            entity = self.table.table["Entity"][position].as_py()
            self._record = int(catalogue.records_of(entity)[0])
            self.detail.show_entity(catalogue, entity)
