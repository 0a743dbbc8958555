"""Finding one person's records in every stored extract."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.records.records import Records
from cutline.runs.differences import Difference
from cutline.runs.extracts import Extracts
from cutline.store.artifacts import Artifacts

Rows = dict[str, Ints]
"""By snapshot, the numbers of some of its records, in rising order."""


def find(
    extracts: Extracts, artifacts: Artifacts, snapshots: Sequence[str], names: Sequence[str]
) -> Rows:
    """`snapshots` are oldest first, and `names` are `source:id`.

    A name means the record of the latest extract that has it. That record is then traced through
    the others, where its id may differ, or may be somebody else's.
    """
    named = {snapshot: _named(extracts.records(snapshot), names) for snapshot in snapshots}
    anchors: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        holders = [snapshot for snapshot in snapshots if named[snapshot][place] >= 0]
        if not holders:
            source = extracts.records(snapshots[-1]).sources[0].name
            raise InputError(f"No stored extract has a record {name}. Name one as {source}:ID.")
        anchors.setdefault(holders[-1], []).append(place)
    found = {snapshot: set[int]() for snapshot in snapshots}
    for anchor, places in anchors.items():
        numbers, records = named[anchor][places], extracts.records(anchor)
        for snapshot in snapshots:
            if snapshots.index(snapshot) > snapshots.index(anchor):
                traced = extracts.map(anchor, snapshot, extracts.records(snapshot)).forward[numbers]
            else:
                moved, same_id = extracts.map(snapshot, anchor, records), named[snapshot][places]
                # A record that changed past recognition is still known by its id.
                lost = (moved.forward[same_id] < 0) & (records.id_column is not None)
                traced = np.append(moved.backward[numbers], same_id[lost])
            found[snapshot] |= {number for number in traced.tolist() if number >= 0}
    for snapshot in reversed(snapshots):
        if found[snapshot] and (update := Difference.from_table(artifacts.table(snapshot))):
            below = update.kept[np.array(sorted(found[snapshot]))]
            found[update.base] |= set(below[below >= 0].tolist())
    return {snapshot: np.array(sorted(own)) for snapshot, own in found.items() if own}


def _named(records: Records, names: Sequence[str]) -> Ints:
    """Sources and ids may hold colons themselves, so each source is tried in turn."""
    numbers = np.full(len(names), -1)
    for source in records.sources:
        prefix = f"{source.name}:"
        ids = [name.removeprefix(prefix) if name.startswith(prefix) else None for name in names]
        found = records.find(pa.repeat(source.name, len(ids)), pa.array(ids, records.ids.type))
        numbers = np.maximum(numbers, found)
    return numbers
