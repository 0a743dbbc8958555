"""Matchkeys: deterministic passes, in order, before the probabilistic one.

A pass links the records that agree on all of its key. Where a record has one partner at most, a
value that two rivals share links nobody, and a record that a pass has linked sits out later ones.

A key's pairs outweigh every other pair, and an earlier key's those of a later one. Each pass has a
band of one bit above `CEILING`, in which the model's own opinion orders its pairs. So thresholds,
review and samples treat them like any pair, and a pair's weight tells its pass.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from cutline.arrays import Bools, Floats, Ints, copies
from cutline.engine.blocking.blocks import find_blocks
from cutline.engine.blocking.keys import rule_entries
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs, pair_keys, probability
from cutline.errors import InputError
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.spec.spec import Spec

if TYPE_CHECKING:
    from cutline.engine.scoring.scorer import Scorer

TERM = "matchkeys"
CEILING = 100.0
"""Bits above even odds. Stored runs are read by it, so it can never change."""
MOST_PAIRS_EACH = 100
"""A key that pairs the average record with more than this identifies nobody."""
PROBABILISTIC = 0


@dataclass(frozen=True, eq=False)
class KeyPass:
    """What one matchkey does."""

    key: BlockingRule
    left: Ints
    right: Ints
    """The pairs that it links, and that no earlier key did."""
    complete: int
    """The records that have every part of the key."""
    unique: int
    """Those of them whose value no other record of their own source has."""


def key_passes(values: Values, spec: Spec) -> Iterator[KeyPass]:
    records, linked = values.records, np.zeros(0, np.int64)
    source, sources = records.source_of(np.arange(len(records))), len(records.sources)
    singles, binds = spec.cardinality.singles(records), spec.cardinality.binds(records)
    # Whether each record has its one partner in each source.
    taken = np.zeros((len(records), sources), bool)
    for key in spec.matchkeys:
        codes = rule_entries(values, key)[0].codes
        known = codes >= 0
        sharing = copies(np.where(known, codes.astype(np.int64) * sources + source, -1))
        ambiguous = singles[source] & (sharing > (1 if binds else 2))
        usable = known & ~np.isin(codes, codes[ambiguous & known])
        codes = np.where(usable, np.unique(codes, return_inverse=True)[1], -1)
        blocks = find_blocks(records, codes, codes, spec.within_sources)
        if blocks.size > MOST_PAIRS_EACH * len(records):
            raise InputError(
                f"The matchkey “{key}” would link {blocks.size:,} pairs among {len(records):,} "
                "records, so it does not identify them. Add a field to it."
            )
        left, right = blocks.pairs(np.arange(blocks.size))
        free = ~(taken[left, source[right]] | taken[right, source[left]])
        new = free & ~np.isin(pair_keys(left, right), linked)
        left, right = left[new], right[new]
        for one, other in ((left, right), (right, left)):
            taken[one, source[other]] = singles[source[other]]
        linked = np.append(linked, pair_keys(left, right))
        yield KeyPass(key, left, right, int(known.sum()), int((known & (sharing == 1)).sum()))


def with_matchkeys(scorer: "Scorer", pairs: Pairs) -> Pairs:
    """Sorted pairs, with those of the matchkeys added or lifted, whatever blocking found."""
    model, keys = scorer.model, scorer.model.spec.matchkeys
    if not keys:
        return pairs
    passes = list(key_passes(scorer.values, model.spec))
    left = np.concatenate([each.left for each in passes])
    right = np.concatenate([each.right for each in passes])
    numbers = np.repeat(np.arange(len(keys)) + 1, [len(each.left) for each in passes])
    keyed = scorer.score_pairs(left, right)
    keyed = replace(keyed, terms={name: np.zeros(len(keyed)) for name in pairs.terms})
    rest = pairs.take(_rows_without(pairs, pair_keys(left, right)))
    numbers = np.append(np.full(len(rest), PROBABILISTIC), numbers)
    return in_bands(model, Pairs.join([rest, keyed]), numbers).sorted()


def in_bands(model: Model, pairs: Pairs, passes: Ints) -> Pairs:
    """Each pair lifted to the band of its pass, or held under the ceiling."""
    top, opinion = model.even_odds + CEILING, probability((pairs.weight - model.even_odds) / 16)
    lifted = top + (len(model.spec.matchkeys) - passes) + 0.05 + 0.9 * opinion
    weight = np.where(passes == PROBABILISTIC, np.minimum(pairs.weight, top - 1), lifted)
    return replace(pairs, weight=weight, terms=pairs.terms | {TERM: weight - pairs.weight})


def pass_numbers(model: Model, weight: Floats) -> Ints:
    """The pass of pairs with these weights: a matchkey's place from 1, or `PROBABILISTIC`."""
    count, band = len(model.spec.matchkeys), np.floor(weight - model.even_odds - CEILING)
    return np.where((band >= 0) & (count > 0), count - band, PROBABILISTIC).astype(np.int16)


def pass_names(spec: Spec) -> list[str]:
    """By number."""
    keys = (f"matchkey {number}: {key}" for number, key in enumerate(spec.matchkeys, 1))
    return ["probabilistic", *keys]


def linked_by_key(model: Model, weight: Floats) -> dict[str, int]:
    """How many of the pairs with these weights, which rise, each matchkey linked."""
    keyed = weight[np.searchsorted(weight, model.even_odds + CEILING) :]
    counts = np.bincount(pass_numbers(model, keyed), minlength=len(model.spec.matchkeys) + 1)
    return dict(zip(map(str, model.spec.matchkeys), counts[1:].tolist(), strict=True))


def own_weights(pairs: Pairs) -> Floats:
    """What the model alone makes of each pair."""
    return pairs.weight - pairs.terms[TERM] if TERM in pairs.terms else pairs.weight


def _rows_without(pairs: Pairs, keys: Ints) -> Ints:
    others: Bools = ~np.isin(pair_keys(pairs.left, pairs.right), keys)
    return np.flatnonzero(others)
