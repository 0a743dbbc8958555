"""The light and dark themes. Screens are rebuilt when the theme changes, so read colours freely."""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import cutline_resources

FOLDER = Path(cutline_resources.__file__).parent / "themes"


@dataclass(frozen=True)
class Colours:
    """One theme, as `#rrggbb` strings."""

    page: str
    card: str
    border: str
    control: str
    hover: str
    grid: str
    text: str
    muted: str
    faint: str
    blue: str
    """Accepted pairs, agreement, precision."""
    orange: str
    """Disagreement, recall."""
    amber: str
    """Pairs to review."""
    grey: str
    """Rejected pairs, the prior."""
    green: str
    red: str
    primary: str
    primary_hover: str
    selection: str
    highlight: str
    """Behind characters that differ."""
    band: str
    """Behind the review band on a chart."""
    info: str
    info_border: str
    warning: str
    warning_border: str
    error: str
    error_border: str
    success: str
    success_border: str
    sidebar: str


@cache
def _read(name: str) -> Colours:
    return Colours(**tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8")))


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application


def colours() -> Colours:
    """The colours of the theme in use."""
    return _read(_application().property("theme") or "light")


def translucent(colour: str, opacity: float) -> QColor:
    """A colour for bands and fills."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def apply_theme(name: str) -> None:
    """Use the `light` or `dark` colours and font from now on."""
    application = _application()
    if application.property("theme") == name:
        return
    if application.property("theme") is None:
        application.setStyle("Fusion")
        font = QFont(application.font())
        font.setFamilies(["Inter", "Segoe UI", font.family()])
        font.setPixelSize(13)
        application.setFont(font)
        application.setWindowIcon(QIcon(str(FOLDER / "icon.svg")))
    application.setProperty("theme", name)
    application.setPalette(_palette(colours()))


def style_sheet() -> str:
    """For the main window. On the application, it would restyle a widget at each nesting."""
    sheet = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    return sheet.substitute(asdict(colours()), folder=FOLDER.as_posix())


def _palette(theme: Colours) -> QPalette:
    palette = QPalette(QColor(theme.card), QColor(theme.page))
    role = QPalette.ColorRole
    for colour, roles in (
        (theme.card, [role.Base, role.Button, role.ToolTipBase]),
        (theme.hover, [role.AlternateBase]),
        (theme.text, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText]),
        (theme.text, [role.HighlightedText]),
        (theme.faint, [role.PlaceholderText]),
        (theme.selection, [role.Highlight]),
        (theme.blue, [role.Link, role.LinkVisited, role.Accent]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette
