"""The Tools menu of the Review screen, and its keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from cutline.errors import InputError
from cutline.review.filters import PairFilter
from cutline.review.search import Search
from cutline.runs.run import Run
from cutline_app.screens.review.answer_bar import bind
from cutline_app.screens.review.bulk_dialog import BulkDialog
from cutline_app.screens.review.context_dialog import ContextDialog
from cutline_app.screens.review.desk import Desk
from cutline_app.screens.review.display_dialog import DisplayDialog, show_keys
from cutline_app.screens.review.filter_dialog import FilterDialog
from cutline_app.screens.review.history_dialog import HistoryDialog
from cutline_app.screens.review.lead_dialogs import GuidanceDialog
from cutline_app.screens.review.pair_dialog import PairDialog
from cutline_app.screens.review.preferences import LARGEST, SMALLEST, Place, ReviewPreferences
from cutline_app.screens.review.search_dialog import SearchDialog
from cutline_app.screens.review.team_dialog import TeamDialog
from cutline_app.session import Session
from cutline_app.widgets.controls import Button


class Tools(Button):
    def __init__(
        self, session: Session, desk: Desk, keep: Callable[[ReviewPreferences], None]
    ) -> None:
        super().__init__("Tools ")
        self.preferences = ReviewPreferences()
        self._session, self._desk, self._keep = session, desk, keep
        self._index: Search | None = None
        menu = QMenu(self)
        groups: tuple[list[tuple[str, str, Callable[[], object]]], ...] = (
            [
                ("Filter pairs into a queue…", "F", self._filter),
                ("Decide like pairs in a grid…", "G", self._bulk),
                ("Search all records…", "/", self.search),
            ],
            [
                ("History…", "H", self._history),
                ("Guidance…", "I", lambda: GuidanceDialog(self, session).open()),
                ("The team…", "R", self._team),
                ("Import decisions…", "", self._import),
                ("Teach the model", "L", lambda: session.go_to("review", "teach")),
            ],
            [
                ("Fields and preset comments…", "D", self._display),
                ("Context columns and households…", "K", self._context),
                ("Larger text", "Ctrl+=", partial(self._resize, 2)),
                ("Smaller text", "Ctrl+-", partial(self._resize, -2)),
                ("Keys…", "?", lambda: show_keys(self)),
            ],
        )
        for group in groups:
            menu.addSeparator()
            for title, key, action in group:
                menu.addAction(f"{title}\t{key}", partial(self._guarded, action))
                if key:
                    bind(self, key, partial(self._guarded, action))
        bind(self, "Ctrl++", partial(self._guarded, partial(self._resize, 2)))
        self.setMenu(menu)

    def search(self) -> None:
        run, review_session = self._run, self._desk.review_session
        self._refuse_if_blind()
        shown = self._session.project.review.shown(run)
        pair = (
            review_session.pair
            if review_session is not None and review_session.position is not None
            else ()
        )

        def show(search: Search) -> None:
            self._index = search
            SearchDialog(self, self._session, run, search, pair, self.preferences).open()

        if self._index is not None and self._index.shown == shown:
            show(self._index)
        else:
            self._session.run_task(lambda _: Search(shown), show, "Indexing the records")

    def open_pair(self, left: int, right: int) -> None:
        PairDialog(
            self, self._session, self._run, (left, right), "candidates", self.preferences
        ).open()

    @property
    def _run(self) -> Run:
        if self._session.run is None:
            raise InputError("There are no scored pairs yet. Start on the Data screen.")
        return self._session.run

    @property
    def _place(self) -> Place:
        return self.preferences.place(self._session.project.folder)

    @property
    def _is_blind(self) -> bool:
        review_session = self._desk.review_session
        return (
            review_session is not None
            and review_session.queue.blind
            and review_session.position is not None
        )

    def _refuse_if_blind(self) -> None:
        if self._is_blind:
            raise InputError("That would show weights during a blind review. Change queue first.")

    def _guarded(self, action: Callable[[], object]) -> None:
        with self._session.guard():
            action()

    def _filter(self) -> None:
        FilterDialog(self, self._session, self._run, self._remember).open()

    def _remember(self, wanted: PairFilter) -> None:
        project = self._session.project
        if not project.store.read_only:
            digest = project.store.artifacts.put_document(wanted)
            project.store.artifacts.keep(digest)
            self._keep(self.preferences.at(project.folder, filter=digest))

    def _bulk(self) -> None:
        review_session = self._desk.review_session
        if (
            review_session is None
            or review_session.position is None
            or not review_session.allows_bulk
        ):
            raise InputError("The grid needs an open pair in a borderline or filtered queue.")
        dialog = BulkDialog(self, self._session, review_session, self._place)
        dialog.accepted.connect(self._desk.moved)
        dialog.open()

    def _history(self) -> None:
        HistoryDialog(self, self._session, self._run, self.preferences, blind=self._is_blind).open()

    def _team(self) -> None:
        TeamDialog(self, self._session, self._run).open()

    def _import(self) -> None:
        from cutline_app.screens.imports.actions import import_decisions

        import_decisions(self._session, self)

    def _display(self) -> None:
        folder = self._session.project.folder
        dialog = DisplayDialog(
            self,
            self._session.project.review.shown(self._run),
            folder,
            self.preferences,
            self._keep,
        )
        dialog.accepted.connect(self._desk.moved)
        dialog.open()

    def _context(self) -> None:
        ContextDialog(self, self._session, self._session.project.review.shown(self._run)).open()

    def _resize(self, change: int) -> None:
        size = min(max(self.preferences.text_size + change, SMALLEST), LARGEST)
        self._keep(self.preferences.model_copy(update={"text_size": size}))
