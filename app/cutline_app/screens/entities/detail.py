"""One entity: its records, its links and its history, and a decision to merge or split it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QWidget

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.register.catalogue import QUEUE, Catalogue, Profile
from cutline.register.ties import Drawing, Ties, draw
from cutline.review.state import DISPUTED
from cutline_app import formatting
from cutline_app.screens.entities import tables
from cutline_app.screens.entities.graph import LinkGraph
from cutline_app.screens.review.group_editor import GroupEditor
from cutline_app.screens.review.pair_dialog import PairDialog
from cutline_app.screens.review.preferences import ReviewPreferences
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, text_box
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.sections import Sections
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.table_model import Formats
from cutline_app.widgets.text import ElidedLabel, Label


@dataclass(frozen=True, eq=False)
class _Sheet:
    """The entity in hand comes first, and then any that was brought beside it."""

    catalogue: Catalogue
    profiles: list[Profile]
    ties: Ties
    drawing: Drawing

    def outlasts(self, catalogue: Catalogue, entity: int | str) -> bool:
        """Whether a later catalogue has these entities unchanged, and `entity` is the first."""
        later = catalogue is not self.catalogue and catalogue.shown == self.catalogue.shown
        same = (np.array_equal(catalogue.records_of(p.entity), p.records) for p in self.profiles)
        return later and entity == self.profiles[0].entity and all(same)


class EntityDetail(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._sheet: _Sheet | None = None
        self._decisions: list[int] = []
        self._title, self._findings = Label("", "heading"), ElidedLabel("", "quiet")
        self.editor = GroupEditor()
        self.editor.hint.hide()
        self.editor.header.insertStretch(1, 1)
        self.editor.rearranged.connect(self._word_answer)
        self.graph = LinkGraph()
        self.graph.tie_activated.connect(self._open_pair)
        self.graph.record_clicked.connect(self._select_record)
        self.editor.table.selectionModel().selectionChanged.connect(self._light_up)
        weights: Formats = {"Weight": formatting.number, "Entity": str}
        self.links = ArrowTable("Links", formats=weights, empty="It has no kept pair.")
        self.links.row_activated.connect(self._open_pair)
        self.nearby = ArrowTable(
            "Nearby entities", formats=weights, stretch="Name", empty="No other is near it."
        )
        self.nearby.row_activated.connect(
            lambda at: self._bring(self.nearby.table["Entity"][at].as_py())
        )
        self.history = ArrowTable("History", sortable=False, empty="It has no history yet.")
        pages = {"Graph": self.graph, "Links": self.links, "Nearby": self.nearby}
        self.sections = Sections({**pages, "History": self.history})
        self._hint = ElidedLabel("", "muted")
        self.sections.bar.addWidget(self._hint)
        self.sections.stack.currentChanged.connect(self._word_hint)
        self._other = text_box("Compare with entity", placeholder="Compare with entity…")
        self._other.setFixedWidth(170)
        self._other.returnPressed.connect(lambda: self._bring(self._other.text()))
        self._undo = Button("Undo", self._take_back)
        self._merge = Button("Merge", lambda: self._record(self.editor.joined()))
        self._answer = Button("Confirm", lambda: self._record(self.editor.groups), "primary")
        for button in (self._undo, self._merge):
            button.hide()
        column(
            row(self._title, (self._findings, 1)),
            (self.editor, 1),
            (Card("", (self.sections, 1)), 1),
            row(self._other, STRETCH, self._undo, self._merge, self._answer, gap=8),
            gap=8,
            parent=self,
        )

    def show_entity(self, catalogue: Catalogue, *entities: int | str) -> None:
        """Decisions elsewhere leave an arrangement of these records as it is."""
        held = self._sheet

        def work(_: object) -> tuple[_Sheet, bool]:
            kept = held.profiles if held and held.outlasts(catalogue, entities[0]) else []
            profiles = [catalogue.profile(each) for each in [p.entity for p in kept] or entities]
            if len({each.entity for each in profiles}) < len(profiles):
                raise InputError("That is the entity in hand. Give another to compare it with.")
            records = np.concatenate([each.records for each in profiles])
            ties = catalogue.ties(records)
            return _Sheet(catalogue, profiles, ties, draw(records, ties)), bool(kept)

        self._session.load(self, work, lambda loaded: self._show(*loaded), "entity")

    def _show(self, sheet: _Sheet, unchanged: bool) -> None:
        self._sheet, shown, own = sheet, sheet.catalogue.shown, sheet.profiles[0]
        numbers = " and ".join(str(each.entity) for each in sheet.profiles)
        self._title.setText(f"{'Entities' if sheet.profiles[1:] else 'Entity'} {numbers}")
        self._findings.setText("" if sheet.profiles[1:] else tables.findings(own, sheet.ties))
        place = ReviewPreferences.load().place(self._session.project.folder)
        self.graph.show_drawing(shown.records, sheet.ties, sheet.drawing)
        if not unchanged:
            self.editor.show_groups(shown, [each.records for each in sheet.profiles], place)
            self._other.clear()
        self.links.set_table(tables.links(shown.records, sheet.ties))
        self.nearby.set_table(own.nearby.rename_columns(["Entity", "Name", "Records", "Weight"]))
        self.history.set_table(tables.history(own))
        self._word_answer()
        self._word_hint()

    def _word_answer(self) -> None:
        groups, compared = self.editor.groups, self._sheet and len(self._sheet.profiles) > 1
        apart = "Keep as" if compared else "Split into"
        several = f"{apart} {len(groups)} entities"
        self._answer.setText(several if groups[1:] else "Confirm as one entity")
        self._answer.setEnabled(sum(map(len, groups)) > 1)
        self._merge.setVisible(bool(compared) and len(groups) == 2)
        self.graph.show_groups(groups)

    def _word_hint(self) -> None:
        hints: dict[QWidget | None, str] = {
            self.graph: self.graph.caption,
            self.links: "Enter opens a pair",
            self.nearby: "Enter compares it with this one",
        }
        self._hint.setText(hints.get(self.sections.stack.currentWidget(), ""))

    def _light_up(self) -> None:
        rows, chosen = self.editor.variants.rows, self.editor.table.selectionModel().selectedRows()
        self.graph.light_up({record for at in chosen for record in rows[at.row()].records.tolist()})

    def _select_record(self, record: int) -> None:
        rows = enumerate(self.editor.variants.rows)
        self.editor.table.select_row(next(at for at, each in rows if record in each.records))

    def _bring(self, entity: int | str) -> None:
        if (sheet := self._sheet) is not None:
            self.show_entity(sheet.catalogue, sheet.profiles[0].entity, entity)

    def _open_pair(self, tie: int) -> None:
        if (sheet := self._sheet) is not None:
            run, preferences = sheet.catalogue.result.run, ReviewPreferences.load()
            pair, blind = (int(sheet.ties.left[tie]), int(sheet.ties.right[tie])), sheet.ties.sealed
            PairDialog(
                self, self._session, run, pair, QUEUE, preferences, blind=bool(blind[tie])
            ).open()

    def _record(self, groups: Sequence[Ints]) -> None:
        if (sheet := self._sheet) is None:
            return
        with self._session.guard():
            self.editor.require_seen()
            if (event := sheet.catalogue.arrange(groups)) is None:
                self._session.notify("Reviewers have decided just that already.")
                return
            self._decisions.append(event.sequence)
            self._undo.show()
            disputed = (sheet.catalogue.ties(np.concatenate(groups)).outcome == DISPUTED).any()
            self._session.notify(
                "Recorded. It contradicts a colleague, so that pair awaits adjudication in Review."
                if disputed
                else f"Recorded as {formatting.plural(len(groups), 'entity', 'entities')}."
            )

    def _take_back(self) -> None:
        with self._session.guard():
            self._session.project.review.undo(self._decisions.pop())
        self._undo.setVisible(bool(self._decisions))
