"""Blocking rules for the matches that verdicts have shown the model's own rules to miss."""

import numpy as np

from cutline.engine.blocking.blocks import cost
from cutline.engine.blocking.choose import TRIED_ON, RuleChooser
from cutline.engine.blocking.keys import agree
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning.lesson import Lesson
from cutline.engine.learning.pool import Pool
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule

MOST_RULES = 32
FEWEST = 2
"""The missed matches that a rule must find to be added."""
WORTH = 0.001
"""The share of the matches that the whole budget of pairs would have to find. Automatic blocking
asks for more, but the pool holds only some of the missed ones."""


def further_rules(
    values: Values, pool: Pool, lesson: Lesson, verdicts: Verdicts
) -> tuple[BlockingRule, ...]:
    """They cost at most as many candidates again as automatic blocking allows."""
    spec, rng = pool.model.spec, np.random.default_rng(pool.model.spec.seed)
    if any(not rule.keys for rule in spec.blocking):
        return ()
    likely = pool.weights(lesson.learned) >= 0
    likely[pool.rows_of(verdicts)] = verdicts.is_match
    left, right = (side[likely] for side in pool.sides)
    missed = np.flatnonzero(~agree(values, spec.blocking, left, right).any(axis=1))
    if len(missed) < FEWEST:
        return ()
    fields = list(dict.fromkeys(name for c in spec.comparisons for name in c.fields))
    chooser, rows = (
        RuleChooser(values, fields, spec.within_sources, spec.seed),
        rng.choice(missed, TRIED_ON),
    )
    options = chooser.choose((left[rows], right[rows]))
    finds = agree(values, options, left[missed], right[missed])
    shares = (
        np.array([cost(values, rule, spec.within_sources) for rule in options]) / chooser.budget
    )
    # A dear rule that finds little brings more false links than true ones.
    needed = np.maximum(WORTH * len(left) * shares, FEWEST)
    chosen: list[BlockingRule] = []
    while len(spec.blocking) + len(chosen) < MOST_RULES:
        found = finds.sum(axis=0)
        best = (found * (found >= needed)).argmax()
        if found[best] < needed[best]:
            break
        chosen.append(options[best])
        finds = finds[~finds[:, best]]
    return tuple(chosen)
