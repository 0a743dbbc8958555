"""What the screen's tabs have in common."""

from PySide6.QtWidgets import QWidget

from cutline.thresholds import Thresholds
from cutline_app.screens.thresholds.headline import Headline
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session


class ThresholdsPanel(QWidget):
    """A tab. Only the one in front is kept up to date."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._snapshot: Snapshot | None = None

    def present(self, snapshot: Snapshot) -> None:
        if snapshot is not self._snapshot:
            self._snapshot = snapshot
            self.fill(snapshot)
        self.follow(snapshot, self.session.thresholds)

    @property
    def is_filled(self) -> bool:
        return self._snapshot is not None

    @property
    def snapshot(self) -> Snapshot:
        assert self._snapshot is not None, "a tab is shown only once it has been filled"
        return self._snapshot

    def fill(self, snapshot: Snapshot) -> None:
        """Show what does not depend on the thresholds."""

    def follow(self, snapshot: Snapshot, thresholds: Thresholds) -> None:
        """Show what does. This runs at each step of a drag."""

    def show_headline(self, headline: Headline) -> None:
        """Show what needs the entities, which come a little later."""
