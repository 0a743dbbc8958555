"""A register whose extracts and links are spelt out, released by one person."""

from copy import copy
from itertools import pairwise

import numpy as np
import pyarrow as pa

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.records.records import Records, Source
from cutline.spec.spec import Spec
from tests.support.signoff import Team


def load(project, tables, links, **spec):
    """`tables` are columns by source, with the `id`. `links` are two ids and a weight."""
    parts = [pa.table(columns) for columns in tables.values()]
    table = pa.concat_tables(parts, promote_options="default").combine_chunks()
    sources = tuple(Source(name, len(part)) for name, part in zip(tables, parts, strict=True))
    records = Records(sources, table["id"].chunk(0), table.drop_columns("id"), "id")
    number = {id_: place for place, id_ in enumerate(table["id"].to_pylist())}
    sides = np.sort([[number[left], number[right]] for left, right, _ in links]).astype(np.int32)
    pairs = Pairs(sides[:, 0], sides[:, 1], np.array([float(link[2]) for link in links]))
    model = Model(spec=Spec(clustering="components", **spec))
    return project.runs.adopt(records, model, pairs, method="imported")


class Keeper(Team):
    """A team that releases to frames. Each record's name follows from its id."""

    def extract(self, groups, source="people", weight=10):
        """Each word is an entity, and each of its letters a record. 200 others never change."""
        steady = [f"s{number}" for number in range(200)]
        ids = [*"".join(groups.split()), *steady]
        links = [(a, b, weight) for word in groups.split() for a, b in pairwise(word)]
        links += [(a, b, 10) for a, b in zip(steady[::2], steady[1::2], strict=True)]
        return load(self.owner, {source: {"id": ids, "name": [f"name {i}" for i in ids]}}, links)

    def in_copy(self, folder):
        """The same people, in another folder."""
        other = copy(self)
        other.folder = folder
        other.owner, other.approver = (
            other.open(each.governance.identity) for each in (self.owner, self.approver)
        )
        return other

    def release(self, what="entities", **choices):
        if self.status().state != "approved":
            self.sign_off()
        return self.owner.exports.frame(what, **choices)

    def ids(self, **choices):
        """The entity of each lettered record."""
        frame = self.owner.exports.frame("entities", **choices) if choices else self.release()
        return {i: e for i, e in zip(frame["id"], frame["entity"], strict=True) if len(i) == 1}

    def changes(self):
        rows = self.release("changes").astype(object)
        return {tuple(row) for row in rows.where(rows.notna(), None).itertuples(index=False)}
