"""Building the two demo projects."""

from datetime import timedelta
from itertools import count
from pathlib import Path

from cutline.demo import registers, roles
from cutline.governance.identity import Identity
from cutline.interop.readers.pairs import PairFiles, read_pairs
from cutline.progress import Progress, silent
from cutline.project import Project
from cutline.records.write import write_table
from cutline.store import clock
from cutline.store.atomic import new_folder
from cutline.store.home import home
from cutline.synthetic.pilot import pilot_pairs, pilot_spec

INHERITED_ACCEPT = 8.0


def build_demo(
    folder: Path | None = None, *, pilot: bool = False, progress: Progress = silent
) -> Project:
    """A new demo project, open as the demo methodologist. A failed build leaves nothing behind.

    Without `folder`, it goes beside the user's earlier demos and replaces none of them.
    """
    folder = folder or _unused_folder("pilot-study" if pilot else "demo")
    methodologist = Identity.demo(roles.METHODOLOGIST)
    with new_folder(folder), Project.create(folder, methodologist, demo=True) as project:
        _appoint(project)
        (_import_pilot if pilot else _inherit)(project, progress)
    return Project.open(folder, methodologist)


def _unused_folder(name: str) -> Path:
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(path for each in names if not (path := home() / "demos" / each).exists())


def _appoint(project: Project) -> None:
    for name, role in roles.COLLEAGUES.items():
        project.governance.grant(Identity.demo(name).public_key, name, role)
    # So that the commands work here too. Approving would set a passphrase on the user's real key.
    user = Identity.load()
    project.governance.grant(user.public_key, user.name, "owner", "proposer", "analyst")


def _inherit(project: Project, progress: Progress) -> None:
    """The usual state of affairs: a threshold that nobody owns, on old estimates."""
    progress("Inventing a register", 0.0)
    registers.write_files(project)
    registers.score_extract(project, registers.EARLIER, progress)
    today = clock.now().date()
    project.governance.inherit(
        INHERITED_ACCEPT,
        set_on=today - timedelta(days=6 * 365),
        estimated_on=today - timedelta(days=800),
        source="the demo's old system",
    )


def _import_pilot(project: Project, progress: Progress) -> None:
    files = project.folder / "files"
    files.mkdir()
    write_table(pilot_pairs(), files / "pilot.csv")
    (files / "pilot.toml").write_text(pilot_spec(), encoding="utf-8")
    given = PairFiles(files / "pilot.csv", spec=files / "pilot.toml")
    project.imports.pairs(read_pairs(given), progress)
