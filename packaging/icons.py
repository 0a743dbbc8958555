"""Draw the icon in each platform's format: `python packaging/icons.py FOLDER`."""

import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QImageReader

from cutline_app.theme import FOLDER


def main(folder: Path) -> None:
    QGuiApplication(["icons", "-platform", "offscreen"])
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, side in (("png", 256), ("ico", 256), ("icns", 512)):
        reader = QImageReader(str(FOLDER / "icon.svg"))
        reader.setScaledSize(QSize(side, side))
        if not reader.read().save(str(folder / f"cutline.{suffix}")):
            sys.exit(f"Qt could not write the {suffix} icon in {folder}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
