"""What the window remembers for one user: theme, size, and where their projects are."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QGuiApplication

from cutline.store.home import home

THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
_MOST_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)

    @property
    def theme(self) -> str:
        """One of `THEMES`."""
        chosen = str(self._settings.value("theme"))
        return chosen if chosen in THEMES else "system"

    @theme.setter
    def theme(self, name: str) -> None:
        self._save("theme", name)

    @property
    def shade(self) -> str:
        """`light` or `dark`."""
        if self.theme != "system":
            return self.theme
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return "dark" if is_dark else "light"

    @property
    def has_name(self) -> bool:
        """Whether the user has given their name."""
        return bool(self._settings.value("named", False, bool))

    @has_name.setter
    def has_name(self, given: bool) -> None:
        self._save("named", given)

    @property
    def geometry(self) -> QByteArray:
        saved = self._settings.value("geometry")
        return saved if isinstance(saved, QByteArray) else QByteArray()

    @geometry.setter
    def geometry(self, saved: QByteArray) -> None:
        self._save("geometry", saved)

    @property
    def recent(self) -> list[Path]:
        """The latest first."""
        return self._paths("recent")

    @property
    def portfolio(self) -> list[Path]:
        """The folders whose projects the welcome page lists."""
        return self._paths("portfolio")

    @portfolio.setter
    def portfolio(self, folders: list[Path]) -> None:
        self._save("portfolio", "\n".join(map(str, dict.fromkeys(folders))))

    def remember(self, folder: Path) -> None:
        self._set_recent([folder, *(other for other in self.recent if other != folder)])

    def forget(self, folder: Path) -> None:
        self._set_recent([other for other in self.recent if other != folder])

    def _set_recent(self, folders: list[Path]) -> None:
        self._save("recent", "\n".join(map(str, folders[:_MOST_RECENT])))

    def _paths(self, key: str) -> list[Path]:
        return [Path(name) for name in str(self._settings.value(key, "")).splitlines()]

    def _save(self, key: str, value: object) -> None:
        self._settings.setValue(key, value)
        self._settings.sync()
