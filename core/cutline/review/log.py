"""Every verdict ever recorded, as columns. A log is immutable: catching up makes a longer one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from cutline.arrays import Bools, Ints
from cutline.review.events import Decided, How, Undone, Verdict
from cutline.store.store import Row, Store
from cutline.threads import in_order, slices

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
NON_MATCH, MATCH, UNSURE = range(3)
HOWS: tuple[How, ...] = get_args(How)
SINGLE, IMPORTED, ENTITY, BULK = range(4)
UNNAMED = "unnamed"

_TEXT = ("source_l", "id_l", "source_r", "id_r", "verdict", "comment", "claimed")
_NUMBERS = ("left", "right", "print_l", "print_r")
_PAIR = pa.struct([*((n, pa.string()) for n in _TEXT), *((n, pa.int64()) for n in _NUMBERS)])
_PAYLOAD = pa.schema(
    {
        "opened": pa.int64(),
        "how": pa.string(),
        "queue": pa.string(),
        "asked": pa.string(),
        "comments": pa.string(),
        "seconds": pa.float64(),
        "adjudicates": pa.bool_(),
        "pairs": pa.list_(_PAIR),
    }
)
_MOST_CHUNKS = 256
_PART = 2000
_FEW = 32
_LONG = 200_000
"""Characters in an event, which take up to four bytes each."""


@dataclass(frozen=True)
class Reviewer:
    """The holder of a key, or the name that an imported file claims."""

    key: str = ""
    claimed: str = ""


def _none() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Log:
    """One row for each verdict on a pair, in the ledger's order."""

    table: pa.Table = field(default_factory=lambda: pa.table({}))
    """The fields of `PairVerdict` and `Decided`, with `sequence`, `time` and `actor`."""
    sequence: Ints = field(default_factory=_none)
    verdict: Ints = field(default_factory=_none)
    how: Ints = field(default_factory=_none)
    reviewer: Ints = field(default_factory=_none)
    """Positions in `reviewers`."""
    adjudicates: Bools = field(default_factory=lambda: np.empty(0, bool))
    undone: Bools = field(default_factory=lambda: np.empty(0, bool))
    reviewers: tuple[Reviewer, ...] = ()
    last_undo: int = 0

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def last_decision(self) -> int:
        return int(self.sequence[-1]) if len(self) else 0

    @property
    def version(self) -> int:
        """Grows with every decision and undo."""
        return self.last_decision + self.last_undo

    def rows_of(self, sequence: int) -> slice:
        """The rows of one event."""
        return slice(*np.searchsorted(self.sequence, [sequence, sequence + 1]).tolist())

    def actor(self, row: int) -> str:
        return str(self.table["actor"][row].as_py())

    def may_undo(self, row: int, actor: str, reason: str | None) -> bool:
        return self.actor(row) == actor or bool(reason and self.how[row] == IMPORTED)

    def by(self, reviewer: Reviewer) -> Bools:
        code = self.reviewers.index(reviewer) if reviewer in self.reviewers else -1
        return np.equal(self.reviewer, code)

    def caught_up(self, store: Store, until: int | None = None) -> "Log":
        """This log with what the ledger has gained, up to the event `until`."""
        # Undos are read first, so that the decision that each one names is read too.
        undos = store.rows(Undone, after=self.last_undo)
        decided = store.rows(Decided, after=self.last_decision)
        if until is not None:
            undos, decided = ([r for r in rows if r.sequence <= until] for rows in (undos, decided))
        log = self.with_decisions(decided) if decided else self
        return log._with_undos(undos) if undos else log

    def with_decisions(self, rows: Sequence[Row]) -> "Log":
        new = _parse(rows)
        how = _codes(new["how"], HOWS)
        reviewers = {reviewer: code for code, reviewer in enumerate(self.reviewers)}
        reviewer = np.empty(len(new), np.int64)
        for column, chosen in (("actor", how != IMPORTED), ("claimed", how == IMPORTED)):
            if not chosen.any():
                continue
            names = new[column].filter(chosen).combine_chunks().dictionary_encode()
            people = (
                Reviewer(key=name) if column == "actor" else Reviewer(claimed=name)
                for name in names.dictionary.to_pylist()
            )
            codes = [reviewers.setdefault(person, len(reviewers)) for person in people]
            reviewer[chosen] = np.array(codes, np.int64)[np.asarray(names.indices)]
        table = pa.concat_tables([self.table, new]) if len(self) else new
        return replace(
            self,
            table=table.combine_chunks() if table["how"].num_chunks > _MOST_CHUNKS else table,
            sequence=np.append(self.sequence, new["sequence"]),
            verdict=np.append(self.verdict, _codes(new["verdict"], VERDICTS)),
            how=np.append(self.how, how),
            reviewer=np.append(self.reviewer, reviewer),
            adjudicates=np.append(self.adjudicates, new["adjudicates"]),
            undone=np.append(self.undone, np.zeros(len(new), bool)),
            reviewers=tuple(reviewers),
        )

    def _with_undos(self, rows: Sequence[Row]) -> "Log":
        undone = self.undone.copy()
        for _, _, actor, payload in rows:
            undo = json.loads(payload)
            target = self.rows_of(undo["decision"])
            if target.start < target.stop and self.may_undo(
                target.start, actor, undo.get("reason")
            ):
                undone[target] = True
        return replace(self, undone=undone, last_undo=rows[-1].sequence)


def _codes(column: pa.ChunkedArray, names: Sequence[str]) -> Ints:
    return np.asarray(pc.index_in(column, value_set=pa.array(names)))


def _events(rows: Sequence[Row]) -> pa.Table:
    """Arrow's parser is far faster, but slow to start, and refuses a document of a megabyte."""
    payloads = [row.payload for row in rows]
    if len(payloads) <= _FEW or max(map(len, payloads)) > _LONG:
        return pa.Table.from_pylist(list(map(json.loads, payloads)), _PAYLOAD)
    return pyarrow.json.read_json(
        pa.BufferReader("\n".join(payloads).encode()),
        pyarrow.json.ReadOptions(use_threads=False),
        pyarrow.json.ParseOptions(explicit_schema=_PAYLOAD, unexpected_field_behavior="ignore"),
    )


def _parse(rows: Sequence[Row]) -> pa.Table:
    """The verdicts in raw `Decided` events, which pydantic would be too slow for."""
    parts = [rows[part] for part in slices(len(rows), _PART)]
    parsed = in_order(_events, parts) if len(parts) > 1 else map(_events, parts)
    events = pa.concat_tables(parsed).combine_chunks()
    pairs = events["pairs"].chunk(0)
    acts = (
        events.drop_columns("pairs")
        .append_column("sequence", pa.array([row.sequence for row in rows], pa.int64()))
        .append_column("time", pa.array([row.time for row in rows]).cast(pa.timestamp("us", "UTC")))
        .append_column("actor", pa.array([row.actor for row in rows], pa.string()))
        .take(pc.list_parent_indices(pairs))
    )
    verdicts = pa.Table.from_struct_array(pairs.flatten())
    return pa.Table.from_arrays(
        [*acts.columns, *verdicts.columns], names=[*acts.column_names, *verdicts.column_names]
    )
