"""Decisions made outside the project: a filled-in queue, Splink's labels, or CROW's results."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError, Setting
from cutline.interop.crow import keys, results
from cutline.interop.readers.cells import NO, YES, refuse_rows, words_in
from cutline.interop.readers.columns import PairColumns, first_column
from cutline.interop.readers.references import RecordReferences, locate, read_sides
from cutline.interop.readers.repeats import without_repeats
from cutline.records.headers import counted, find_column, listed, require_column
from cutline.records.read import read_table
from cutline.records.reading import DEFAULTS, Reading, ReadOptions
from cutline.records.records import Records
from cutline.review.log import MATCH, NON_MATCH, UNSURE

_MEANINGS = (
    dict.fromkeys(YES, MATCH)
    | dict.fromkeys(NO, NON_MATCH)
    | dict.fromkeys(("unsure", "u", "?", "not sure", "maybe", "0.5"), UNSURE)
)
_DECISIONS = ("decision", "match", "clerical_match_score", "verdict")
_CLUSTERS = ("cluster_id", "cluster_number", "cluster_sequential_number", "sequential_cluster_id")


@dataclass(frozen=True, eq=False)
class ImportedDecisions:
    """Verdicts, as `review.log` codes them, on pairs of record numbers."""

    left: Ints
    right: Ints
    verdicts: Ints
    comments: list[str]
    reviewers: list[str]
    """Names as the file claims them. Nobody has signed for them."""
    notes: tuple[str, ...]


def read_decisions_table(path: Path, options: ReadOptions = DEFAULTS) -> Reading:
    """Any table, or a file that CROW has renamed."""
    if not results.is_bare_parquet(path):
        return read_table(path, options)
    import pyarrow.parquet as pq

    try:
        return replace(read_table(pq.read_table(path), options), name=path.name)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path} as Parquet. Give it its extension.") from error


def read_decisions(
    path: Path, records: Records, reviewer: str = "", options: ReadOptions = DEFAULTS
) -> ImportedDecisions:
    """`reviewer` is claimed for the rows that name none. CROW's file names carry one."""
    reading = read_decisions_table(path, options)
    names = reading.table.column_names
    decision = first_column(names, _DECISIONS)
    if decision is None or not len(reading.table):
        raise InputError(
            f"{reading.name} needs rows with a “decision”. Its columns are {listed(names, 30)}. "
            "Fill in an exported queue, or map a column to that name.",
            Setting("mapping", "OLD=decision"),
        )
    reviewers = _texts(reading, ("reviewer",))
    reviewer = reviewer.strip() or results.reviewer_of(path)
    reviewers = [name.removesuffix(" (claimed)") or reviewer for name in reviewers]
    comments = _texts(reading, ("comment", "comments"))
    cluster = first_column(names, _CLUSTERS)
    if cluster and decision == find_column(names, "match"):
        rows, others, verdicts, left, right = _clusters(reading, records, cluster, decision)
        undecided = len(reading.table) - len(np.union1d(rows, others))
    else:
        rows, verdicts, left, right = _pairs(reading, records, decision, reviewers)
        others, undecided = rows, len(reading.table) - len(rows)
    if not len(rows):
        raise InputError(
            f"The column “{decision}” of {reading.name} holds no decisions. Write match, "
            "non-match or unsure beside each pair, and save the file."
        )
    note = f"Passed over {counted(undecided, 'row')} with no new decision."
    return ImportedDecisions(
        left,
        right,
        verdicts,
        [comments[a] or comments[b] for a, b in zip(rows, others, strict=True)],
        [reviewers[row] for row in rows],
        (*reading.notes, note) if undecided else reading.notes,
    )


def _texts(reading: Reading, wanted: tuple[str, ...]) -> list[str]:
    column = first_column(reading.table.column_names, wanted)
    cells = reading.table[column].to_pylist() if column else [None] * len(reading.table)
    return [(cell or "").strip() for cell in cells]


def _pairs(
    reading: Reading, records: Records, decision: str, reviewers: list[str]
) -> tuple[Ints, Ints, Ints, Ints]:
    """The decided rows, their verdicts, and their left and right records."""
    names = reading.table.column_names
    verdicts = words_in(reading, decision, _MEANINGS, "Write match, non-match or unsure.")
    if f"{keys.KEY}_l" in names and f"{keys.KEY}_r" in names:
        sides = [keys.decode(reading, f"{keys.KEY}_{side}") for side in "lr"]
    else:
        sides = read_sides(reading, PairColumns.guess(names, records.id_column))
    left, right = locate(sides, records, rename=False).require(reading, sides, records)
    decided = verdicts >= 0
    refuse_rows(reading, sides[1].column, decided & (left == right), "A pair needs two records.")
    pair = np.unique(pair_keys(left, right), return_inverse=True)[1]
    person = np.unique(reviewers, return_inverse=True)[1]
    what = "one pair different decisions by one reviewer"
    keep = without_repeats(reading, pair * len(person) + person, decided, [verdicts], what)
    return np.flatnonzero(keep), verdicts[keep], left[keep], right[keep]


def _clusters(
    reading: Reading, records: Records, cluster: str, match: str
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """The first and second rows of each decided pair, its verdict, and its two records."""
    names = reading.table.column_names
    record = first_column(names, ("record_id", records.id_column or "id", "id"))
    record = record or require_column(names, "record_id", reading.name)
    if keys.KEY in names:
        side = keys.decode(reading, keys.KEY)
    else:
        side = RecordReferences.read(
            reading, record, first_column(names, ("source", "source_dataset"))
        )
    (numbers,) = locate([side], records, rename=False).require(reading, [side], records)
    found = list(results.cluster_verdicts(reading, cluster, record, match))
    rows, others, same = np.array(found, np.int64).reshape(-1, 3).T
    verdicts = np.where(same, MATCH, NON_MATCH)
    return rows, others, verdicts, numbers[rows], numbers[others]
