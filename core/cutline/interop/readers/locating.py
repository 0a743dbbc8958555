"""From the sources and ids in a table to record numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.interop.readers.cells import tidied
from cutline.interop.readers.columns import SOURCE_COLUMNS, first_column
from cutline.interop.readers.references import RecordReferences
from cutline.interop.readers.shown import ShownValues, resemblance
from cutline.records.headers import counted, find_column, listed
from cutline.records.reading import Reading, stem_of
from cutline.records.records import Records

SIDES = ("left", "right")
"""Source names for two files that a table tells apart only by their side of a pair."""

_SPLINK_NAME = "__splink__input_table_"
_MOST_RENAMED = 4
_CLEARLY_MORE = 1.25


@dataclass(frozen=True, eq=False)
class Located:
    """For each column of ids, every row's record number, or -1 where there is no such record."""

    reading: Reading
    sides: Sequence[RecordReferences]
    records: Records
    numbers: list[Ints]
    notes: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return all((numbers >= 0).all() for numbers in self.numbers)

    @cached_property
    def shown(self) -> list[ShownValues]:
        return [
            ShownValues.check(self.reading, side, numbers, self.records)
            for side, numbers in zip(self.sides, self.numbers, strict=True)
        ]

    @property
    def agreeing(self) -> int:
        """How many of the table's own values are those of the records."""
        return sum(values.agreeing for values in self.shown)

    def require(self) -> list[Ints]:
        """The numbers, if every id names a record and the table shows no other in its place."""
        self.require_ids()
        self.require_values()
        return self.numbers

    def require_values(self) -> None:
        for side, values in zip(self.sides, self.shown, strict=True):
            values.require(self.reading, side, self.records)

    def require_ids(self) -> None:
        reading, names = self.reading, listed(source.name for source in self.records.sources)
        for side, numbers in zip(self.sides, self.numbers, strict=True):
            if (unknown := numbers < 0).any():
                row = int(unknown.argmax())
                code = side.codes[row]
                source = None if side.sources is None else side.sources[code].as_py()
                home = "" if source is None else f" in “{source}”"
                own = [each.name for each in self.records.sources]
                if source and not _home(source, own) and side.ids[code] in self.records.ids:
                    raise InputError(
                        f"Row {reading.row(row)} of {reading.name} names the source "
                        f"“{source[:60]}”, but the records are from {names}. Use those names."
                    )
                raise InputError(
                    f"Row {reading.row(row)} of {reading.name} has the id "
                    f"“{side.ids[code].as_py()[:60]}”{home}, which is not among the records of "
                    f"{names} ({counted(int(unknown.sum()), 'such row')} in “{side.column}”). "
                    "Check that the file is about these records, and that no spreadsheet has "
                    "dropped the ids' leading zeros."
                )


def locate(
    reading: Reading, sides: Sequence[RecordReferences], records: Records, *, rename: bool = True
) -> Located:
    """Find each row's records. With `rename`, the table may have its own names for the sources."""
    own = [source.name for source in records.sources]

    def located(found: Sequence[Ints]) -> Located:
        numbers = [numbers[side.codes] for side, numbers in zip(sides, found, strict=True)]
        return Located(reading, sides, records, numbers)

    named = list(sides)
    if sides[0].sources is None or _sources_are_values(sides, records):
        if len(own) == 1 or len(records.ids.unique()) == len(records):
            return located([_among(side.ids, records.ids) for side in sides])
        if len(sides) != 2 or len(own) != 2:
            raise InputError(
                "The sources share ids, so each id needs its source. Add a column with the "
                f"source's name ({listed(own)}) beside each column of ids."
            )
        named = [side.within(name) for side, name in zip(sides, SIDES, strict=True)]
    homes = {name: _home(name, own) for name in source_names_in(named)}
    by_splink = all(name.startswith(_SPLINK_NAME) for name in homes)
    if all(homes.values()) or not (rename or by_splink or sides[0].sources is None):
        return located(_find(named, records, homes))
    fits = []
    for fit in _renamings(homes, own):
        found = located(_find(named, records, fit))
        renamed = " and ".join(f"“{a}” to be “{b}”" for a, b in fit.items() if not homes[a])
        fits += [replace(found, notes=(f"Took {renamed}.",))] * found.complete
    if len(fits) < 2:
        return fits[0] if fits else located(_find(named, records, homes))
    if best := _best(fits) or (fits[0] if tuple(homes) == SIDES else None):
        return best
    raise InputError(
        f"The table calls the sources {listed(homes)}, but the records are {listed(own)}, and "
        "their values do not tell which is which. Name each file of records after its source."
    )


def _best(fits: list[Located]) -> Located | None:
    """The fit that the table's own values bear out, or else under which the pairs are alike."""
    scores = [fit.agreeing for fit in fits]
    if len(set(scores)) == 1 and len(fits[0].numbers) == 2:
        scores = [resemblance(fit.records, *fit.numbers) for fit in fits]
        second, first = sorted(scores)[-2:]
        return fits[scores.index(first)] if first > _CLEARLY_MORE * second else None
    return fits[scores.index(max(scores))] if scores.count(max(scores)) == 1 else None


def source_names_in(sides: Sequence[RecordReferences]) -> list[str]:
    return sorted({name for side in sides for name in pc.unique(side.sources).to_pylist()})


def _sources_are_values(sides: Sequence[RecordReferences], records: Records) -> bool:
    """Whether the table's sources are those in a column of the one file."""
    column = first_column(records.columns, SOURCE_COLUMNS)
    if len(records.sources) > 1 or column is None:
        return False
    values = tidied(pc.unique(records.table[column])).to_pylist()
    return set(source_names_in(sides)) <= set(values)


def _home(name: str, own: list[str]) -> str | None:
    """The source that a name means, whatever its letter case and with any extension."""
    return find_column(own, name) or find_column(own, stem_of(Path(name or "-")))


def _renamings(homes: dict[str, str | None], own: list[str]) -> Iterator[dict[str, str | None]]:
    """Each way to give the table's unknown sources the places that are left."""
    unknown = [name for name, home in homes.items() if home is None]
    if len(own) <= _MOST_RENAMED:
        for places in permutations([n for n in own if n not in homes.values()], len(unknown)):
            yield homes | dict(zip(unknown, places, strict=True))


def _find(
    sides: Sequence[RecordReferences], records: Records, homes: dict[str, str | None]
) -> list[Ints]:
    found = [np.full(len(side.ids), -1) for side in sides]
    for source, start in zip(records.sources, records.starts, strict=False):
        names = pa.array([name for name, home in homes.items() if home == source.name], pa.string())
        for side, numbers in zip(sides, found, strict=True):
            mine = np.asarray(pc.is_in(side.sources, names))
            if mine.any():
                rows = _among(side.ids.filter(mine), records.ids.slice(start, source.size))
                numbers[mine] = np.where(rows < 0, -1, rows + start)
    return found


def _among(ids: pa.Array, known: pa.Array) -> Ints:
    """An id as typed, or else without the spaces and `.0` that a spreadsheet gave either."""
    rows = pc.index_in(ids, known)
    if rows.null_count:
        rows = pc.coalesce(rows, pc.index_in(tidied(ids), tidied(known)))
    return np.asarray(pc.fill_null(rows, -1))
