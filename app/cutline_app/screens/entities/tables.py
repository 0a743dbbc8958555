"""An entity's findings, links and history, in words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.records.records import Records
from cutline.register.catalogue import Profile
from cutline.register.ties import Ties
from cutline.review.log import MATCH
from cutline.review.state import OUTCOMES
from cutline_app import formatting


def findings(profile: Profile, ties: Ties) -> str:
    found = (
        [f"{hanging:,} records hang by one link"] if (hanging := ties.cuts.max(initial=0)) else []
    )
    if profile.conflicts:
        found.append(f"conflicts in {', '.join(profile.conflicts).replace('_', ' ')}")
    unconfirmed = ties.linked & (ties.outcome != MATCH)
    if len(weights := ties.weight[unconfirmed & ~np.isnan(ties.weight)]):
        found.append(f"weakest link {formatting.bits(weights.min())}")
    return "  ·  ".join(found)


def record_names(records: Records, numbers: Ints) -> pa.Array:
    """Ids, with their sources where there are several."""
    ids = records.ids.take(numbers).cast(pa.string())
    several = len(records.sources) > 1
    return pc.binary_join_element_wise(records.source_names(numbers), ids, ":") if several else ids


def links(records: Records, ties: Ties) -> pa.Table:
    roles = np.where(ties.cuts > 0, 2, ties.linked)
    verdicts = np.where(ties.sealed, len(OUTCOMES) + 1, ties.outcome + 1)
    return pa.table(
        {
            "Record": record_names(records, ties.left),
            "And": record_names(records, ties.right),
            "Weight": pa.array(ties.weight, from_pandas=True),
            "Link": pa.array(["no", "yes", "the only bridge"]).take(roles),
            "Verdict": pa.array(["", *OUTCOMES, "awaits your second opinion"]).take(verdicts),
        }
    )


def history(profile: Profile) -> pa.Table:
    rows = profile.history.to_pylist()
    return pa.table(
        {
            "Release": [str(row["release"] or "the next") for row in rows],
            "Date": [formatting.date(row["time"]) for row in rows],
            "Change": [_change(profile.entity, row) for row in rows],
        }
    )


def _change(own: int, row: dict[str, object]) -> str:
    entity, previous = row["entity"], row["previous_entity"]
    if row["change"] == "merged":
        return f"Took in entity {previous}" if entity == own else f"Merged into entity {entity}"
    if row["change"] == "split":
        return f"Split from entity {previous}" if entity == own else f"Entity {entity} split off"
    return str(row["change"]).capitalize()
