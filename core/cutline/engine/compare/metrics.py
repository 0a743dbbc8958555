"""Every metric of two packed values, and whether it passes a cut."""

import math

from cutline.arrays import Ints
from cutline.engine.compare.lexicon import Lexicon, length_of, mark, marked, start_of
from cutline.engine.compare.strings import (
    Scratch,
    common_start,
    edits,
    jaro,
    shared,
    winkler,
)
from cutline.jit import bit_count, helper
from cutline.spec.levels import METRICS

(
    EXACT, JARO, JARO_WINKLER, START, LEVENSHTEIN, DAMERAU, SHARED, JACCARD, OVERLAP,
    WORDS, GRAMS, NUMERALS, GAP, RISE, FALL, RELATIVE_GAP, KM,
) = range(len(METRICS))  # fmt: skip
CODES = {name: code for code, name in enumerate(METRICS)}
EARTH_KM = 6371.0


@helper
def metric_of(metric: int, x: int, y: int, limit: int, lexicon: Lexicon, scratch: Scratch) -> float:
    """The metric of cells x and y. Edit distances stop counting past `limit`."""
    if metric == EXACT:
        return 1.0 if x == y else 0.0
    if metric == KM:
        first, second = lexicon.numbers[x], lexicon.numbers[y]
        return _km(first[0], first[1], second[0], second[1])
    if metric >= GAP:
        return gap_of(metric, lexicon.numbers[x, 0], lexicon.numbers[y, 0])
    if metric >= WORDS:
        mark(lexicon, x, scratch.marks, True)
        value = token_score(metric, x, y, lexicon, scratch.marks)
        mark(lexicon, x, scratch.marks, False)
        return value
    a, la = start_of(lexicon.cells[x, 1]), length_of(lexicon.cells[x, 1])
    b, lb = start_of(lexicon.cells[y, 1]), length_of(lexicon.cells[y, 1])
    if metric >= SHARED:
        return set_score(metric, shared(lexicon.items, a, la, b, lb), la, lb)
    symbols = lexicon.symbols
    if metric >= LEVENSHTEIN:
        # Each bit that only one signature has takes an edit.
        ours, theirs = lexicon.cells[x, 0], lexicon.cells[y, 0]
        if max(bit_count(ours & ~theirs), bit_count(theirs & ~ours)) > limit:
            return limit + 1
        return edits(symbols, a, la, b, lb, limit, metric == DAMERAU, scratch.rows)
    if metric == START:
        return common_start(symbols, a, la, b, lb) / max(min(la, lb), 1)
    similarity = jaro(symbols, a, la, b, lb, scratch.heads, scratch.links)
    return similarity if metric == JARO else winkler(similarity, symbols, a, la, b, lb)


@helper
def passes(metric: int, value: float, cut: float) -> bool:
    if metric == RELATIVE_GAP:
        return value < cut
    if metric >= NUMERALS or LEVENSHTEIN <= metric <= DAMERAU:
        return value <= cut
    return value >= cut


@helper
def set_score(metric: int, common: int, la: int, lb: int) -> float:
    if metric == SHARED:
        return common
    return common / max(la + lb - common if metric == JACCARD else min(la, lb), 1)


@helper
def token_score(metric: int, x: int, y: int, lexicon: Lexicon, marks: Ints) -> float:
    """With the tokens of x marked. Weights are whole, so the order of the sum does not matter."""
    ours, theirs = float(lexicon.cells[x, 0]), float(lexicon.cells[y, 0])
    common = marked(lexicon, y, marks)
    if metric == NUMERALS:
        return 0.0 if x == y else min(ours, theirs) - common
    return 1.0 if x == y else common / math.sqrt(max(ours * theirs, 1.0))


@helper
def gap_of(metric: int, x: float, y: float) -> float:
    """NaN, which passes no cut, when a value is no number or the gap goes the wrong way."""
    if metric == RELATIVE_GAP:
        return abs(x - y) / max(abs(x), abs(y)) if x != y else 0.0
    if (metric == RISE and y < x) or (metric == FALL and y > x):
        return math.nan
    return abs(x - y)


@helper
def _km(lat_x: float, lon_x: float, lat_y: float, lon_y: float) -> float:
    """Great-circle distance by the haversine formula."""
    across = math.cos(math.radians(lat_x)) * math.cos(math.radians(lat_y))
    north, east = (
        math.sin(math.radians(lat_x - lat_y) / 2),
        math.sin(math.radians(lon_x - lon_y) / 2),
    )
    half = north * north + across * (east * east)
    return 2 * EARTH_KM * math.asin(math.sqrt(1.0 if half > 1.0 else half))
