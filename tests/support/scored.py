"""Projects of pairs that were scored elsewhere, with a known truth."""

import numpy as np
import pyarrow as pa

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.records.records import Records, Source
from cutline.spec.spec import Spec


def numbered_records(numbers, id_column="id"):
    ids = pa.array(numbers).cast(pa.string())
    return Records((Source("people", len(ids)),), ids, pa.table({"name": ids}), id_column)


def adopt(project, population):
    """Pair `i` of the population joins the records `2i` and `2i + 1`."""
    left = 2 * np.arange(len(population.is_match), dtype=np.int32)
    pairs = Pairs(left, left + 1, population.frame.weight)
    records = numbered_records(np.arange(2 * len(left)))
    return project.runs.adopt(records, Model(spec=Spec()), pairs, method="invented")


def true_entities(population):
    entities = np.arange(2 * len(population.is_match))
    entities[1::2] -= population.is_match
    return entities


def answer(project, population, queue, part=slice(None)):
    """Import verdicts on part of a queue, simulated from the truth."""
    left, right = queue.left[part], queue.right[part]
    ids = np.asarray(queue.run.records.ids.take(left).cast(pa.int64()))
    verdicts = np.where(population.is_match[ids // 2], "match", "non-match").tolist()
    project.review.import_decisions(queue.run, left, right, verdicts)
