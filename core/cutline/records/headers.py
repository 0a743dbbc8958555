"""Column names, which match whatever their letter case, spacing and accents."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from cutline.errors import InputError, Setting


def header_key(name: str) -> str:
    """The same text for `Prénom usuel`, `PRENOM_USUEL` and `prenomUsuel`."""
    return re.sub(r"[\s_.\-\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())


def find_column(columns: Sequence[str], name: str) -> str | None:
    """The column that `name` means, as the table spells it."""
    if name in columns:
        return name
    key = header_key(name)
    return next((column for column in columns if header_key(column) == key), None)


def require_column(columns: Sequence[str], name: str, where: str) -> str:
    """As `find_column`, for a column that must be in `where`."""
    column = find_column(columns, name)
    if column is None:
        raise InputError(
            f"There is no column “{name}” in {where}. Its columns are {listed(columns, 30)}. "
            "Name one of those, or map a column to that name.",
            Setting("mapping", "OLD=NEW"),
        )
    return column


def stored_column(columns: Sequence[str], name: str) -> str:
    """As `require_column`, among a project's records, whose columns can no longer be mapped."""
    if (column := find_column(columns, name)) is None:
        raise InputError(
            f"The records have no column “{name}”. Choose among {listed(columns, 40)}."
        )
    return column


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a message, cut short when there are many."""
    quoted = [f"“{str(name)[:60]}”" for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
