"""The Entities screen."""

from PySide6.QtWidgets import QTabWidget

from cutline_app.screens.base import Screen
from cutline_app.screens.entities.browse_tab import BrowseTab
from cutline_app.screens.entities.lookup_tab import LookupTab
from cutline_app.session import Session


class EntitiesScreen(Screen):
    """`Session.go_to` may pass an entity's id, or `lookup`."""

    title = "Entities"
    help_page = "keeper#browse-the-entities"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.browse, self.lookup = BrowseTab(session), LookupTab(session)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Entities pages")
        self.tabs.addTab(self.browse, "Browse")
        self.tabs.addTab(self.lookup, "Look up")
        self.tabs.currentChanged.connect(self.refresh)
        self.lookup.record_wanted.connect(self._show_record)
        self.lookup.words_wanted.connect(self._search)
        self.body.addWidget(self.tabs)

    def refresh(self) -> None:
        if not self.needs_run():
            (self.lookup if self.tabs.currentWidget() is self.lookup else self.browse).refresh()

    def receive(self, request: object) -> None:
        if request == "lookup":
            self.tabs.setCurrentWidget(self.lookup)
        elif isinstance(request, int):
            self._search(str(request))

    def _search(self, text: str) -> None:
        self.tabs.setCurrentWidget(self.browse)
        self.browse.search(text)

    def _show_record(self, record: int) -> None:
        self.tabs.setCurrentWidget(self.browse)
        self.browse.show_record(record)
