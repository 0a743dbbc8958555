"""The ledger as JSON Lines: one stored entry a line, and nothing that is not signed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from cutline.errors import InputError
from cutline.store.chain import Entry, Tampered
from cutline.store.ledger import PAGE

_TYPES = (int, *[str] * (len(Entry._fields) - 1))
_PAIRS = json.JSONDecoder(object_pairs_hook=tuple)
"""As pairs, because a repeated key would show one value to a reader and another to us."""


def write_log(pages: Iterable[Sequence[Entry]], file: IO[bytes]) -> None:
    for page in pages:
        file.write("".join(f"{json.dumps(entry._asdict())}\n" for entry in page).encode())


def read_log(file: IO[bytes]) -> Iterator[list[Entry]]:
    """The entries, a page at a time. Those before an unreadable line come before its error."""
    page: list[Entry] = []
    for number, line in enumerate(filter(bytes.strip, file), start=1):
        entry = _parse(line)
        if entry is None:
            yield page
            raise Tampered(number, "its line is not an event of a Cutline audit log.")
        page.append(entry)
        if len(page) == PAGE:
            yield page
            page = []
    yield page


def open_file(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check its name.") from None


def _parse(line: bytes) -> Entry | None:
    try:
        pairs = _PAIRS.decode(line.decode())
        entry = Entry(**dict(pairs))
    except (ValueError, TypeError, RecursionError):
        return None
    return entry if len(pairs) == len(entry) and tuple(map(type, entry)) == _TYPES else None
