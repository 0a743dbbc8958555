"""Under a pair: its households or its waterfall, and its records' other candidates."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QSplitter,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from cutline.engine.scoring.explain import Term
from cutline.review.candidates import Candidate, other_candidates
from cutline.review.differences import one_line
from cutline.review.grouping import LiveGroups
from cutline.review.households import Households
from cutline.review.housemates import line_up
from cutline.review.session import ReviewSession
from cutline.review.sheet import identifying, values
from cutline.review.shown import Shown
from cutline.review.state import ReviewState
from cutline.runs.run import Run
from cutline_app import formatting
from cutline_app.screens.review.background import Background
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.record_text import record_name
from cutline_app.widgets.table_model import Index
from cutline_app.widgets.text import Label, tooltip

_MOST_CANDIDATES = 12
_Listed = list[tuple[Candidate, str]]


class _TwoLines(QStyledItemDelegate):
    """A record's values, and under them in grey what is known of it."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, box = colours(), option.rect.adjusted(2, 4, 0, -4)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect, QColor(theme.selection))
        lines = str(index.data()).split("\n")
        for line, colour in zip(lines[::-1], (theme.muted, theme.text), strict=False):
            painter.setPen(QColor(colour))
            shown = option.fontMetrics.elidedText(line, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignBottom, shown)
            box.setBottom(box.bottom() - option.fontMetrics.height() - 1)


class EvidencePane(QSplitter):
    """The households or the waterfall are drawn at once. Candidates follow, and delay no key."""

    pair_opened = Signal(int, int)

    def __init__(self, session: Session, search: Callable[[], object]) -> None:
        super().__init__(childrenCollapsible=False)
        self._session = session
        self.background = Background()
        self.background.households.pair_opened.connect(self.pair_opened)
        self.candidates = QListWidget()
        self.candidates.setAccessibleName("Other candidates")
        self.candidates.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.candidates.setItemDelegate(_TwoLines(self.candidates))
        self.candidates.setMinimumHeight(40)
        self.candidates.itemActivated.connect(self._open)
        self.joins = Label("", "muted", wrap=True)
        self.others = Card("Other candidates", (self.candidates, 1), self.joins)
        self.others.header.addWidget(Button("Search  /", search, "link"))
        self.addWidget(self.background)
        self.addWidget(self.others)
        self.setSizes([7200, 2800])
        self._listed: _Listed = []
        self._review_session: ReviewSession | None = None
        self._entities: tuple[str, float] | None = None
        self._grouping: LiveGroups | None = None

    def show_pair(
        self, review_session: ReviewSession, terms: Sequence[Term], households: Households
    ) -> None:
        blind, band = review_session.queue.blind, self._session.thresholds
        lineup = line_up(
            households, review_session.review, review_session.pair, None if blind else band
        )
        self.background.show_pair(review_session.run, lineup, None if blind else terms, band)
        self.others.setVisible(not blind)
        self.candidates.clear()
        self._review_session = None if blind else review_session
        if not blind:
            self._load_candidates(review_session)
            if self._entities != (review_session.run.id, band.accept):
                self._load_entities(review_session)

    def _load_entities(self, review_session: ReviewSession) -> None:
        review, run, accept = (
            review_session.review,
            review_session.run,
            self._session.thresholds.accept,
        )
        self._entities, self._grouping = (run.id, accept), None

        def work(_: object) -> LiveGroups:
            return LiveGroups(review.draft(run, accept).entities.labels, review.visible(run))

        def done(grouping: LiveGroups) -> None:
            self._grouping = grouping
            if self._review_session is not None and self._review_session.position is not None:
                self._load_candidates(self._review_session)

        self._session.load(self, work, done, "entities")

    def _load_candidates(self, review_session: ReviewSession) -> None:
        run, pair, grouping = review_session.run, review_session.pair, self._grouping
        thresholds = self._session.thresholds

        def work(_: object) -> tuple[_Listed, str]:
            found = other_candidates(review_session.review, run, pair, thresholds, _MOST_CANDIDATES)
            state = review_session.review.visible(run)
            joins = "" if grouping is None else _joins(run, state, grouping, pair)
            return _describe(review_session.shown, found, pair), joins

        self._session.load(self, work, self._show_candidates, "candidates")

    def _show_candidates(self, result: tuple[_Listed, str]) -> None:
        self._listed, joins = result
        self.joins.setText(joins)
        self.candidates.clear()
        for _, text in self._listed:
            QListWidgetItem(text, self.candidates).setToolTip(tooltip(text))
        if not self._listed:
            note = QListWidgetItem("Neither record has another.", self.candidates)
            note.setFlags(Qt.ItemFlag.NoItemFlags)

    def _open(self) -> None:
        candidate, _ = self._listed[self.candidates.currentRow()]
        self.pair_opened.emit(candidate.own, candidate.other)


def _describe(shown: Shown, found: list[Candidate], pair: tuple[int, int]) -> _Listed:
    run, wanted = shown.run, identifying(shown)[:5]
    columns = values(shown, np.array([candidate.other for candidate in found], np.int64), wanted)
    listed = []
    for place, candidate in enumerate(found):
        fields = " · ".join(one_line(column[place] or "") for column in columns if column[place])
        weight = formatting.weight(candidate.weight, run.model.even_odds)
        facts = (
            f"{'left' if candidate.own == pair[0] else 'right'}: {weight}",
            candidate.state,
        )
        name = one_line(record_name(run, candidate.other))
        listed.append(
            (candidate, f"{' · '.join(filter(None, (fields, name)))}\n{' · '.join(facts)}")
        )
    return listed


def _joins(run: Run, state: ReviewState, grouping: LiveGroups, pair: tuple[int, int]) -> str:
    groups = grouping.groups(state, *pair)
    if len(groups) == 1:
        return f"Both are in an entity of {len(groups[0]):,}, which a non-match splits."
    cardinality = run.model.spec.cardinality
    if not cardinality.allows(run.records, np.concatenate(groups)):
        return f"One is already linked, and this job is {cardinality.name}."
    if len(groups[0]) == len(groups[1]) == 1:
        return "Matching joins two records that have no other link."
    fewer, more = sorted(map(len, groups))
    return f"Matching joins {formatting.plural(fewer, 'record')} to an entity of {more:,}."
