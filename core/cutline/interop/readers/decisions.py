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
from cutline.interop.readers.columns import SOURCE_COLUMNS, PairColumns, first_column
from cutline.interop.readers.locating import Located, locate
from cutline.interop.readers.origin import Origin, trace_sheet
from cutline.interop.readers.references import RecordReferences, read_sides
from cutline.interop.readers.repeats import without_repeats
from cutline.quality.opinions import ELSEWHERE
from cutline.records.headers import counted, find_column, listed, require_column
from cutline.records.read import Input, place_of, read_table
from cutline.records.reading import DEFAULTS, Reading, ReadOptions
from cutline.records.records import Records
from cutline.review.answers import Answers
from cutline.review.log import MATCH, NON_MATCH, UNSURE, VERDICTS
from cutline.runs.runs import Runs
from cutline.store.artifacts import file_hash

_MEANINGS = (
    dict.fromkeys(YES, MATCH)
    | dict.fromkeys(NO, NON_MATCH)
    | dict.fromkeys(("unsure", "u", "?", "not sure", "maybe", "0.5"), UNSURE)
)
_DECISIONS = ("decision", "match", "clerical_match_score", "verdict")
_CLUSTERS = ("cluster_id", "cluster_number", "cluster_sequential_number", "sequential_cluster_id")


@dataclass(frozen=True)
class ImportedDecisions:
    answers: Answers
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _VerdictRows:
    """A table's verdicts, each with the rows of its two records. A row of pairs holds both."""

    sides: list[RecordReferences]
    rows: Ints
    others: Ints
    verdicts: Ints

    def find(self, reading: Reading, records: Records) -> tuple[Located, Ints]:
        located = locate(reading, self.sides, records, rename=False)
        return located, np.stack([located.numbers[0][self.rows], located.numbers[-1][self.others]])


def read_decisions(
    source: Input,
    extracts: list[Origin],
    runs: Runs,
    reviewer: str = "",
    options: ReadOptions = DEFAULTS,
) -> ImportedDecisions:
    """`reviewer` is claimed for the rows that name none. CROW's file names carry one."""
    path = place if isinstance(place := place_of(source), Path) else None
    reading = _table(path, options) if path else read_table(source, options)
    exported = [export.action.file for origin in extracts for export in origin.exports]
    reviewer = reviewer.strip() or results.reviewer_of(reading.name, exported)
    reviewers = [n.removesuffix(" (claimed)") or reviewer for n in _texts(reading, ("reviewer",))]
    sheet = _sheet(reading, runs.run(extracts[0].scored).records.id_column)
    sha256 = file_hash(path) if path and path.is_file() else None
    found = trace_sheet(extracts, runs, lambda records: sheet.find(reading, records), sha256)
    found.located.require()
    kept = _distinct(reading, sheet, found.pairs, reviewers)
    rows, others, (left, right) = sheet.rows[kept], sheet.others[kept], found.pairs[:, kept]
    comments = _texts(reading, ("comment", "comments"))
    answers = Answers(
        found.run,
        left,
        right,
        [VERDICTS[verdict] for verdict in sheet.verdicts[kept]],
        [comments[a] or comments[b] for a, b in zip(rows, others, strict=True)],
        [reviewers[row] for row in rows],
        path.name if path else "",
        # An export of decisions repeats verdicts, so it answers no question afresh.
        ELSEWHERE if {"how", "state", "sequence"} <= set(reading.table.column_names) else "",
    )
    notes = [*reading.notes, *found.located.notes]
    if found.origin.scored != runs.history()[-1]:
        notes.append(
            f"It is about an earlier extract: {found.origin}. Each verdict follows the records "
            "that its reviewer saw."
        )
    if undecided := len(reading.table) - len(np.union1d(rows, others)):
        notes.append(f"Passed over {counted(undecided, 'row')} with no new decision.")
    return ImportedDecisions(answers, tuple(notes))


def _table(path: Path, options: ReadOptions) -> Reading:
    """Any table, or a file that CROW has renamed."""
    if not results.is_bare_parquet(path):
        return read_table(path, options)
    import pyarrow.parquet as pq

    try:
        return replace(read_table(pq.read_table(path), options), name=path.name)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path} as Parquet. Give it its extension.") from error


def _texts(reading: Reading, wanted: tuple[str, ...]) -> list[str]:
    column = first_column(reading.table.column_names, wanted)
    cells = reading.table[column].to_pylist() if column else [None] * len(reading.table)
    return [(cell or "").strip() for cell in cells]


def _sheet(reading: Reading, id_column: str | None) -> _VerdictRows:
    names = reading.table.column_names
    decision = first_column(names, _DECISIONS)
    if not len(reading.table):
        raise InputError(f"{reading.name} has no rows, so there is nothing to import.")
    if decision is None:
        raise InputError(
            f"{reading.name} needs a column “decision”. Its columns are {listed(names, 30)}. "
            "Fill in an exported queue, or map a column to that name.",
            Setting("mapping", "OLD=decision"),
        )
    cluster = first_column(names, _CLUSTERS)
    if cluster and decision == find_column(names, "match"):
        sheet = _clusters(reading, id_column, cluster, decision)
    else:
        sheet = _pairs(reading, id_column, decision)
    if not len(sheet.rows):
        raise InputError(
            f"The column “{decision}” of {reading.name} holds no decisions. Write match, "
            "non-match or unsure beside each pair, and save the file."
        )
    return sheet


def _pairs(reading: Reading, id_column: str | None, decision: str) -> _VerdictRows:
    names = reading.table.column_names
    verdicts = words_in(reading, decision, _MEANINGS, "Write match, non-match or unsure.")
    if f"{keys.KEY}_l" in names and f"{keys.KEY}_r" in names:
        sides = [keys.decode(reading, f"{keys.KEY}_{side}") for side in "lr"]
    else:
        sides = read_sides(reading, PairColumns.guess(names, id_column))
    rows = np.flatnonzero(verdicts >= 0)
    return _VerdictRows(sides, rows, rows, verdicts[rows])


def _clusters(reading: Reading, id_column: str | None, cluster: str, match: str) -> _VerdictRows:
    names = reading.table.column_names
    record = first_column(names, ("record_id", id_column or "id", "id"))
    record = record or require_column(names, "record_id", reading.name)
    if keys.KEY in names:
        side = keys.decode(reading, keys.KEY)
    else:
        side = RecordReferences.read(reading, record, first_column(names, SOURCE_COLUMNS))
    side = replace(side, named_by=(*side.named_by, record, cluster, match))
    found = list(results.cluster_verdicts(reading, cluster, record, match))
    rows, others, same = np.array(found, np.int64).reshape(-1, 3).T
    return _VerdictRows([side], rows, others, np.where(same, MATCH, NON_MATCH))


def _distinct(reading: Reading, sheet: _VerdictRows, pairs: Ints, reviewers: list[str]) -> Ints:
    """Which verdicts repeat no earlier one. A reviewer who contradicts themselves is refused."""
    # Messages name the rows of the file, of which a cluster gives several verdicts each.
    rows = sheet.others if reading.kept is None else reading.kept[sheet.others]
    by_verdict = replace(reading, table=reading.table.take(sheet.others), kept=rows)
    alone = pairs[0] == pairs[1]
    refuse_rows(by_verdict, sheet.sides[-1].column, alone, "A pair needs two records.")
    pair = np.unique(pair_keys(*pairs), return_inverse=True)[1]
    person = np.unique(np.array(reviewers)[sheet.rows], return_inverse=True)[1]
    what = "one pair different decisions by one reviewer"
    subjects = pair * len(person) + person
    return np.flatnonzero(without_repeats(by_verdict, subjects, ~alone, [sheet.verdicts], what))
