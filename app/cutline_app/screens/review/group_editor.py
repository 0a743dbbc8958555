"""The records of the groups in hand, which the analyst can move about before answering."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import pyarrow as pa
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableView

from cutline.arrays import Ints
from cutline.review.differences import one_line
from cutline.review.sheet import subjects, values
from cutline.review.shown import Shown
from cutline_app.screens.review.answer_bar import bind
from cutline_app.screens.review.preferences import Place
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.pair_view import field_title, record_name
from cutline_app.widgets.table import ArrowTable


def group_name(place: int) -> str:
    return ascii_uppercase[place] if place < len(ascii_uppercase) else str(place + 1)


def record_table(shown: Shown, numbers: Ints, place: Place, front: dict[str, object]) -> pa.Table:
    """Some records' names and values, after the columns in `front`."""
    wanted = place.arranged(subjects(shown))
    columns = [
        [text and one_line(text) for text in each] for each in values(shown, numbers, wanted)
    ]
    names = [record_name(shown.run, number) for number in numbers.tolist()]
    own = [*front, "Record"]
    # A table formats a column by its title, and the records may have a field called Weight.
    titles = (field_title(subject.name) for subject in wanted)
    return pa.table(
        [*front.values(), *(pa.array(column, pa.string()) for column in (names, *columns))],
        names=[
            *own,
            *(f"{title} (field)" if title in {"Weight", *own} else title for title in titles),
        ],
    )


class GroupEditor(Card):
    """Nothing is recorded until the analyst answers."""

    rearranged = Signal()

    def __init__(self) -> None:
        self.table = ArrowTable("Records of the groups", sortable=False)
        super().__init__("Records", (self.table, 1), hint="select any that do not belong")
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.groups: list[Ints] = []
        self._shown: tuple[Shown, Place] | None = None
        for text, key, action in (
            ("Move to the next group", "T", self._move_on),
            ("Split off", "S", self._split_off),
        ):
            self.header.addWidget(Button(f"{text}   {key}", action))
            bind(self, key, action)

    def show_groups(self, shown: Shown, groups: Sequence[Ints], place: Place) -> None:
        self._shown, self.groups = (shown, place), [group for group in groups if len(group)]
        names = [group_name(at) for at, group in enumerate(self.groups) for _ in group]
        self.table.set_table(
            record_table(shown, np.concatenate(self.groups), place, {"Group": names})
        )

    def joined(self) -> list[Ints]:
        """The arrangement with the first two groups as one."""
        return [np.concatenate(self.groups[:2]), *self.groups[2:]]

    def _selected(self) -> Ints:
        rows = [index.row() for index in self.table.selectionModel().selectedRows()]
        return np.concatenate(self.groups)[rows]

    def _move_on(self) -> None:
        if len(chosen := self._selected()):
            place = next(at for at, group in enumerate(self.groups) if chosen[0] in group)
            self._move(chosen, (place + 1) % max(len(self.groups), 2))

    def _split_off(self) -> None:
        if len(chosen := self._selected()):
            self._move(chosen, len(self.groups))

    def _move(self, chosen: Ints, to: int) -> None:
        groups = [np.setdiff1d(group, chosen) for group in (*self.groups, chosen)]
        groups[to] = np.union1d(groups[to], chosen)
        if self._shown is not None:
            self.show_groups(self._shown[0], groups, self._shown[1])
        self.table.select_row(int(np.argmax(np.concatenate(self.groups) == chosen[0])))
        self.rearranged.emit()
