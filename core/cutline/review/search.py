"""Finding a missed match among all records: by text, by the model, or by both."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints
from cutline.review.folding import as_bytes, fold_text, joined
from cutline.review.shown import Shown
from cutline.runs.run import Run

if TYPE_CHECKING:
    from cutline.review.resemblance import Resemblance

_NEAREST, _SHORT = 20, 8
MOST_RANKED = 20_000
"""Text that is in more records than this is too vague to rank them all in time."""


@dataclass(frozen=True, eq=False)
class SearchHits:
    """The best records, with their weights against the record searched for if there is a model."""

    records: Ints
    weights: Floats | None
    total: int
    """How many records hold the text."""


class Search:
    """Every record's id and shown values as one run of bytes. Build it off the window's thread."""

    def __init__(self, shown: Shown) -> None:
        self.shown, self.run, records = shown, shown.run, shown.records
        self._texts = joined([records.ids, *(c.combine_chunks() for c in records.table.columns)])
        self._bytes, self._offsets = as_bytes(self._texts)
        self._counts = np.bincount(self._bytes[::97], minlength=256)

    def find(self, text: str, like: int | None = None, limit: int = 100) -> SearchHits:
        """Records that hold every word of `text`, or else the one that it names as `source:id`.

        The likeliest match for `like` comes first.
        """
        run, words = self.run, fold_text(text).split()
        hits = self.holding(words) if words else np.empty(0, np.int64)
        source, named, id = text.strip().partition(":")
        if named and not len(hits):
            hits = run.records.find(pa.array([source]), pa.array([id]))
            hits = hits[hits >= 0]
        hits = hits[self.may_pair(like, hits)]
        if like is None or not run.can_score or (words and not len(hits)):
            return SearchHits(hits[:limit], None, len(hits))
        if words:
            ranked = hits[:MOST_RANKED].astype(np.int32)
            pairs = run.weigh(ranked, np.full_like(ranked, like))
        else:
            ranking = run.scorer.rank(like, limit)
            pairs = run.weigh(ranking.left, ranking.right)
        best = pairs.take(np.argsort(-pairs.weight, kind="stable")[:limit])
        others = np.where(best.left == like, best.right, best.left)
        return SearchHits(others, best.weight, max(len(hits), len(best)))

    def look_up(self, text: str, like: int | None = None, limit: int = 100) -> SearchHits:
        """As `find`, then the hits in `like`'s own source, then records that are spelt nearly so.

        Only those that could be paired with `like` have a weight.
        """
        found = self.find(text, like, limit)
        if not (words := fold_text(text).split()):
            return found
        hits = self.holding(words)
        near = hits[:0]
        if len(hits) < _NEAREST:
            meant = list(map(self._unswapped, words))
            near = self.resembling(" ".join(meant), None, _NEAREST)
            near = np.append(self.holding(meant)[:limit], near) if meant != words else near
        own = hits[~self.may_pair(like, hits)][:limit]
        every = dict.fromkeys(np.concatenate([found.records, own, near]).tolist())
        records, weights = np.array([each for each in every if each != like], np.int64), None
        if like is not None and self.run.can_score:
            weights, partners = np.full(len(records), np.nan), self.may_pair(like, records)
            if len(others := records[partners].astype(np.int32)):
                weights[partners] = self.run.weigh(others, np.full_like(others, like)).weight
        return SearchHits(records, weights, int(np.count_nonzero(hits != like)))

    def may_pair(self, like: int | None, records: Ints) -> Bools:
        start, stop = (0, 0) if like is None else no_partners(self.run, np.array([like]))[0]
        return (records < start) | (records >= stop)

    def resembling(self, text: str, like: int | None = None, limit: int = 100) -> Ints:
        """The records nearest to a text, however spelt, that could be paired with `like`."""
        skipped = np.zeros((1, 2), int) if like is None else no_partners(self.run, np.array([like]))
        nearest = self._resemblance.nearest(pa.array([text]), skipped, limit)[0]
        return np.extract(nearest >= 0, nearest)

    @cached_property
    def _resemblance(self) -> "Resemblance":
        from cutline.review.resemblance import Resemblance

        return Resemblance(self.shown.records)

    def holding(self, words: list[str]) -> Ints:
        """The records that hold every one of some folded words."""
        first, *others = sorted(words, key=lambda word: self._rarity(word.encode()))
        hits = self._scan(first.encode())
        for word in others:
            hits = hits[np.asarray(pc.match_substring(self._texts.take(hits), word))]
        return hits

    def _unswapped(self, word: str) -> str:
        """Two swapped letters leave a short word with no run of three to resemble by."""
        swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1))
        tried = [word, *swaps] if len(word) <= _SHORT else [word]
        return next((each for each in tried if len(self._scan(each.encode()))), word)

    def _rarity(self, word: bytes) -> float:
        return float(np.log((self._counts[list(word)] + 1) / (self._counts.sum() + 1)).sum())

    def _scan(self, word: bytes) -> Ints:
        """Test the word's two rarest bytes everywhere, and the rest only where those fit."""
        span = max(len(self._bytes) - len(word) + 1, 0)
        order = np.argsort(self._counts[list(word)]).tolist()
        fits = np.ones(span, bool)
        for place in order[:2]:
            fits &= self._bytes[place : place + span] == word[place]
        starts = np.flatnonzero(fits)
        for place in order[2:]:
            starts = starts[self._bytes[starts + place] == word[place]]
        records = np.searchsorted(self._offsets, starts, side="right") - 1
        return np.extract(np.diff(records, prepend=-1) != 0, records)


def no_partners(run: Run, records: Ints) -> Ints:
    """For each record, the start and stop of the range of records that it cannot be paired with."""
    if run.links_within:
        return np.stack([records, records + 1], axis=1)
    source = run.records.source_of(records)
    return np.stack([run.records.starts[source], run.records.starts[source + 1]], axis=1)
