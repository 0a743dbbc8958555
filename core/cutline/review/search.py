"""Finding a missed match among all records: by text, by the model, or by both."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats, Ints
from cutline.runs.run import Run

MOST_RANKED = 20_000
"""Text that is in more records than this is too vague to rank them all in time."""


def fold(texts: pa.Array) -> pa.Array:
    """Lower case without accents, so that `José` finds `JOSE`."""
    foreign = pc.invert(pc.fill_null(pc.string_is_ascii(texts), True))
    decomposed = pc.utf8_normalize(texts.filter(foreign), "NFKD")
    plain = pc.utf8_lower(pc.replace_substring_regex(decomposed, r"\p{Mn}", ""))
    return pc.replace_with_mask(pc.ascii_lower(texts), foreign, plain)


def fold_text(text: str) -> str:
    return str(fold(pa.array([text]))[0].as_py())


@dataclass(frozen=True, eq=False)
class SearchHits:
    """The best records, with their weights against the record searched for if there is a model."""

    records: Ints
    weights: Floats | None
    total: int
    """How many records hold the text."""


class Search:
    """Every record's id and values as one run of bytes. Build it off the window's thread."""

    def __init__(self, run: Run) -> None:
        self.run = run
        records = run.records
        parts = [records.ids, *(column.combine_chunks() for column in records.table.columns)]
        # A trailing space keeps a word from matching across two records.
        space = pa.scalar(" ", pa.large_string())
        texts = [part.cast(pa.large_string()) for part in parts]
        self._texts = fold(
            pc.binary_join_element_wise(*texts, space, space, null_handling="replace")
        )
        _, offsets, data = self._texts.buffers()
        self._offsets = np.frombuffer(offsets, np.int64, len(records) + 1)
        self._bytes = np.frombuffer(data, np.uint8, self._offsets[-1])
        self._counts = np.bincount(self._bytes[::97], minlength=256)

    def find(self, text: str, like: int | None = None, limit: int = 100) -> SearchHits:
        """Records that hold every word of `text`, the likeliest match for `like` first."""
        run, words = self.run, fold_text(text).split()
        hits = self.holding(words) if words else np.empty(0, np.int64)
        if like is not None:
            hits = hits[hits != like]
            if len(run.records.sources) > 1 and not run.model.spec.within_sources:
                hits = hits[run.records.source_of(hits) != run.records.source_of(np.array(like))]
        if like is None or not run.can_score or (words and not len(hits)):
            return SearchHits(hits[:limit], None, len(hits))
        if words:
            ranked = hits[:MOST_RANKED].astype(np.int32)
            pairs = run.scorer.score_pairs(np.minimum(ranked, like), np.maximum(ranked, like))
        else:
            pairs = run.scorer.rank(like, limit)
        best = pairs.take(np.argsort(-pairs.weight, kind="stable")[:limit])
        others = np.where(best.left == like, best.right, best.left)
        return SearchHits(others, best.weight, max(len(hits), len(best)))

    def holding(self, words: list[str]) -> Ints:
        """The records that hold every one of some folded words."""
        first, *others = sorted(words, key=lambda word: self._rarity(word.encode()))
        hits = self._scan(first.encode())
        for word in others:
            hits = hits[np.asarray(pc.match_substring(self._texts.take(hits), word))]
        return hits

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
    if len(run.records.sources) == 1 or run.model.spec.within_sources:
        return np.stack([records, records + 1], axis=1)
    source = run.records.source_of(records)
    return np.stack([run.records.starts[source], run.records.starts[source + 1]], axis=1)
