"""What menus and buttons call. Each opens a dialog, which is loaded when it is first used."""

from PySide6.QtWidgets import QWidget

from cutline_app.session import Session


def import_pairs(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.pairs_dialog import PairsDialog

    PairsDialog(session, parent).open()


def import_splink_model(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.model_dialog import SplinkModelDialog

    SplinkModelDialog(session, parent).open()


def import_truth(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.answers_dialogs import TruthDialog

    TruthDialog(session, parent).open()


def import_decisions(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.answers_dialogs import DecisionsDialog

    DecisionsDialog(session, parent).open()


def undo_import(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.undo_dialog import UndoDialog

    UndoDialog(session, parent).open()
