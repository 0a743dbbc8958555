"""A researcher's file: the columns of linked records side by side, without what identifies them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints, best_in_group
from cutline.records import text
from cutline.records.numbers import number_share
from cutline.records.records import Records
from cutline.register.numbering import NumberedResult
from cutline.releases.pseudonyms import pseudonyms
from cutline.review.result import Result, input_names
from cutline.runs.run import Run
from cutline.spec.kinds import ColumnSample, infer_kind

_ASSIGNED = re.compile(
    r"(^|[^a-z])(id|ids|key|no|nr|num|ref|box|tel|fax|unit|apt|flat|zip)($|[^a-z])"
    r"|name|number|phone|mobile|account|address|street|postal|postcode|ssn|birth|dob|ident"
)


@dataclass(frozen=True, eq=False)
class Side:
    """One record for each row of the file, or -1, and the link that put it there, or -1."""

    suffix: str
    records: Ints
    columns: Sequence[str]
    links: Ints | None = None


def id_name(records: Records) -> str:
    """What to ask for to get the input's ids."""
    name = records.id_column or "id"
    return input_names([name], {column.casefold() for column in records.columns})[name]


def titles_of(records: Records, columns: Sequence[str]) -> set[str]:
    """The names that these columns may have in a file, alone or as one side's."""
    sides = ("l", "r", *records.spans)
    return {*columns, *(f"{column}_{side}" for column in columns for side in sides)}


def harmless_columns(run: Run) -> list[str]:
    """The categories and amounts that the model does not compare."""
    compared, table = run.model.spec.columns, run.records.table
    return [c for c in table.column_names if c not in compared and _is_harmless(c, table[c])]


def _is_harmless(name: str, column: pa.ChunkedArray) -> bool:
    values = pc.utf8_lower(text.spread(column.drop_null()))
    if not len(values) or _ASSIGNED.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()):
        return False
    kind = infer_kind(ColumnSample(name, dict(enumerate(values.to_pylist()))))
    if kind == "code" and number_share(values) >= 0.9:
        # Amounts such as wages come in many widths and repeat. Numbers that are assigned do not.
        widths = np.bincount(pc.utf8_length(values))
        return bool(widths.max() < 0.8 * len(values) and len(values.unique()) < len(values))
    return kind in ("category", "number")


def joined_table(result: NumberedResult, columns: Sequence[str], key: bytes | None) -> pa.Table:
    """With a study's `key`, entities have pseudonyms, and nothing else gives a row away."""
    records, sides = result.run.records, _sides(result, columns)
    entity = result.ids[sides[0].records]
    linked = [side for side in sides if side.links is not None]
    own: dict[str, pa.Array] = {}
    if sides[0].suffix == "l" and len(records.sources) > 1:
        own = {f"source_{side.suffix}": records.source_names(side.records) for side in sides}
    for side in linked:
        weight, basis = _evidence(result, side)
        suffix = f"_{side.suffix}" * (len(linked) > 1)
        # A weight with all its digits would be the same, and unique, in every study's file.
        own |= {f"match_weight{suffix}": pc.round(weight) if key else weight}
        own |= {f"basis{suffix}": basis}
    cells = [(side, column) for side in sides for column in side.columns]
    shared = Counter(column for _, column in cells)
    titles = [f"{column}_{side.suffix}" if shared[column] > 1 else column for side, column in cells]
    if len(set(titles)) < len(titles):
        titles = [f"{column}_{side.suffix}" for side, column in cells]
    names = input_names(titles, {"entity", "draft", *map(str.casefold, own)}).values()
    values = (_take(_column(records, column), side.records) for side, column in cells)
    chosen = dict(zip(names, values, strict=True))
    table = pa.table({"entity": pseudonyms(entity, key) if key else entity} | chosen | own)
    return table.sort_by("entity") if key else table


def _sides(result: Result, columns: Sequence[str]) -> list[Side]:
    records, spec, links = result.run.records, result.run.model.spec, result.links
    names = list(records.spans)

    def held(source: str) -> list[str]:
        own = {name: _column(records, name)[records.spans[source]] for name in columns}
        return [name for name, values in own.items() if values.null_count < len(values)]

    if (many := spec.many_to_one) is not None:
        rows = np.r_[records.spans[many]]
        others = (_partners(result, rows, name, held(name)) for name in names if name != many)
        return [Side(many, rows, held(many)), *others]
    rows = np.arange(len(links.left))
    if len(names) != 2 or spec.within_sources:
        return [Side("l", links.left, columns), Side("r", links.right, columns, rows)]
    rows = rows[records.source_of(links.left) != records.source_of(links.right)]
    return [
        Side(names[0], links.left[rows], held(names[0])),
        Side(names[1], links.right[rows], held(names[1]), rows),
    ]


def _partners(result: Result, rows: Ints, source: str, columns: Sequence[str]) -> Side:
    """The one record of `source` in the entity of each of these records."""
    records, labels, links = result.run.records, result.entities.labels, result.links
    theirs = np.r_[records.spans[source]]
    theirs = theirs[best_in_group(labels[theirs])]
    member, link = np.full(len(labels), -1), np.full(len(labels), -1)
    member[labels[theirs]] = theirs
    for own, other in ((links.left, links.right), (links.right, links.left)):
        direct = np.flatnonzero(other == member[labels[own]])
        link[own[direct]] = direct
    return Side(source, member[labels[rows]], columns, link[rows])


def _evidence(result: Result, side: Side) -> tuple[pa.Array, pa.Array]:
    """Each row's weight and basis. `entity` is for two records that only others join."""
    assert side.links is not None
    basis = np.append(result.links.decided.astype(np.int8), 2)[side.links]
    basis = np.where(side.records < 0, -1, basis)
    weights = pa.array(np.append(result.weights, np.nan)[side.links], from_pandas=True)
    return weights, _take(pa.array(["threshold", "decision", "entity"]), basis)


def _column(records: Records, name: str) -> pa.Array | pa.ChunkedArray:
    return records.table[name] if name in records.columns else records.ids


def _take(values: pa.Array | pa.ChunkedArray, rows: Ints) -> pa.Array:
    return values.take(pa.array(rows, mask=rows < 0))
