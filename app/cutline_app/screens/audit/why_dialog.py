"""Why two records are linked. The dialog stays open, so that it can be asked again."""

from collections.abc import Sequence
from functools import lru_cache, partial

import pyarrow as pa
from PySide6.QtWidgets import QLineEdit, QWidget

from cutline.errors import InputError
from cutline.releases.why import Answer, PathStep, Said
from cutline.review.search import Search
from cutline_app import failures, formatting
from cutline_app.screens.audit.questions import Question, facts
from cutline_app.screens.review.preferences import Place
from cutline_app.screens.review.record_table import record_table
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, BannerTone, Card, EmptyState
from cutline_app.widgets.controls import Button, Choice, text_box
from cutline_app.widgets.dialogs import choose_save_path
from cutline_app.widgets.layouts import STRETCH, add, clear
from cutline_app.widgets.pair_view import PairView
from cutline_app.widgets.record_text import field_title
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_INTRO = "See the chain of links between two records, or why there is none."
_HINT = "An id, or any words of the record"
_FINDING = "As you type, records are listed here. Click one to pick it."


class WhyDialog(Question):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Why are these two records linked?", _INTRO, "Explain")
        self._session, self._exports = session, session.project.exports
        self._hits: list[str] = []
        self._asked: tuple[str, str, int | None] = ("", "", None)
        exports, review = self._exports, session.project.review
        self._index = lru_cache(maxsize=1)(
            lambda release: Search(review.shown(exports.asked_of(release).run))
        )
        self.first = self.add("First record", text_box("", placeholder=_HINT))
        self.second = self.add("Second record", text_box("", placeholder=_HINT))
        past: dict[str, int | None] = {
            f"Release {event.sequence}, {formatting.when(event.time)}": event.sequence
            for event in reversed(self._exports.releases.history())
        }
        self.release = self.add("In", Choice("In", {"The present result": None} | past))
        self.found = ArrowTable("Records found", empty="No record holds those words.")
        self.body.insertWidget(1, self.found, 1)
        self._list(False)
        self._typing = self.first
        for box in (self.first, self.second):
            box.textEdited.connect(partial(self._search, box))
        self.found.row_activated.connect(self._pick)
        self.found.clicked.connect(lambda _: self._pick(self.found.current_row() or 0))
        self.save = Button("Save as a document…", self._save)
        self.save.setEnabled(False)
        self.buttons.insertWidget(0, self.save)
        self.ok.on_click = self._ask
        self.answer.addWidget(EmptyState("Name two records", _FINDING))
        self.resize(980, 680)

    def _search(self, box: QLineEdit, words: str) -> None:
        index, release, self._typing = self._index, self.release.value, box

        def work(_: object) -> tuple[list[str], pa.Table]:
            search = index(release)
            run, hits = search.run, search.find(words).records
            names = [":".join(run.records.key(number)) for number in hits.tolist()]
            return names, record_table(search.shown, hits, Place(), {})

        def show(found: tuple[list[str], pa.Table]) -> None:
            self._hits = found[0]
            self.found.set_table(found[1])
            self._list(bool(words.strip()))

        self._session.load(self, work, show, on_error=self._fail)

    def _list(self, shown: bool) -> None:
        """The records that were found take the answer's place."""
        self.found.setVisible(shown)
        self.page.setVisible(not shown)

    def _pick(self, row: int) -> None:
        self._typing.setText(self._hits[row])
        self._list(False)
        if empty := next((box for box in (self.first, self.second) if not box.text()), None):
            empty.setFocus()
        else:
            self._ask()

    def _ask(self) -> None:
        self._asked = asked = (
            self.first.text().strip(),
            self.second.text().strip(),
            self.release.value,
        )
        self.error.clear()
        choosing = self.found.isVisible() and len(self._hits) > 1
        self._list(False)
        self.save.setEnabled(False)
        clear(self.answer)
        if not all(asked[:2]):
            self._fail(InputError("Choose both records."))
            return
        add(self.answer, Label("Following the links…", "quiet"), STRETCH)

        def fail(error: BaseException) -> None:
            self._fail(error)
            self._list(choosing)

        self._session.load(self, lambda _: self._exports.why(*asked), self._show, None, fail)

    def _fail(self, error: BaseException) -> None:
        clear(self.answer)
        self.show_error(failures.describe(error))

    def _show(self, answer: Answer) -> None:
        clear(self.answer)
        tone: BannerTone = "success" if answer.linked else "info"
        add(self.answer, Banner(answer.authority, tone, lead=answer.verdict))
        if answer.dissent:
            against = _verdicts(answer.dissent, with_pair=True)
            add(self.answer, Card("Other verdicts against this entity", *against))
        add(self.answer, *map(_step, answer.steps), STRETCH)
        self.save.setEnabled(True)

    def _save(self) -> None:
        kinds = "PDF (*.pdf);;Web page (*.html)"
        if path := choose_save_path(self, "Save the explanation", "why-linked.pdf", kinds):
            session, (first, second, release) = self._session, self._asked
            session.run_task(
                lambda _: self._exports.save_why(first, second, path, release, overwrite=True),
                lambda receipt: session.notify(receipt.sentence()),
                "Saving",
                lambda error: self.show_error(failures.describe(error)),
            )


def _step(step: PathStep) -> Card:
    card = Card(f"{step.left} and {step.right}", Label(step.basis, wrap=True))
    card.add(*_verdicts(step.verdicts, with_pair=False))
    if step.lines:
        view = PairView()
        view.show_lines([step.left, step.right], step.lines)
        card.add(view)
    terms = [(field_title(name), bits) for name, bits in step.terms if bits]
    card.add(facts([(name, formatting.bits(bits, signed=True)) for name, bits in terms]))
    return card


def _verdicts(verdicts: Sequence[Said], *, with_pair: bool) -> list[Label]:
    return [
        Label(f"{said.pair}: {said}" if with_pair else str(said), wrap=True, selectable=True)
        for said in verdicts
    ]
