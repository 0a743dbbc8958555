"""A whole project as one ZIP file: `backup.json`, `ledger.jsonl` and the artifacts."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, cast
from zipfile import BadZipFile, ZipExtFile, ZipFile

from cutline.errors import CutlineError, InputError, Refused
from cutline.progress import Progress, silent
from cutline.store.artifacts import FILE_NAME, Artifacts
from cutline.store.atomic import atomic, new_folder, refuse_existing
from cutline.store.chain import Entry, EventRules, Head
from cutline.store.events import KINDS, Action
from cutline.store.ledgers import open_ledger
from cutline.store.log import open_file, read_log, write_log
from cutline.store.memory import Memory
from cutline.store.rewinds import note_rewind
from cutline.store.settings import Settings, require_known_format
from cutline.store.store import Store, lay_out
from cutline.store.verify import Verified, verify_pages

ABOUT = "backup.json"
LOG = "ledger.jsonl"
FOLDER = "artifacts/"
_ANOTHER = "Copy it again from where it was made, or use another backup."


def back_up(
    store: Store, path: Path | str, *, overwrite: bool = False, progress: Progress = silent
) -> Verified:
    """Write a backup. It takes its name only after it has been read back and verified."""
    refuse_existing(path := Path(path), overwrite)
    store.require_outside(path)
    store.outbox.flush()
    store.refresh()
    store.rules.require_custody(store.signer.public_key)
    head = store.head
    with atomic(path, mode=0o600) as scratch:
        with ZipFile(scratch, "w", strict_timestamps=False) as archive:
            about = {"format": Settings.read(store.folder).format, "head": head}
            archive.writestr(ABOUT, json.dumps(about | {"folder": str(store.folder)}))
            with archive.open(LOG, "w", force_zip64=True) as file:
                write_log(store.ledger.pages(until=head.sequence), file)
            files = [f for f in store.artifacts.folder.iterdir() if FILE_NAME.fullmatch(f.name)]
            for done, artifact in enumerate(sorted(files)):
                progress("Copying artifacts", done / len(files))
                archive.write(artifact, FOLDER + artifact.name)
        return verify_backup(scratch, store.new_rules, progress=progress)


def verify_backup(
    path: Path,
    new_rules: Callable[[], EventRules],
    against: Sequence[Head] = (),
    progress: Progress = silent,
) -> Verified:
    with _opened(path) as archive:
        return _verify(archive, path, new_rules, against, progress)


def restore(
    path: Path | str,
    folder: Path | str,
    new_rules: Callable[[], EventRules],
    progress: Progress = silent,
) -> Verified:
    """Make a private SQLite project in a new or empty folder, from a backup that verifies.

    If it lacks a revocation or the like that this user has seen, it opens only once they trust it.
    """
    path, folder = Path(path), Path(folder)
    with _opened(path) as archive, new_folder(folder):
        verified = _verify(archive, path, new_rules, (), progress)
        target = Artifacts(folder).folder
        target.mkdir(mode=0o700)
        names = _artifact_names(archive)
        for done, name in enumerate(names):
            progress("Restoring artifacts", done / len(names))
            with (
                archive.open(FOLDER + name) as source,
                atomic(target / name, mode=0o600) as scratch,
                scratch.open("wb") as file,
            ):
                shutil.copyfileobj(source, file)
        restored = _unsure_after(verified.head, json.loads(archive.read(ABOUT)).get("folder"))
        note_rewind(folder, verified.head.sequence)
        with archive.open(LOG) as log:
            lost = _lost_withdrawals(read_log(log), Memory(folder))
            log.seek(0)
            lay_out(folder, read_log(log), max(lost, default=None), restored)
    if not lost:
        return verified
    return replace(
        verified,
        warning=f"The backup does not show that {'; that '.join(lost.values())}. The project opens "
        "only once you trust it, and that must then be done again.",
    )


def _unsure_after(head: Head, origin: object) -> int:
    """`Settings.restored`. The project that was backed up may still show that nothing is lost.

    A backup of format 1 names no folder, so nothing can show that.
    """
    if origin is None:
        return head.sequence
    with suppress(CutlineError, OSError, ValueError):
        settings = Settings.read(folder := Path(str(origin)))
        with closing(open_ledger(folder, settings)) as ledger, ledger.reading() as view:
            kinds = (e.kind for e in view.landmarks(head.sequence, 0) if e.sequence > head.sequence)
            withdrawn = any(KINDS.get(kind, Action).withdraws for kind in kinds)
            if (last := view.entry(head.sequence)) and last.hash == head.hash and not withdrawn:
                return settings.restored
    return head.sequence


def _lost_withdrawals(pages: Iterator[list[Entry]], memory: Memory) -> dict[Head, str]:
    first = next(pages)
    lost = memory.withdrawals(first[0].hash)
    for page in chain([first], pages if lost else ()):
        for entry in page:
            lost.pop(Head(entry.sequence, entry.hash), None)
    return dict(sorted(lost.items()))


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    with open_file(path) as file, _indexed(file, path) as archive:
        if not {ABOUT, LOG} <= set(archive.namelist()):
            raise InputError(f"{path} is not a Cutline backup. Choose another file.")
        try:
            yield archive
        except (BadZipFile, zlib.error, EOFError):
            raise Refused(f"A file inside {path} is damaged. {_ANOTHER}") from None


def _indexed(file: IO[bytes], path: Path) -> ZipFile:
    """The archive, once each entry of its index is found to lead to a file that can be read."""
    try:
        archive = ZipFile(file)
        for entry in archive.infolist():
            with archive.open(entry) as member:
                member.read(1)
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        file.seek(0)
        if file.read(2) != b"PK":
            raise InputError(f"{path} is no ZIP file, so no backup. Choose another.") from None
        raise Refused(
            f"{path} is damaged: the ZIP index at its end is missing, or does not fit its files. "
            f"A copy that was cut short or given a password looks like this. {_ANOTHER}"
        ) from None
    return archive


def _artifact_names(archive: ZipFile) -> list[str]:
    """Only a hash with a known extension is ever used as a name, so none can leave the folder."""
    names = [name.removeprefix(FOLDER) for name in archive.namelist() if name.startswith(FOLDER)]
    return [name for name in names if FILE_NAME.fullmatch(name)]


def _verify(
    archive: ZipFile,
    path: Path,
    new_rules: Callable[[], EventRules],
    against: Sequence[Head],
    progress: Progress,
) -> Verified:
    try:
        about = json.loads(archive.read(ABOUT))
        require_known_format(about["format"], path)
        head = Head(int(about["head"][0]), about["head"][1])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise Refused(f"The description inside {path} is damaged. Use another backup.") from None
    names = _artifact_names(archive)

    def check(digest: str) -> None:
        found = set()
        for name in (name for name in names if name.startswith(digest)):
            with archive.open(FOLDER + name) as file:
                found.add(hashlib.file_digest(cast(ZipExtFile, file), "sha256").hexdigest())
        if found != {digest}:
            raise Refused(f"The artifact {digest} is missing or was altered.")

    with archive.open(LOG) as log:
        pages = read_log(log)
        return verify_pages(pages, new_rules, check, [head, *against], head.sequence, progress)
