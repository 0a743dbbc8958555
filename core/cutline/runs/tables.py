"""Pairs, links and entities as tables that name each record by its source and id."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.records.records import Records

if TYPE_CHECKING:
    from cutline.engine.entities.entities import Links
    from cutline.engine.model.model import Model


def pair_columns(records: Records, left: Ints, right: Ints) -> dict[str, pa.Array]:
    """Pairs of record numbers as every table names them."""
    return {
        "source_l": records.source_names(left),
        "id_l": records.ids.take(left),
        "source_r": records.source_names(right),
        "id_r": records.ids.take(right),
    }


def pairs_table(records: Records, model: Model, kept: Pairs) -> pa.Table:
    """The heaviest first."""
    pairs = kept.take(slice(None, None, -1))
    chance = probability(pairs.weight - model.even_odds)
    return pa.table(
        pair_columns(records, pairs.left, pairs.right)
        | {"match_weight": pairs.weight, "match_probability": chance}
        | {f"gamma_{name}": gammas for name, gammas in pairs.gammas.items()}
    )


def links_table(records: Records, model: Model, kept: Pairs, links: Links) -> pa.Table:
    """A decided pair that the run did not keep has no weight. With matchkeys, each has a `pass`."""
    rows = pa.array(links.rows, mask=links.rows < 0)
    columns = pair_columns(records, links.left, links.right) | {
        "match_weight": pa.array(kept.weight, pa.float64()).take(rows),
        "basis": pa.array(["threshold", "decision"]).take(links.decided.astype(np.int8)),
    }
    if model.spec.matchkeys:
        from cutline.engine.scoring.matchkeys import pass_names, pass_numbers

        numbers = pa.array(pass_numbers(model, kept.weight)).take(rows)
        columns["pass"] = pa.array(pass_names(model.spec)).take(numbers).fill_null("clerical")
    return pa.table(columns)


def entities_table(records: Records, entity_ids: Ints) -> pa.Table:
    sources = records.source_names(np.arange(len(records)))
    return pa.table({"source": sources, "id": records.ids, "entity": entity_ids.astype(np.int64)})
