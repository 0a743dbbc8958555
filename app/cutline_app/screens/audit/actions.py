"""Backing up, restoring, sharing and unlocking a project, from any menu or screen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cutline.errors import InputError
from cutline.governance.rules import Rules
from cutline.progress import Progress
from cutline.project import Project
from cutline.store import backup, clock, lease
from cutline.store import share as sharing
from cutline.store.ledger import LoginNeeded
from cutline.store.memory import Unfamiliar
from cutline.store.verify import verify_folder
from cutline_app.session import Session
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import (
    FormDialog,
    choose_file,
    choose_folder,
    choose_save_path,
    confirm,
)

BACKUPS = "Backups (*.zip)"


def back_up(session: Session, parent: QWidget) -> None:
    store = session.project.store
    name = f"{store.folder.name}-{clock.now():%Y-%m-%d}.zip"
    if path := choose_save_path(parent, "Back up the project", name, BACKUPS):
        session.run_task(
            lambda progress: backup.back_up(store, path, overwrite=True, progress=progress),
            lambda verified: session.notify(f"Wrote {path.name}. {verified.sentence()}"),
            "Backing up",
        )


def restore_backup(session: Session, parent: QWidget) -> None:
    file = choose_file(parent, "Choose a backup", BACKUPS)
    place = file and choose_folder(parent, "Choose where the restored project goes")
    if file is None or place is None:
        return
    folder = place / file.stem if place.is_dir() and any(place.iterdir()) else place

    def work(progress: Progress) -> Project:
        backup.restore(file, folder, Rules, progress)
        return Project.open(folder)

    def done(project: Project) -> None:
        session.set_project(project)
        session.notify(f"The backup verified, and is restored in {folder}.")

    session.run_task(work, done, "Restoring")


def _add_password(form: FormDialog) -> tuple[QLineEdit, QCheckBox]:
    password = form.add("Password", QLineEdit(echoMode=QLineEdit.EchoMode.Password))
    hint = "Unencrypted, in your own settings folder. Otherwise it is asked for at each start."
    return password, form.add("Remember", QCheckBox("Keep the password on this computer"), hint)


def share(session: Session, parent: QWidget) -> None:
    store = session.project.store
    if store.settings.database:
        intro = f"This project’s ledger is at {store.settings.database}."
        confirm(
            parent,
            "Already shared",
            intro,
            "Forget my login",
            lambda: sharing.log_out(store.folder),
        )
        return
    intro = (
        "The ledger moves to PostgreSQL, so that colleagues can work at once. The folder, with the "
        "records in it, opens to a group. No password is stored in the project."
    )
    form = FormDialog(parent, "Share with a team", intro, "Share")
    address = form.add("Database", text_box("", placeholder="postgresql://user@host:5432/name"))
    password, remember = _add_password(form)
    group = form.add("Folder’s group", text_box("", placeholder="The group that it has now"))
    role = form.add(
        "Database role",
        text_box("", placeholder="Optional"),
        "For colleagues with logins of their own. It may read and append, but not change.",
    )

    def submit() -> None:
        team = sharing.Team(
            address.text(),
            group.text().strip() or None,
            role.text().strip() or None,
            password.text() or None,
            remember.isChecked(),
        )
        form.run_task(
            session,
            lambda progress: sharing.share(store, team, progress),
            session.notify,
            "Sharing",
        )

    form.ask(submit)


def unlock(session: Session, parent: QWidget, then: Callable[[], object]) -> None:
    store = session.project.store

    def take_over() -> None:
        lease.unlock(store.folder)
        if obstacle := store.read_only:
            raise InputError(obstacle)
        then()

    text = (
        "Do this only if the program on the other computer crashed. If it is still running, it "
        "becomes read-only, but a write that it has under way could damage the ledger."
    )
    confirm(parent, "Unlock the project?", text, "Unlock", take_over)


def open_failed(session: Session, parent: QWidget, folder: Path, error: BaseException) -> bool:
    """Offer the remedy for a project that would not open. False if there is none to offer."""
    if isinstance(error, LoginNeeded):
        _offer_login(session, parent, folder)
    elif isinstance(error, Unfamiliar):
        _offer_trust(session, parent, folder, error)
    return isinstance(error, LoginNeeded | Unfamiliar)


def _offer_login(session: Session, parent: QWidget, folder: Path) -> None:
    intro = "This project’s ledger is in the team’s database."
    form = FormDialog(parent, "Log in to the database", intro, "Log in")
    user = form.add("User", text_box("", placeholder="The one in the project’s address"))
    password, remember = _add_password(form)

    def submit() -> None:
        login, keep = (user.text().strip(), password.text()), remember.isChecked()

        def work(progress: Progress) -> Project:
            sharing.log_in(folder, *login, remember=keep)
            return Project.open(folder)

        form.run_task(session, work, session.set_project, "Logging in")

    form.ask(submit)


def _offer_trust(session: Session, parent: QWidget, folder: Path, error: Unfamiliar) -> None:
    intro = (
        f"{error.cause}\n\nGo on only if you put a backup or another project in this folder "
        "yourself. Otherwise somebody has changed the log: tell the project’s owner."
    )
    form = FormDialog(parent, "This is not the log that you saw here", intro, "Trust this log")
    form.ok.setDefault(False)

    def work(progress: Progress) -> Project:
        verify_folder(folder, Rules, trust=True, progress=progress)
        return Project.open(folder)

    form.ask(lambda: form.run_task(session, work, session.set_project, "Verifying"))
