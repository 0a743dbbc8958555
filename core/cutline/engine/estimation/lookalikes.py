"""Look-alikes and twins: non-matches that share much, such as two people at one address.

Each is a class of pairs with its own chance h of each level. The spec's personal comparisons, such
as a given name and a birth date, tell look-alikes from matches: they agree on those by chance, or
as namesakes. Twins share the birth date too. Only their sex can tell twins from matches with a
wrong given name, so their number is a prior unless those of unlike sex show that there are more.
"""

from collections.abc import Mapping

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.estimation.parameters import shares
from cutline.engine.estimation.tallies import ClassCounts
from cutline.engine.model.model import Lookalikes, Model
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec

LEAST_ALIKE = 0.88
"""Below this Jaro-Winkler similarity, two names may be relatives'."""
LEAST_SHARE = 0.95
"""Below this stated share of matches, they may be those of two businesses in one building."""
UNLIKE_SEX = 1 / 3
"""The share of twins who are a boy and a girl."""


def fit_lookalikes(model: Model, found: ClassCounts, pairs: float) -> Lookalikes:
    """h from the pairs `found`, out of so many `pairs` in all. By default h is m."""
    priors, levels = model.spec.priors_used, {}
    own = [model.spec.field(c.subject) for c in model.spec.comparisons if c.personal]
    # With only a birth date to go by, namesakes would explain away every match of a clean file.
    namesakes = priors.namesakes * any(f.kind != "date" and f.part != "suffix" for f in own)
    for comparison in model.spec.comparisons:
        m, u = shares(model, comparison.name)
        counts = found.levels[comparison.name]
        if comparison.personal:
            telling = _telling(comparison)
            by_chance = (1 - namesakes) * u + namesakes * m
            loose = (counts + priors.pairs / len(m)) * ~telling
            h = np.where(telling, by_chance, loose / loose.sum() * by_chance[~telling].sum())
        else:
            h = counts + priors.pairs * m
        levels[comparison.name] = tuple((h / h.sum()).tolist())
    return Lookalikes(share=(found.pairs + 0.5) / (pairs + 1), count=found.pairs, levels=levels)


def fit_twins(
    model: Model, lookalikes: Lookalikes, people: float, seen: float, pairs: float
) -> Lookalikes | None:
    """Twins agree as matches do on birth dates, and by chance on what else is their own.

    On the rest, such as sex, half are like each. `people` counts pairs of records of one person,
    and `seen` the twins of unlike sex.
    """
    spec, levels = model.spec, {}
    personal, born = _own_and_born(spec)
    count = spec.priors_used.twins * people
    if not (born and born < personal and count):
        return None
    # A file without households has no twins either.
    count = max(1 / (1 / count + 1 / (lookalikes.count + 0.5)), seen / UNLIKE_SEX)
    for name, h in lookalikes.levels.items():
        like_match = 1.0 if name in born else 0.0 if name in personal else 0.5
        m, u = shares(model, name)
        own: Floats = u if name in personal else np.array(h)
        levels[name] = tuple((like_match * m + (1 - like_match) * own).tolist())
    return Lookalikes(share=count / (pairs + 1), count=count, levels=levels)


def unlike_twins(spec: Spec, gammas: Mapping[str, Ints], lookalikes: Floats) -> float:
    """The look-alikes that share a birth date, and differ in sex and in all that is their own."""
    personal, born = _own_and_born(spec)
    sexes = {c.name for c in spec.comparisons if spec.field(c.subject).part == "sex"}
    tops = {c.name: len(c.levels) - 1 for c in spec.comparisons}
    tests = [gammas[name] == tops[name] for name in born]
    tests += [gammas[name] == 0 for name in sexes] + [gammas[name] <= 0 for name in personal - born]
    return float(lookalikes @ np.logical_and.reduce(tests)) if born and sexes else 0.0


def _own_and_born(spec: Spec) -> tuple[set[str], set[str]]:
    """The comparisons that are a person's own, and those of them that twins share."""
    kinds = {c.name: spec.field(c.subject).kind for c in spec.comparisons}
    own = {c.name for c in spec.comparisons if c.personal or kinds[c.name] == "email"}
    return own, {name for name in own if kinds[name] in ("date", "number")}


def fit_branches(model: Model, count: float, pairs: float) -> Lookalikes | None:
    """Branches have a match's name, and a stranger's address. On the rest, half are like each."""
    spec, levels = model.spec, {}
    kinds = {c.name: spec.field(c.subject).kind for c in spec.comparisons}
    named = {c.name for c in spec.comparisons if c.personal}
    if "address" not in kinds.values() or {kinds[name] for name in named} - {"firm", "text"}:
        return None
    for name, kind in kinds.items():
        like_match = 1.0 if name in named else 0.0 if kind == "address" else 0.5
        m, u = shares(model, name)
        levels[name] = tuple((like_match * m + (1 - like_match) * u).tolist())
    return Lookalikes(share=count / (pairs + 1), count=count, levels=levels) if count else None


def _telling(comparison: Comparison) -> Bools:
    """The levels that speak for one person: not the last, nor any that a family name can reach."""

    def loose(level: Level) -> bool:
        partly = level.metric == "jaro_winkler" and (level.cut or 0) < LEAST_ALIKE
        partly |= (level.match_share or 1) < LEAST_SHARE
        return level.always or partly or level.metric in ("shared", "jaccard")

    return np.array([not loose(level) for level in reversed(comparison.levels)])
