"""The records of the groups in hand, which the analyst can move about before answering."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableView

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.review.differences import Marked, one_line
from cutline.review.sheet import identifying
from cutline.review.shown import Shown
from cutline.review.variants import Variant, Variants, variants
from cutline_app.formatting import plural
from cutline_app.screens.review.answer_bar import bind
from cutline_app.screens.review.preferences import Place
from cutline_app.screens.review.variant_table import VariantTable
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.record_text import field_title


def group_name(place: int) -> str:
    return ascii_uppercase[place] if place < len(ascii_uppercase) else str(place + 1)


class GroupEditor(Card):
    """Like records share a row, and the odd come first. Nothing is recorded until the answer."""

    rearranged = Signal()

    def __init__(self) -> None:
        self.table = VariantTable()
        super().__init__("Records", (self.table, 1), hint="")
        self.body.setContentsMargins(14, 8, 14, 8)
        self.body.setSpacing(2)
        self.groups: list[Ints] = []
        self.variants = Variants([], [], [])
        self._basis: tuple[Shown, Place]
        self._seen: set[int] = set()
        self._warned = False
        self.table.verticalScrollBar().actionTriggered.connect(self._note_seen)
        self.table.verticalScrollBar().valueChanged.connect(self._note_seen)
        for text, key, action in (
            ("Move to the next group", "T", self._move_on),
            ("Split off", "S", self._split_off),
            ("One row a record", "X", self._toggle_rows),
        ):
            self.header.addWidget(Button(f"{text}  {key}", action, "link", repeats=key == "T"))
            bind(self, key, action)
        self._apart = False

    @property
    def wanted_height(self) -> int:
        return self.table.wanted_height + 50

    def show_groups(
        self, shown: Shown, groups: Sequence[Ints], place: Place, *, apart: bool = False
    ) -> None:
        """With `apart`, like records start on rows of their own, since some must be split off."""
        self._basis, self._apart, self._warned = (shown, place), apart, False
        self._fill(groups)
        self._seen = set()

    def joined(self) -> list[Ints]:
        """The arrangement with the first two groups as one."""
        return [np.concatenate(self.groups[:2]), *self.groups[2:]]

    def require_seen(self) -> None:
        """The first answer to vouch for records that were never in view shows them instead."""
        self._note_seen()
        rows = self.variants.rows
        unseen = [at for at, row in enumerate(rows) if int(row.records[0]) not in self._seen]
        if unseen and not self._warned:
            self._warned = True
            first = self.table.rows.index(unseen[0], 0)
            self.table.scrollTo(first, QTableView.ScrollHint.PositionAtTop)
            count = plural(sum(len(rows[at].records) for at in unseen), "record")
            raise InputError(
                f"Your answer also covers {count} further down. Look, and answer again."
            )

    def _note_seen(self) -> None:
        in_view = self.table.in_view()
        for row in self.variants.rows[in_view.start : in_view.stop]:
            self._seen.update(row.records.tolist())

    def _fill(self, groups: Sequence[Ints]) -> None:
        shown, place = self._basis
        self.groups = [group for group in groups if len(group)]
        wanted = place.arranged(identifying(shown))
        self.variants = found = variants(shown, self.groups, wanted, apart=self._apart)
        titles = ["Group", "Records", *(field_title(subject.name) for subject in found.subjects)]
        cells = [[Marked(group_name(r.group)), _ids(shown, r), *r.cells] for r in found.rows]
        self.table.show_cells(titles, cells)
        records = plural(sum(map(len, self.groups)), "record")
        self.title.setText(f"{records}, the odd ones first")
        self.hint.setText("select any that do not belong")

    def _toggle_rows(self) -> None:
        self._apart = not self._apart
        self._fill(self.groups)
        self.rearranged.emit()

    def _selected(self) -> Ints:
        rows = (self.variants.rows[i.row()] for i in self.table.selectionModel().selectedRows())
        return np.concatenate([np.empty(0, np.int64), *(row.records for row in rows)])

    def _move_on(self) -> None:
        if len(chosen := self._selected()):
            place = next(at for at, group in enumerate(self.groups) if chosen[0] in group)
            self._move(chosen, (place + 1) % max(len(self.groups), 2))

    def _split_off(self) -> None:
        if len(chosen := self._selected()):
            self._move(chosen, len(self.groups))

    def _move(self, chosen: Ints, to: int) -> None:
        self._note_seen()
        groups = [np.setdiff1d(group, chosen) for group in (*self.groups, chosen)]
        groups[to] = np.union1d(groups[to], chosen)
        self._fill(groups)
        rows = enumerate(self.variants.rows)
        self.table.select_row(next(at for at, row in rows if chosen[0] in row.records))
        self.rearranged.emit()


def _ids(shown: Shown, variant: Variant) -> Marked:
    key, more = shown.records.key(int(variant.records[0])), len(variant.records) - 1
    first = one_line(":".join(key) if len(shown.records.sources) > 1 else key[1])
    return Marked(first + f" and {more:,} alike" * (more > 0))
