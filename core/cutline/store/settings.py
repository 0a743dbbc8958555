"""`project.json`: the format of a project folder, and where its ledger is."""

import json
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path

from cutline.errors import InputError
from cutline.store.access import file_mode
from cutline.store.atomic import atomic

FORMAT = 2
SETTINGS = "project.json"


def is_project(folder: Path) -> bool:
    return (folder / SETTINGS).is_file()


def require_known_format(version: int, what: Path) -> None:
    if version > FORMAT:
        raise InputError(
            f"{what} has format {version}, and this version of Cutline reads up to {FORMAT}. "
            "Upgrade Cutline to open it."
        )


@dataclass(frozen=True)
class Settings:
    database: str | None = None
    """A PostgreSQL address with no password, or None for a ledger in the folder."""
    table: str = "events"
    format: int = field(default=FORMAT, compare=False)
    in_folder: bool = False
    """True for a team's ledger in `log/`, in place of the SQLite file."""
    restored: int = 0
    """The last event of the backup that this was restored from, if later ones may be lost."""

    @classmethod
    def read(cls, folder: Path) -> "Settings":
        path = folder / SETTINGS
        try:
            stored = json.loads(path.read_bytes())
            require_known_format(stored["format"], folder)
            later = stored.get("in_folder", False), stored.get("restored", 0)
            settings = cls(stored["database"], stored["table"], stored["format"], *later)
            kinds = (str | None, str, int, bool, int)
            if not all(map(isinstance, astuple(settings), kinds)) or not settings.table.isascii():
                raise TypeError
            return settings
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(
                f"{folder} is not a Cutline project. Choose a project's folder, or start a new one."
            ) from None
        except OSError as error:
            raise InputError(
                f"{folder} cannot be read ({error.strerror}). Ask its owner to share it."
            ) from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{path} is damaged. Restore the project from a backup.") from None

    def write(self, folder: Path) -> None:
        with atomic(folder / SETTINGS, mode=file_mode(folder)) as scratch:
            scratch.write_text(json.dumps(asdict(self), indent=2) + "\n")


def migrate(folder: Path) -> None:
    """Raise a project to today's format, just before it gains an event that older versions refuse.

    No event or artifact is rewritten, since each format can hold those of all before it. So the
    whole migration is the replacement of one file, which a kill leaves either done or not begun.
    """
    if (settings := Settings.read(folder)).format < FORMAT:
        replace(settings, format=FORMAT).write(folder)
