"""How a result differs from the one that a sample was drawn against.

Verdicts given since the draw cannot be independent of the sample: its own verdicts mend the very
errors that it sees, and the band's review passes over the pairs that it has settled. So the sample
judges the *baseline*, the result under the decisions that stood at the draw. The pairs that have
moved since, and links that were never scored, are counted apart.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from cutline.arrays import Bools, Ints, components, marked, places
from cutline.engine.entities.entities import Entities
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.quality.truth import pairs_sharing
from cutline.review.log import MATCH, NON_MATCH
from cutline.runs.run import Run

NO_PAIRS: Ints = np.zeros(0, np.int64)
MOST_LISTED = 3_000_000
"""Past this many pairs, the largest entities' pairs are counted and not listed."""


def _pairs_of(run: Run, entities: Entities, wanted: Bools) -> Ints:
    """The pairs inside some entities, as far as they can be listed."""
    chosen = np.flatnonzero(wanted)
    chosen = chosen[np.argsort(entities.sizes[chosen], kind="stable")]
    sizes = entities.sizes[chosen]
    among = marked(len(wanted), chosen[np.cumsum(sizes * (sizes - 1) // 2) <= MOST_LISTED])
    blocks = entities.pairs(run.records, run.links_within, among[entities.labels])
    return pair_keys(*blocks.pairs(np.arange(blocks.size)))


def together_only(run: Run, first: Entities, second: Entities) -> tuple[Ints, int]:
    """The pairs that only the first entities put together, and how many more are not listed."""
    both = first.labels.astype(np.int64) << 32 | second.labels
    keys = _pairs_of(run, first, np.bincount(np.unique(both) >> 32) > 1)
    keys = keys[~second.together(*sides(keys))]
    own, shared = (pairs_sharing(x, run.records, run.links_within) for x in (first.labels, both))
    return keys, own - shared - len(keys)


@dataclass(frozen=True, eq=False)
class Known:
    """What the evidence's own verdicts say of a pair, directly or through a chain of matches."""

    keys: Ints
    verdicts: Ints

    @classmethod
    def none(cls) -> "Known":
        return cls(NO_PAIRS, NO_PAIRS)

    @cached_property
    def _chains(self) -> tuple[Ints, Ints]:
        return components(*sides(self.keys[self.verdicts == MATCH]))

    def label(self, keys: Ints) -> tuple[Bools, Bools]:
        """Whether each pair's answer is known, and whether it is a match."""
        members, lowest = self._chains

        def joined(pairs: Ints) -> Ints:
            ends = np.stack(sides(pairs))
            at = places(ends.ravel(), members).reshape(ends.shape)
            return pair_keys(*np.where(at < 0, ends, np.append(lowest, 0)[at]))

        groups = joined(keys)
        together = np.equal(*sides(groups))
        apart = np.isin(groups, joined(self.keys[self.verdicts == NON_MATCH]))
        return together ^ apart, together & ~apart


@dataclass(frozen=True, eq=False)
class Unplaced:
    """Pairs of a result that need strata of their own."""

    CLAIMS: ClassVar[tuple[float, ...]] = (0.8, 0.2, 0.6)
    """The guess for pairs that were added, removed and never scored."""

    keys: Ints
    kinds: Ints

    @classmethod
    def none(cls) -> "Unplaced":
        return cls(NO_PAIRS, NO_PAIRS)


@dataclass(frozen=True, eq=False)
class Moves:
    """A result against its baseline. The pairs are given by their keys."""

    baseline: Bools
    """For each kept pair, whether the baseline puts it inside an entity."""
    links: int
    added: Ints
    removed: Ints
    unscored: Ints
    """Inside an entity of the result, and not kept."""
    unlisted: int

    @classmethod
    def between(cls, run: Run, baseline: Entities, result: Entities) -> "Moves":
        pairs, within = run.pairs, run.links_within
        before, now = (each.together(pairs.left, pairs.right) for each in (baseline, result))
        links = pairs_sharing(result.labels, run.records, within)
        unscored, missing = NO_PAIRS, max(links - int(now.sum()), 0)
        if missing:
            kept = np.bincount(result.labels[pairs.left[now]], minlength=len(result.sizes))
            inside = _pairs_of(run, result, kept < result.sizes * (result.sizes - 1) // 2)
            unscored = inside[~np.isin(inside, pair_keys(pairs.left[now], pairs.right[now]))]
        added, removed = (
            pair_keys(pairs.left[rows], pairs.right[rows])
            for rows in (now & ~before, before & ~now)
        )
        return cls(before, links, added, removed, unscored, max(missing - len(unscored), 0))

    def unplaced(self, listed: Ints, known: Known) -> Unplaced:
        """The pairs that no stratum holds yet, and whose answer is not known."""
        parts = (self.added, self.removed, self.unscored)
        keys = np.concatenate(parts)
        kinds = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        new = ~np.isin(keys, listed) & ~known.label(keys)[0]
        return Unplaced(keys[new], kinds[new])
