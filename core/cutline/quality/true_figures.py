"""The figures that a project's truth gives a run."""

from functools import lru_cache

import numpy as np

from cutline.engine.scoring.pairs import Pairs
from cutline.quality.events import TruthSet
from cutline.quality.evidence import TruthEvidence
from cutline.quality.figures import Figures
from cutline.quality.tally import Tally
from cutline.quality.truth import EntityTruth, PairTruth, Truth, truth_in_force
from cutline.records.records import Records
from cutline.runs.run import Run
from cutline.store.store import Store


def on_truth(pairs: Pairs, truth: Truth, records: Records, within_sources: bool) -> Figures:
    """The figures of some kept pairs. Only an entity for every record counts all the matches."""
    evidence = TruthEvidence(*truth.label(pairs.left, pairs.right))
    lost = np.array([max(truth.matches(records, within_sources) - evidence.is_match.sum(), 0.0)])
    whole = isinstance(truth, EntityTruth) and len(truth) == len(records)
    return Figures(np.asarray(pairs.weight, float), evidence, Tally.exact(lost, lost), whole)


class TrueFigures:
    """The truth in force, carried into a run."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._truth = lru_cache(maxsize=1)(self._load)
        self._figures = lru_cache(maxsize=1)(self._build)

    def truth(self, run: Run) -> Truth | None:
        event = truth_in_force(self._store)
        return self._truth(run, event.action) if event else None

    def figures(self, run: Run) -> Figures | None:
        truth = self.truth(run)
        return None if truth is None else self._figures(run, truth)

    def _load(self, run: Run, action: TruthSet) -> Truth | None:
        records = run.map_from(action.records)
        form = EntityTruth if action.form == "entities" else PairTruth
        truth = form.from_table(self._store.artifacts.table(action.truth), records.old)
        truth = truth.carried(records, run.model.telling_spec)
        return truth if len(truth) else None

    def _build(self, run: Run, truth: Truth) -> Figures | None:
        figures = on_truth(run.pairs, truth, run.records, run.links_within)
        return figures if figures.evidence.labels or figures.lost_is_known else None
