"""CROW's results for clusters, as verdicts on pairs of rows.

A row's `Match` lists the records that it goes with (`a,b,` in version 1 and `['a', 'b']` in
version 2), or says that it goes with none in its cluster, or is empty.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

from cutline.errors import InputError, Setting
from cutline.records.reading import Reading

LARGEST_CLUSTER = 200

_WORKED_ON = re.compile(r"(.+_.+)_(?:done|inprogress)(\.csv|\.parquet)?", re.IGNORECASE)


def reviewer_of(name: str, exported: Iterable[str]) -> str:
    """CROW adds the user to the name of a file: `batch_<user>_DONE.csv`.

    Either part may hold underscores, so the names that were `exported` tell where the user begins.
    """
    found = _WORKED_ON.fullmatch(name)
    if found is None:
        return ""
    batches = [f"{part}_" for file in exported for part in (file, Path(file).stem)]
    batch = max(filter(found[1].startswith, batches), key=len, default="")
    return found[1].removeprefix(batch) if batch else found[1].partition("_")[2]


def is_bare_parquet(path: Path) -> bool:
    """Version 2 adds the user after the extension, which leaves the file without one."""
    found = _WORKED_ON.fullmatch(path.name)
    return found is not None and found[2] is None and path.is_file()


def cluster_verdicts(
    reading: Reading, cluster: str, record: str, match: str
) -> Iterator[tuple[int, int, bool]]:
    """Each two rows of a cluster that have been decided, and whether they match."""
    clusters, ids, cells = (reading.table[name].to_pylist() for name in (cluster, record, match))
    groups = [_group(cell or "") for cell in cells]
    members = defaultdict(list)
    for row, name in enumerate(clusters):
        members[name].append(row)
    for name, rows in members.items():
        where = f"row {reading.row(rows[0])} of {reading.name}"
        if name is None or len(rows) > LARGEST_CLUSTER:
            raise InputError(
                f"The cluster on {where} is blank or has over {LARGEST_CLUSTER} records. "
                f"Check the column “{cluster}”."
            )
        if not set().union(*(groups[row] or () for row in rows)) <= {ids[row] for row in rows}:
            raise InputError(
                f"In the cluster on {where}, “{match}” lists an id that is not in “{record}”. "
                "Map the column of CROW's record ids to that name.",
                Setting("mapping", "OLD=record_id"),
            )
        for a, b in combinations(rows, 2):
            if ids[b] in (groups[a] or ()) and ids[a] in (groups[b] or ()):
                yield a, b, True
            elif set() in (groups[a], groups[b]) or (groups[a] and groups[b]):
                yield a, b, False


def _group(cell: str) -> set[str] | None:
    """The ids that a record goes with: none of them, or None when it is undecided."""
    if "no match in cluster" in cell.lower():
        return set()
    return {item.strip(" '\"") for item in cell.strip("[] ").split(",")} - {""} or None
