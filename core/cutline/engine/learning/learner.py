"""One model and one snapshot, made ready to learn from any verdicts again and again."""

from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.learning.basis import Basis
from cutline.engine.learning.lesson import Lesson, learn
from cutline.engine.learning.pool import Pool
from cutline.engine.learning.questions import choose_questions, choose_rechecks
from cutline.engine.learning.reach import further_rules
from cutline.engine.learning.stakes import find_stakes, recheck_stakes
from cutline.engine.model.model import Model
from cutline.engine.scoring.matchkeys import PROBABILISTIC, pass_numbers
from cutline.engine.scoring.pairs import Pairs, pair_keys, probability
from cutline.engine.scoring.scorer import Scorer

DROPPED = 10_000
"""Pairs that were not kept enter the pool from each of several sources, up to this many."""
TYPICAL = 5000
CERTAIN = 150.0


@dataclass(frozen=True, eq=False)
class Learner:
    """`scorer` has the further comparisons. It is immutable, so any thread may use it."""

    scorer: Scorer
    pool: Pool
    basis: Basis

    @classmethod
    def of(cls, scorer: Scorer, kept: Pairs, entities: Entities, found: Ints) -> "Learner":
        """`found` has the keys of likely matches from a search that owes nothing to blocking."""
        spec, blank = scorer.model.spec, scorer.model.learned
        assert blank is not None
        rng = np.random.default_rng(spec.seed)
        inside = entities.pairs(scorer.records, spec.within_sources).sample(DROPPED, rng)
        drawn = TrainingPairs.draw(scorer.comparer, spec).pairs
        weights = scorer.weigher.unsupervised(drawn.left, drawn.right, drawn.gammas).weight
        drawn = drawn.take(np.argsort(-weights, kind="stable")[:DROPPED])
        keys = [pair_keys(each.left, each.right) for each in (kept, drawn)]
        pool = Pool.of(scorer, np.unique(np.concatenate([*keys, pair_keys(*inside), found])))
        # What a matchkey links is beyond the model's reach, and so no question for it.
        keyed = pass_numbers(scorer.model, kept.weight) != PROBABILISTIC
        pool.parts.weight[pool.keys.searchsorted(keys[0][keyed])] = CERTAIN
        doubt = probability(-np.abs(pool.weights(None)) / 2) + 1e-12
        marks = np.cumsum(doubt)
        typical = marks.searchsorted(np.linspace(0, 1, TYPICAL, endpoint=False) * marks[-1:, None])
        return cls(scorer, pool, Basis(pool.model, blank, pool.parts.take(typical.ravel())))

    def with_pairs(self, verdicts: Verdicts) -> "Learner":
        """With the judged pairs in its pool."""
        keys = np.unique(pair_keys(verdicts.left, verdicts.right))
        new = keys[np.append(self.pool.keys, -1)[self.pool.keys.searchsorted(keys)] != keys]
        return replace(self, pool=self.pool.joined(Pool.of(self.scorer, new))) if len(new) else self

    def learn(self, verdicts: Verdicts) -> Lesson:
        return learn(self.pool, self.basis, verdicts)

    def entities(self, lesson: Lesson, verdicts: Verdicts | None = None) -> Entities:
        return self.pool.entities(self.pool.weights(lesson.learned), lesson.cohesion, verdicts)

    def questions(
        self, lesson: Lesson, verdicts: Verdicts, unconfirmed: Bools, barred: Ints, size: int
    ) -> tuple[Ints, Ints]:
        """The keys of `unconfirmed` verdicts to ask again, and of new pairs that are not barred."""
        pool, rng = self.pool, np.random.default_rng([self.pool.model.spec.seed, len(verdicts)])
        askable = ~np.isin(pool.keys, np.append(barred, verdicts.keys))
        lesson = lesson.whole or lesson
        entities = self.entities(lesson, verdicts)
        stakes = find_stakes(pool, lesson, entities, verdicts, askable)
        own = recheck_stakes(lesson, entities, self.entities(lesson), verdicts)
        again = choose_rechecks(lesson, own, stakes, unconfirmed, size)
        new = choose_questions(pool, self.basis, lesson, stakes, size - len(again), rng)
        return verdicts.keys[again], pool.keys[new]

    def model(self, lesson: Lesson, verdicts: Verdicts) -> Model:
        """The model that has learned the lesson, with blocking that reaches its matches."""
        base, earlier = self.pool.model, self.scorer.model.learned
        rules = further_rules(self.scorer.values, self.pool, lesson, verdicts)
        added = (*(earlier.blocking if earlier else ()), *rules)
        changes = {
            "spec": base.spec.model_copy(update={"blocking": (*base.spec.blocking, *rules)}),
            "grouping": base.grouping.model_copy(update={"cohesion": lesson.cohesion}),
            "learned": lesson.learned.model_copy(update={"blocking": added}),
            "missed": None if rules else base.missed,
        }
        return base.model_copy(update=changes)
