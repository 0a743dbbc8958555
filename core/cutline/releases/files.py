"""Which release a file is, and how one that is none differs from the stored entities."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from cutline.errors import InputError, Refused
from cutline.records.headers import counted
from cutline.records.read import read_table
from cutline.register.events import Released
from cutline.register.register import Register
from cutline.store.artifacts import file_hash
from cutline.store.events import Event


def release_of(register: Register, file: Path, number: int | None) -> Event[Released]:
    """The latest release with this file's hash, among all or only the one with `number`."""
    if not file.is_file():
        raise InputError(f"{file} is not a file. Check its name.")
    releases = register.history() if number is None else [register.find(number)]
    digest = file_hash(file)
    for release in reversed(releases):
        if release.action.sha256 == digest:
            return release
    which = "any release of this project" if number is None else f"release {number}"
    likely = [release for release in releases if release.action.file == file.name] or releases
    detail = _difference(register, file, likely[-1]) if likely else ""
    raise Refused(f"{file.name} is not the file of {which}. It was changed, or is a draft.{detail}")


def _difference(register: Register, file: Path, release: Event[Released]) -> str:
    """A file that was only sorted or saved again still gives each record its released entity."""
    if register.erasure_of(release):
        return ""
    try:
        table = read_table(file).table
    except InputError:
        return ""
    if not {"source", "id", "entity"} <= set(table.column_names):
        return ""
    records, ids = register.run_of(release).records, register.ids_of(release)
    numbers = records.find(table["source"].combine_chunks(), table["id"].combine_chunks())
    released = pa.array(ids[numbers]).cast(pa.string())
    same = (np.asarray(released) == np.asarray(table["entity"])) & (numbers >= 0)
    missing = len(records) - len(np.unique(numbers[numbers >= 0]))
    if same.all() and not missing:
        return f" It does give every record the entity that release {release.sequence} gave."
    return (
        f" Against release {release.sequence}, it has {counted(int((~same).sum()), 'row')} with "
        f"another record or entity, and lacks {counted(missing, 'record')}."
    )
