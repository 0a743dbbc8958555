"""Draw records, and find every match of each. That is what measures overall recall."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from PySide6.QtCore import Qt

from cutline.arrays import Ints
from cutline.quality.events import SearchDrawn
from cutline.quality.search_design import FEWEST_RECORDS, MOST_RECORDS
from cutline.quality.search_session import SearchQuestion, SearchSession
from cutline.review.search import Search
from cutline_app import formatting
from cutline_app.screens.base import Screen
from cutline_app.screens.review.answer_bar import bind
from cutline_app.screens.review.preferences import ReviewPreferences
from cutline_app.screens.search.sheet import CandidateSheet
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, count_box, text_box
from cutline_app.widgets.dialogs import confirm
from cutline_app.widgets.layouts import add, row
from cutline_app.widgets.progress import QueueProgress

_USUAL_SIZE = 300
_LOOKED_UP = 8
_WHY = (
    "A sample of kept pairs cannot see the matches that were never kept. Draw some records, and "
    "mark each one’s matches among the records that resemble it."
)
_LAPSED = "The last search was of earlier records, and says nothing about these. Draw a new one."


@dataclass(frozen=True)
class SearchPage:
    drawn: int
    done: int
    question: SearchQuestion | None
    outcome: str = ""


class SearchScreen(Screen):
    title = "Search"
    help_page = "analyst#do-a-clerical-search"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = SearchSession(session.project.quality, session.project.review)
        self._index = lru_cache(maxsize=1)(Search)
        self._saving = False
        self._progress = QueueProgress("records searched")
        self._undo = Button("Undo   Z", lambda: self._save(self._session.undo), repeats=True)
        add(self.header, self._progress, self._undo)
        self._progress.hide()
        self._size = count_box(
            "Records to draw", _USUAL_SIZE, FEWEST_RECORDS, MOST_RECORDS, suffix=" records"
        )
        self._again = Button("Draw again", self._ask_to_draw)
        self.empty.buttons.insertWidget(0, self._size)
        self.empty.buttons.insertWidget(1, self._again)
        self._again.hide()
        if session.access.may("results"):
            elsewhere = partial(session.go_to, "entities")
            find = Button("Looking for one record? Go to Entities", elsewhere, "link")
            self.empty.body.addWidget(find, alignment=Qt.AlignmentFlag.AlignCenter)
        self.sheet = CandidateSheet()
        self.sheet.marked.connect(self._word_answer)
        self.sheet.table.row_activated.connect(lambda _: self.sheet.toggle("match"))
        self._words = text_box(
            "Look further", placeholder="Look further: any words, however spelt (F)"
        )
        self._words.textEdited.connect(self._look_up)
        self._answer = Button("", self._record, "primary")
        self._card = Card("Which records match the one in bold?", (self.sheet, 1))
        answers = row(
            Button("Match   M", lambda: self.sheet.toggle("match")),
            Button("Unsure   U", lambda: self.sheet.toggle("unsure")),
            (self._words, 1),
            self._answer,
            gap=8,
        )
        add(self.body, (self._card, 1), answers)
        for key in ("M", "Space"):
            bind(self.sheet, key, lambda: self.sheet.toggle("match"))
        bind(self.sheet, "U", lambda: self.sheet.toggle("unsure"))
        bind(self.sheet, "F", self._words.setFocus)
        bind(self.sheet, "Escape", self.sheet.table.setFocus)
        bind(self.sheet, "N", self._record)
        for key in ("Z", "Ctrl+Z"):
            bind(self, key, self._undo.click)
        self._words.returnPressed.connect(self.sheet.table.setFocus)

    def refresh(self) -> None:
        asking = self.sheet.question is not None and self.sheet.question.run is self.session.run
        if not self._saving and not asking and not self.needs_run():
            self.show_empty("Finding the next record…", "")
            self._size.hide()
            self._again.hide()
            self._save(lambda: None)

    def _save(self, work: Callable[[], None]) -> None:
        """Record something, and then turn to the next question. Keys wait meanwhile."""
        project, accept = self.session.project, self.session.thresholds.accept

        def turn(_: object) -> SearchPage:
            work()
            question, search = self._session.question(), project.quality.search()
            if search is None:
                return SearchPage(0, 0, None)
            outcome = "" if question else project.quality.assess_entities(accept).overall_text()
            return SearchPage(len(search.picks), search.done, question, outcome)

        def failed(error: BaseException) -> None:
            self._saving = False
            self.session.show_error(error)

        if not self._saving:
            self._saving = True
            self.load(turn, self._show, on_error=failed)

    def _show(self, page: SearchPage) -> None:
        self.session.sync()
        self._saving, self.sheet.question = False, None
        self._progress.set(page.done, page.drawn)
        self._undo.setVisible(page.drawn > 0)
        self._undo.setEnabled(self._session.can_undo)
        self._size.setVisible(page.done == page.drawn)
        self._again.setVisible(page.done == page.drawn > 0)
        self.session.set_badge(
            "search", f"{page.drawn - page.done:,} left" * (page.done < page.drawn)
        )
        if page.question is not None:
            self._ask(page.question)
        elif not page.drawn:
            why = _LAPSED if self.session.project.store.latest(SearchDrawn) else _WHY
            self.show_empty("Overall recall is not measured", why, "Draw records", self._draw)
        elif page.done < page.drawn:
            self.show_empty("Colleagues hold the records that are left", "Come back in a while.")
        else:
            self.show_empty(
                f"Overall recall is {page.outcome}",
                "The search is done. Second opinions in Review catch its slips.",
                "Go to Thresholds" * self.session.access.may("results"),
                lambda: self.session.go_to("thresholds"),
            )

    def _ask(self, question: SearchQuestion) -> None:
        self.show_body()
        self._words.clear()
        self.sheet.show_question(
            question,
            self.session.project.review.shown(question.run),
            ReviewPreferences.load().place(self.session.project.folder),
        )
        found = formatting.plural(question.found, "match", "matches")
        further = f"further candidates, after {found}"
        self._card.hint.setText(further if question.found else "values that agree are green")
        self.sheet.table.setFocus()

    def _word_answer(self) -> None:
        count = list(self.sheet.verdicts.values()).count("match")
        said = formatting.plural(count, "match", "matches") if count else "No match"
        self._answer.setText(f"{said}: next   N")

    def _record(self) -> None:
        if (question := self.sheet.question) is not None:
            others, verdicts = self.sheet.answer()
            self._save(lambda: self._session.answer(question, others, verdicts))

    def _look_up(self, text: str) -> None:
        if (question := self.sheet.question) is None:
            return

        def show(records: Ints) -> None:
            if self.sheet.question is question:
                self.sheet.show_looked_up(records)

        self.load(
            lambda _: self._index(self.sheet.shown).resembling(text, question.record, _LOOKED_UP),
            show,
            "words",
        )

    def _ask_to_draw(self) -> None:
        text = "Overall recall will rest on the new search, and no longer on this one."
        confirm(self, "Draw a new search?", text, "Draw", self._draw)

    def _draw(self) -> None:
        quality, size = self.session.project.quality, self._size.value()
        accept = self.session.thresholds.accept
        self.session.run_task(
            lambda progress: quality.draw_search(size, accept=accept, progress=progress),
            title="Drawing records",
        )
