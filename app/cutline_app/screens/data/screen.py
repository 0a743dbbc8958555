"""The Data screen: choose files, check how they were read, adjust the spec, and score."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QTabWidget

from cutline.project import Project
from cutline.runs.job import LinkJob
from cutline.spec.edits import revise
from cutline_app import failures
from cutline_app.screens.base import Screen
from cutline_app.screens.data.advice import Advice
from cutline_app.screens.data.columns_tab import ColumnsTab
from cutline_app.screens.data.files_tab import FilesTab
from cutline_app.screens.data.intake import Intake
from cutline_app.screens.data.machines import Machines
from cutline_app.screens.data.proposal import DraftedSpec, Request, draft, prepare, stored
from cutline_app.screens.data.scoring import start_scoring
from cutline_app.screens.data.spec_tab import SpecTab
from cutline_app.screens.data.update_dialog import UpdateDialog
from cutline_app.screens.imports import actions
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import confirm
from cutline_app.widgets.layouts import add, holder, row


class DataScreen(Screen):
    title = "Data"
    help_page = "files"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown = DraftedSpec(Intake())
        self._stored: DraftedSpec | None = None
        """The project's own records and spec."""
        self._run_id: object = None
        self.files = FilesTab(session)
        self.spec_tab = SpecTab(session, self._redraft)
        self.editor = self.spec_tab.editor
        self.columns = ColumnsTab(self.editor.draft)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Steps")
        self.tabs.addTab(self.files, "1  Files")
        self.tabs.addTab(self.columns, "2  Columns")
        self.tabs.addTab(self.spec_tab, "3  How to compare")
        self._machines = Machines()
        corner = holder(row(self._machines))
        corner.setContentsMargins(0, 0, 0, 6)
        self.tabs.setCornerWidget(corner)
        self.banner = Advice(session)
        add(self.body, self.banner, (self.tabs, 1))
        self._update = Button("Update…", self._ask_for_update, tip="New, changed and removed rows")
        self._discard = Button("Discard changes", self._ask_to_revert)
        self._estimate = Button("Re-estimate and score…", partial(self._ask, estimate=True))
        self._go = Button("", self._ask, "primary")
        imports = actions.import_button(session, self)
        add(self.header, imports, self._update, self._discard, self._estimate, self._go)
        self._other_ways = (
            Button("Choose a Parquet folder…", self.files.ask_for_folder),
            Button("Read from a database…", self.files.ask_for_query),
            Button("Import scored pairs…", lambda: actions.import_pairs(session, self)),
        )
        for button in self._other_ways:
            self.empty.buttons.addWidget(button)
        self.files.changed.connect(self._read)
        self.files.cardinality.currentIndexChanged.connect(self._set_cardinality)
        self.editor.changed.connect(self._show_state)
        self._show_state()

    def refresh(self) -> None:
        run = self.session.run
        if run is not None and run.id != self._run_id:
            self._run_id = run.id
            if not self._shown.intake.sources:
                self.show_empty("Loading the records…", "")
                for button in self._other_ways:
                    button.hide()
            self.load(lambda _: stored(run), self._follow_project, on_error=self._not_loaded)
        elif self._shown.intake.sources:
            self._show_state()

    def receive(self, request: object) -> None:
        """Files that were dropped on the window."""
        if isinstance(request, list):
            self.files.add(request)

    def unsaved(self) -> str:
        if self._is_edited:
            return "changes to the spec on the Data screen"
        return "your choice of files on the Data screen" if self.files.files else ""

    @property
    def _is_edited(self) -> bool:
        return self._shown.start is not None and self.editor.spec != self._shown.start

    @property
    def _question(self) -> str:
        """It stands until the user changes the spec that raised it."""
        shown = self._shown
        return shown.question if shown.start is None or self.editor.spec == shown.edited else ""

    @property
    def _has_model(self) -> bool:
        return self._stored is not None and bool(
            self._stored.start and self._stored.start.comparisons
        )

    def _follow_project(self, proposal: DraftedSpec) -> None:
        """Show a new run, unless that would lose what the user is preparing."""
        self._stored, self.files.current = proposal, proposal.intake.records
        if self.files.files:
            self._read()
        elif not self._is_edited:
            self._show(proposal)

    def _not_loaded(self, error: BaseException) -> None:
        self._run_id = None
        self.show_empty(
            "The records cannot be shown", failures.describe(error), "Try again", self.refresh
        )

    def _ask_for_update(self) -> None:
        if (records := self.files.current) is not None:
            UpdateDialog(self.session, self, self.session.access.records(records)).open()

    def _ask_to_revert(self) -> None:
        if self._is_edited:
            text = "Your changes to the spec are lost, unless you save it first."
            confirm(self, "Discard the changes?", text, "Discard", self._revert)
        else:
            self._revert()

    def _revert(self) -> None:
        self.files.clear()
        self._show(self._stored or DraftedSpec(Intake()))

    def _request(self) -> Request:
        files = self.files
        edited = self.editor.spec if self._is_edited else None
        return Request(
            files=tuple(files.files),
            id_column=files.id_column.value,
            day_first=files.dates.value,
            decimal=files.decimal.value,
            cardinality=files.cardinality.value,
            known=tuple(files.known),
            known_id=files.current.id_column if files.current else None,
            current=self._stored.start if self._stored and self._has_model else None,
            edited=edited if self._shown.start else self._shown.edited,
            several_sources=files.current is not None and len(files.current.sources) > 1,
        )

    def _read(self) -> None:
        if not self.files.files:
            self._revert()
            return
        work = partial(prepare, self._request(), self._shown)
        self.session.run_task(work, self._show, "Reading the files", self._stop_reading)

    def _stop_reading(self, error: BaseException) -> None:
        """Go back to the files that are on show."""
        self.files.files = [each.chosen for each in self._shown.intake.sources if each.chosen]
        self._show(replace(self._shown, edited=self._request().edited))
        self.session.show_error(error)

    def _redraft(self) -> None:
        request, records = self._request(), self.editor.draft.records
        self.session.run_task(lambda _: draft(records, request), self.editor.draft.set, "Drafting")

    def _set_cardinality(self) -> None:
        self.editor.draft.edit(lambda spec: revise(spec, **self.files.cardinality.value.keys))

    def _show(self, proposal: DraftedSpec) -> None:
        self._shown, intake = proposal, proposal.intake
        if intake.records is not None and proposal.start is not None:
            self.columns.start = proposal.start
            run = self.session.run
            self.editor.draft.in_use = run.model.spec.blocking if run else ()
            self.editor.load(intake.records, proposal.start)
            self.editor.draft.set(proposal.edited or proposal.start)
        if intake.sources:
            self.files.show_intake(intake)
        if proposal.start is None:
            self.tabs.setCurrentIndex(0)
        for step in (1, 2):
            self.tabs.setTabEnabled(step, proposal.start is not None)
        self._show_state()

    def _show_state(self) -> None:
        """Set the buttons, and say what comes next."""
        is_new, usable = bool(self.files.files), self._shown.start is not None
        ready = usable and not self.editor.problems and not self._question
        session = self.session
        allowed = not session.has_project or "proposer" in session.project.governance.roles
        reuse = is_new and self._has_model and not self._is_edited
        self._go.setText("Score with the current model" if reuse else "Estimate and score")
        self._go.setVisible(is_new or self._is_edited)
        self._estimate.setVisible(self._has_model and not self._is_edited)
        self._update.setVisible(self._has_model and not (is_new or self._is_edited))
        self._update.setEnabled(allowed)
        self._discard.setVisible(is_new or self._is_edited)
        self._discard.setText("Discard changes" if self._stored else "Start again")
        for button in (self._go, self._estimate):
            button.setEnabled(ready and allowed)
            button.setToolTip("" if allowed else "Scoring needs the proposer role")
        sources = [source.name for source in self.editor.draft.records.sources] if usable else []
        self.files.offer_partners(sources, self.editor.spec.cardinality if usable else None)
        if self._shown.intake.sources:
            self.show_body()
            self._advise()
        else:
            self.show_empty(
                "Choose the records to link",
                "Drop files here, or choose them. One file is searched for duplicates; several are "
                "linked to each other. Cutline reads CSV, Excel, Parquet, SAS, Stata, SPSS and "
                "more, and never changes your files.",
                "Choose files…",
                self.files.ask_for_files,
            )

    def _advise(self) -> None:
        intake, unmatched = self._shown.intake, self.files.unmatched()
        mapping = partial(self.files.ask_for_mapping, unmatched[-1]) if unmatched else None
        if error := intake.error or self._question:
            action, remedy = ("Map columns…", mapping) if mapping else ("Read again", self._read)
            self.banner.set(error, "error", action=action, on_click=remedy)
        elif mapping and not self._is_edited:
            self.banner.set(
                "They are left out. Map any that another file has under another name, or go on.",
                lead="Some columns have no counterpart.",
                action="Map columns…",
                on_click=mapping,
            )
        elif (self.files.files or self._is_edited) and self.editor.problems:
            mend = partial(self.tabs.setCurrentWidget, self.spec_tab)
            self.banner.set(self.editor.problems[0], action="Change the spec", on_click=mend)
        elif self.files.files:
            spec = None if self._has_model and not self._is_edited else self.editor.spec
            self.banner.of_new(self.editor.draft.records, spec, self._import_instead)
        elif self._is_edited:
            self.banner.set("Estimate and score to use it.", "info", lead="The spec has changed.")
        elif run := self.session.run:
            self.banner.of_run(run)

    def _import_instead(self) -> None:
        actions.import_pairs(self.session, self, self.files.files[0].path)
        self._revert()

    def _ask(self, estimate: bool = False) -> None:
        records = self._shown.intake.records if self.files.files else None
        if self._has_model and not self._is_edited:
            job = LinkJob(records, re_estimate=estimate)
        else:
            job = LinkJob(records, spec=self.editor.spec)
        job = replace(job, threads=self._machines.threads, scheduler=self._machines.scheduler)
        first = self.files.files[0].path if self.files.files else None
        start_scoring(self, self.session, job, first, self._has_model, self._scored)

    def _scored(self, project: Project) -> None:
        self.files.clear()
        self._shown = DraftedSpec(Intake())
        self._run_id = None
        self.session.set_project(project)
        self.refresh()
