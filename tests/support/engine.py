"""Small records and specs for tests of the engine."""

import pickle

import numpy as np
import pyarrow as pa

from cutline.engine.entities.entities import Entities
from cutline.engine.entities.grouping import find_entities
from cutline.records.records import Records, Source
from cutline.runs.linking import link_records
from cutline.spec.draft import draft_spec


def records_of(sizes=None, **columns):
    table = pa.table({name: pa.array(cells, pa.string()) for name, cells in columns.items()})
    sources = tuple(Source(f"s{i}", size) for i, size in enumerate(sizes or [len(table)]))
    return Records(sources, pa.array(map(str, range(len(table))), pa.string()), table, "id")


def every_pair(records):
    """All pairs of one source, or all pairs across several."""
    left, right = np.triu_indices(len(records), 1)
    across = (records.source_of(left) != records.source_of(right)) | (len(records.sources) == 1)
    return left[across], right[across]


def pair_counts(records, found, truth):
    """Pairs that are in both groupings, in the one found, and in the true one."""
    groupings = (found.astype(np.int64) * (truth.max() + 1) + truth, found, truth)
    dense = (np.unique(labels, return_inverse=True)[1] for labels in groupings)
    return [Entities(labels).pairs(records).size for labels in dense]


def link_unaided(records, one_to_one=None, **options):
    """The outcome of linking with no settings, and its entities at the suggested threshold."""
    one_to_one = len(records.sources) > 1 if one_to_one is None else one_to_one
    spec = draft_spec(records, one_to_one=one_to_one)
    outcome = link_records(records, spec, **options)
    model = outcome.scorer.model
    return outcome, find_entities(records, model, outcome.pairs, model.suggested)


class PickledWorkers:
    """Workers that have only what they are sent, without the cost of processes."""

    def __init__(self, threads):
        self.threads, self.sent = threads, []

    def call(self, work):
        self.sent.append(work)
        return pickle.loads(pickle.dumps(work, protocol=4))()
