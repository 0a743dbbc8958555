"""Type or paste a record, or give a file, and see its best entities."""

from functools import partial
from pathlib import Path

import pyarrow as pa
from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from cutline.progress import Progress
from cutline.records.database import Query
from cutline.register import enquiries
from cutline.register.lookup import Found, Lookup
from cutline_app import failures, formatting
from cutline_app.charts.waterfall import Waterfall
from cutline_app.screens.data.database import ask_for_query
from cutline_app.screens.entities.file_dialog import LookupFileDialog, Question
from cutline_app.screens.entities.record_form import RecordForm
from cutline_app.screens.review.preferences import Place
from cutline_app.screens.review.record_table import record_table
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Banner, BannerTone, Card
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.dialogs import choose_file
from cutline_app.widgets.layouts import column, row, scrolling
from cutline_app.widgets.reading_options import TABLE_FILES, choose_table_path
from cutline_app.widgets.table import ArrowTable

_PROMPT = "Type a record, paste rows from a spreadsheet, or open a file."


class LookupTab(QWidget):
    record_wanted = Signal(int)
    words_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lookup: Lookup | None = None
        self._head: object = None
        self._question: Question | None = None
        self._file: Path | Query | None = None
        self.found: Found | None = None
        self.form = RecordForm()
        self.form.edited.connect(self._type)
        self.form.rows_pasted.connect(self._paste)
        self._source = Choice[str | None]("Source of the record")
        self._source.activated.connect(lambda _: self._ask(self._question))
        self._source.hide()
        buttons = (
            Button("Paste", self._paste),
            Button("File…", self._open),
            Button("Clear", lambda: self._start(None)),
        )
        self._entry = Card("Record", self._source, (scrolling(self.form), 1), row(*buttons, gap=6))
        database = Button(
            "Database…", lambda: ask_for_query(self, self._read, [self._file]), "link"
        )
        self._entry.header.addWidget(database)
        self._entry.setFixedWidth(270)
        self._entry.setEnabled(False)
        theme = colours()
        tones = {"accept": theme.blue, "review": theme.amber, "reject": theme.muted}
        self.table = ArrowTable(
            "Best entities",
            formats={"Entity": str, "Weight": formatting.number},
            tints={"Outcome": tones.get},
            empty="Opening the records…",
        )
        self.table.row_selected.connect(self._explain)
        self.table.row_activated.connect(self._show_entity)
        self._banner, self.waterfall = Banner(), Waterfall()
        self._results = Card("Best entities", (self.table, 1))
        self._browse = Button(
            "Show entity", lambda: self._show_entity(self.table.current_row()), "link"
        )
        self._saving = Button("Save table…", self._save, "link")
        for button in (self._browse, self._saving):
            self._results.header.addWidget(button)
            button.hide()
        self._why = Card("Why it weighs that", (self.waterfall, 1))
        right = column(self._banner, (self._results, 1), (self._why, 1), gap=8)
        row(self._entry, (right, 1), parent=self)

    def refresh(self) -> None:
        project = self._session.project
        if project.store.head != self._head:
            self._head = project.store.head
            self._session.load(self, lambda _: project.lookup(), self._take, "open", self._refuse)

    def _take(self, lookup: Lookup) -> None:
        before, self._lookup = self._lookup, lookup
        columns = [name for name in lookup.shown.compared if name not in lookup.shown.hidden]
        self.form.set_columns(columns, self._source)
        sources = [source.name for source in lookup.shown.records.sources]
        self._source.set_options(
            {"Match in any source": None} | {f"New in {n}": n for n in sources}
        )
        self._source.setVisible(len(sources) > 1)
        self._entry.setEnabled(True)
        if before is None or self.found is None or not lookup.answers_as(before):
            self._ask(self._question)
        else:
            self._note(self.found.notes)

    def _refuse(self, error: BaseException) -> None:
        self._lookup = None
        self._entry.setEnabled(False)
        self._fail(error)

    def _type(self) -> None:
        values = self.form.values
        self._file = None
        self._ask((lambda it, source, _: it.find(values, source=source)) if values else None)

    def _paste(self) -> None:
        clip = QGuiApplication.clipboard().text()

        def find(lookup: Lookup, source: str | None, progress: Progress) -> Found:
            rows = enquiries.pasted(lookup.shown, clip)
            return lookup.find(rows, source=source, progress=progress)

        self._start(find)

    def _open(self) -> None:
        if path := choose_file(self, "Records to look up", TABLE_FILES):
            self._read(path)

    def _read(self, path: Path | Query) -> None:
        self._start(lambda it, source, step: it.find(path, source=source, progress=step), path)

    def _ask_how(self) -> None:
        if (path := self._file) and self._lookup:
            start = partial(self._start, file=path)
            LookupFileDialog(self._session, self, self._lookup.shown.records, path, start).open()

    def _start(self, question: Question | None, file: Path | Query | None = None) -> None:
        self._file = file
        self.form.fill({})
        self._ask(question)

    def _say(self, text: str, tone: BannerTone) -> None:
        """Whatever is said of a file comes with the means to read it otherwise."""
        if self._file is None:
            self._banner.set(text, tone)
        else:
            lead = f"Read {self._file.name}." * (tone == "info")
            self._banner.set(text, tone, lead=lead, action="Options…", on_click=self._ask_how)

    def _ask(self, question: Question | None) -> None:
        """A typed record is answered as it is typed. Rows may take long enough to cancel."""
        self._question, lookup = question, self._lookup
        self._session.tasks.supersede(self, "find")
        if question is None or lookup is None:
            self._empty(_PROMPT)
            self._note(())
            return
        work, show = partial(question, lookup, self._source.value), partial(self._show, lookup)
        if self.form.values:
            self._session.load(self, work, show, "find", self._fail)
        else:
            self._session.run_task(work, show, "Looking up", self._fail)

    def _show(self, lookup: Lookup, found: Found) -> None:
        single = len(found.enquiries) == 1
        if single and not self.form.values:
            self.form.fill(found.enquiries.row(0))
        self._empty("No record is near enough to be a candidate.")
        self._note(found.notes)
        self.found = found
        if single and found.records[0] < 0:
            text = "A record with few values can be missed."
            words = partial(self.words_wanted.emit, " ".join(self.form.values.values()))
            self._banner.set(text, "info", action="Search for these words", on_click=words)
            return
        self._results.hint.setText("" if single else found.sentence())
        self._saving.show()
        self.table.set_table(_listing(lookup, found))
        self.table.select_row(0)

    def _empty(self, text: str) -> None:
        self.found, self.table.empty_text = None, text
        self.table.set_table({})
        self._results.hint.clear()
        for widget in (self._browse, self._saving, self._why):
            widget.hide()

    def _note(self, notes: tuple[str, ...]) -> None:
        caveat = self._lookup.caveat if self._lookup else ""
        self._say(" ".join((caveat, *notes)).strip(), "warning" if caveat else "info")

    def _fail(self, error: BaseException) -> None:
        self._empty("")
        self._say(failures.describe(error), "error")

    def _explain(self, position: int) -> None:
        found, lookup = self.found, self._lookup
        if found is None or lookup is None:
            return
        if len(found.enquiries) > 1:
            self.form.fill(found.enquiries.row(int(found.asked[position])))
        for widget in (self._browse, self._why):
            widget.setVisible(bool(found.records[position] >= 0))
        self._session.load(
            self,
            lambda _: lookup.explain(found, position),
            lambda terms: self.waterfall.show_terms(terms, lookup.thresholds),
            "terms",
        )

    def _show_entity(self, position: int | None) -> None:
        if self.found is not None and position is not None and self.found.records[position] >= 0:
            self.record_wanted.emit(int(self.found.records[position]))

    def _save(self) -> None:
        found, exports = self.found, self._session.project.exports
        if found and (path := choose_table_path(self, "Save the look-up", "lookup.csv")):
            self._session.run_task(
                lambda _: exports.save_lookup(found, path, overwrite=path.exists()),
                lambda receipt: self._session.notify(receipt.sentence()),
                "Saving",
            )


def _listing(lookup: Lookup, found: Found) -> pa.Table:
    """The answer, with the values of each entity's best record."""
    own = {"id": "Looked up"} if len(found.enquiries) > 1 else {}
    own |= {"entity": "Entity", "match_weight": "Weight", "outcome": "Outcome"}
    front = {title: found.table[name] for name, title in own.items()}
    return record_table(lookup.shown, found.records, Place(), front)
