"""The tables in which a probe finds the strongest level that a pair could reach.

Two values share at most c symbols: their common bits, and the fewer of those with no bit. Edit
distance is at least max(|a|, |b|) − c, Jaro at most (c/|a| + c/|b| + 1)/3, and set scores follow
from c. So the strongest level that a pair could reach is a look-up by (|a|, |b|, c).

A cosine has no cheap bound that is worth having. With one record's tokens marked it costs a
look-up for each token of the other, so it is measured, and rounded up to a hundredth.
"""

import numpy as np

from cutline.arrays import Ints
from cutline.engine.compare import metrics
from cutline.engine.compare.lexicon import initial_of, length_of
from cutline.engine.compare.metrics import passes, set_score
from cutline.jit import bit_count, helper, kernel

_LONG = 64
"""Values this long or longer are not bounded."""
EQUAL = 1
"""No two values have the look-up's second place, one symbol shared with none, so equals take it."""
HUNDREDTHS = 100


def look_up(tests: list[tuple[int, int, float]], longest: int) -> tuple[int, Ints]:
    """The kind of probe and its table, for each gamma, metric and cut on two operands."""
    if (kind := tests[0][1]) >= metrics.WORDS:
        table = np.zeros(HUNDREDTHS + 1, np.int8)
        for gamma, _, cut in tests:
            table[0 if kind == metrics.NUMERALS else max(int(cut * HUNDREDTHS), 0) :] = gamma
        return kind, table
    fuzzy = [test for test in tests if test[1] != metrics.EXACT]
    side = min(max(longest, 1), _LONG) + 1 if fuzzy else 0
    table = np.zeros((side, 2, side, side), np.int8)
    for gamma, metric, cut in fuzzy:
        _mark_reachable(table, gamma, metric, float(cut))
    table[:, :1, :1, EQUAL : EQUAL + 1] = tests[-1][0]
    return metrics.JARO if fuzzy else metrics.EXACT, table


@kernel
def _mark_reachable(table: Ints, gamma: int, metric: int, cut: float) -> None:
    """Set `table[|a|, same initial, |b|, c]` to `gamma` where the test could pass."""
    for la in range(len(table)):
        for initial in range(2):
            for lb in range(len(table)):
                for common in range(min(la, lb) + 1):
                    if metric >= metrics.SHARED:
                        best = set_score(metric, common, la, lb)
                    elif metric >= metrics.LEVENSHTEIN:
                        best = max(la, lb) - common
                    elif metric == metrics.START:
                        best = initial * common / max(min(la, lb), 1)
                    else:
                        best = (common / la + common / lb + 1) / 3 + 1e-9 if common else 0.0
                        if metric == metrics.JARO_WINKLER and initial and best > 0.7:
                            best += 0.1 * min(common, 4) * (1 - best)
                    if max(la, lb) == _LONG or passes(metric, best, cut):
                        table[la, initial, lb, common] = gamma


@helper
def shape_of(signature: int, place: int) -> int:
    length = min(length_of(place), _LONG)
    return initial_of(place) << 16 | (length - bit_count(signature)) << 8 | length
