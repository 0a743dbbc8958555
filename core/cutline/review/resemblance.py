"""The records that most resemble a text, with no help from any model or blocking rule.

A record is the set of its words and of their runs of three characters, whatever column they are
in, so a typing error or two swapped columns cost little. Resemblance is the cosine of two such
sets, with each member weighted by its rarity (TF-IDF). One pass over the records answers any
number of texts, so nothing but a weight for each member is kept.
"""

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints, Words
from cutline.jit import kernel
from cutline.progress import Progress, silent
from cutline.records.records import Records
from cutline.review.folding import as_bytes, joined
from cutline.threads import in_order, slices

_BITS = 20
_CHUNK = 50_000
_LONGEST = 2000
"""Only so many bytes of a record are read."""


class Resemblance:
    """Build it off the window's thread."""

    def __init__(self, records: Records) -> None:
        self._records = records
        columns = [column.combine_chunks() for column in records.table.columns]
        self.texts = joined(columns or [pa.nulls(len(records))])
        self._bytes, self._starts = as_bytes(self.texts)
        counts = np.zeros(1 << _BITS, np.int32)
        _count(self._bytes, self._starts, counts, *_scratch())
        self._weights = np.square(np.log1p(len(records) / counts.clip(1)), dtype=np.float32)

    def nearest(
        self, texts: pa.Array, skipped: Ints, limit: int, progress: Progress = silent
    ) -> Ints:
        """A row of `limit` records for each text, the nearest first, padded with -1.

        `skipped` has, for each text, the start and stop of a range of records to pass over.
        """
        data, starts = as_bytes(joined([texts]))
        seen, found = _scratch()
        members = [
            found[: _members(data, starts, row, seen, found)].copy() for row in range(len(texts))
        ]
        flat = np.concatenate(members)
        askers = np.repeat(np.arange(len(texts), dtype=np.uint32), list(map(len, members)))
        askers = askers[np.argsort(flat, kind="stable")]
        first = np.append(0, np.bincount(flat, minlength=1 << _BITS).cumsum()).astype(np.uint32)

        def best_of(part: slice) -> tuple[Floats, Ints]:
            scores = np.zeros((len(texts), limit), np.float32)
            best = np.full((len(texts), limit), -1, np.int32)
            records = (self._bytes, self._starts, self._weights)
            tallies, stop = (
                np.zeros((2, len(texts)), np.float32),
                min(part.stop, len(self._records)),
            )
            _rank(
                records,
                part.start,
                stop,
                first,
                askers,
                skipped,
                scores,
                best,
                tallies,
                *_scratch(),
            )
            return scores, best

        parts, results = list(slices(len(self._records), _CHUNK)), []
        for result in in_order(best_of, parts):
            results.append(result)
            progress("Looking for similar records", len(results) / len(parts))
        scores, best = (np.hstack(each) for each in zip(*results, strict=True))
        return np.take_along_axis(best, np.argsort(-scores, kind="stable")[:, :limit], axis=1)


def _scratch() -> tuple[Ints, Words]:
    return np.full(1 << _BITS, -1, np.int32), np.empty(2 * _LONGEST + 2, np.uint32)


@kernel
def _members(data: Ints, starts: Ints, row: int, seen: Ints, found: Words) -> int:
    """Put the distinct hashes of a row's words and runs in `found`, and count them."""
    count, run, word, mask = 0, 32, 0, (1 << 32) - 1
    for place in range(starts[row], min(starts[row + 1], starts[row] + _LONGEST)):
        byte = data[place] + 0
        if byte == 39 or 45 <= byte <= 47:  # An apostrophe, hyphen, stop or slash parts no word.
            continue
        inside = 48 <= byte <= 57 or 97 <= byte <= 122 or byte >= 128
        if not inside and run == 32:
            continue
        run = (run << 8 | (byte if inside else 32)) & 0xFFFFFF
        word = (word * 257 + byte) & 0x3FFFFFFF if inside else word
        for member in (run if run > 0xFFFF else 0, 0 if inside else word | 1 << 30):
            code = (member * 2654435761 & mask) >> (32 - _BITS)
            if member and seen[code] != row:
                seen[code], found[count] = row, code
                count += 1
        if not inside:
            run, word = 32, 0
    return count


@kernel
def _count(data: Ints, starts: Ints, counts: Ints, seen: Ints, found: Words) -> None:
    for row in range(len(starts) - 1):
        for place in range(_members(data, starts, row, seen, found)):
            counts[found[place]] += 1


@kernel
def _rank(
    records: tuple[Ints, Ints, Floats],
    start: int,
    stop: int,
    first: Words,
    askers: Words,
    skipped: Ints,
    scores: Floats,
    best: Ints,
    tallies: Floats,
    seen: Ints,
    found: Words,
) -> None:
    """The texts that hold a member are `askers[first[member] : first[member + 1]]`.

    `tallies` has a row for what each text shares with the record, and one for the score to beat.
    """
    (data, starts, weights), sums, least = records, tallies[0], tallies[1]
    for row in range(start, stop):
        total = 1e-9
        for member in found[: _members(data, starts, row, seen, found)]:
            weight = weights[member]
            total += weight
            for asker in askers[first[member] : first[member + 1]]:
                sums[asker] += weight
        # Few records enter any list, and a loop that only counts runs on vectors.
        length, entered = np.float32(np.sqrt(total)), 0
        for text in range(len(sums)):
            entered += sums[text] / length > least[text]
        for text in range(len(sums) if entered else 0):
            score = sums[text] / length
            if score > least[text] and not skipped[text, 0] <= row < skipped[text, 1]:
                at = scores.shape[1] - 1
                while at > 0 and scores[text, at - 1] < score:
                    scores[text, at], best[text, at] = scores[text, at - 1], best[text, at - 1]
                    at -= 1
                scores[text, at], best[text, at] = score, row
                least[text] = scores[text, -1]
        for text in range(len(sums)):
            sums[text] = 0
