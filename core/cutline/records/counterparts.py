"""Which column of one file is which of another, judged by their headers and their values.

A column's values are the counts of their three-character pieces, and two columns are as alike as
the cosine of those counts. The less the headers agree, the more alike the values must be.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from math import hypot

import pyarrow as pa

from cutline.records import text
from cutline.records.dates import date_share
from cutline.records.meanings import known_terms, meaning
from cutline.records.numbers import MAJORITY

Columns = Mapping[str, pa.ChunkedArray]

_LIKELY, _ALIKE, _SAME = 0.3, 0.5, 0.8
_MARGIN = 0.15
"""By how much a plain counterpart beats every other."""
_VALUES, _CHARACTERS, _COLUMNS = 1_000, 20, 100
_OF_OTHERS = re.compile(
    r"(mother|father|parent|spouse|partner|guardian|kin|employer|work|doctor|gp|provider|school)s?"
    r"|previous|prev|former|old|death|\d+"
)


@dataclass(frozen=True, eq=False)
class _Column:
    header: str
    values: pa.ChunkedArray

    @cached_property
    def sample(self) -> pa.Array:
        return text.spread(self.values[:100_000], _VALUES)

    @cached_property
    def form(self) -> str:
        if not len(self.sample):
            return "empty"
        if date_share(self.sample, self.header) >= MAJORITY:
            return "date"
        return "number" if text.matches(self.sample, r"^[-+\d., ]+$").mean() >= MAJORITY else "text"

    @cached_property
    def pieces(self) -> Counter[str]:
        values = text.fold(self.sample).to_pylist()
        if self.form == "date":
            # Dates are spelt in many ways, but their years are always the longest number.
            numbers = (re.findall(r"\d+", value) for value in values)
            return Counter(f"year {max(found, key=len)[:3]}" for found in numbers if found)
        if self.form == "number":
            # Any two columns of numbers share their pieces, so only whole values tell.
            return Counter(values)
        framed = [f" {value[:_CHARACTERS]} " for value in values]
        return Counter(value[at : at + 3] for value in framed for at in range(len(value) - 2))


def match_columns(
    tables: Sequence[pa.Table], fixed: Sequence[Collection[str]], known: Sequence[str] = ()
) -> list[dict[str, str]]:
    """For each table, new names for the columns that plainly are another table's, or `known` ones.

    Columns in `fixed` keep their names. Of two names, a known one stays, and else the plainer.
    """
    names = [{name: name for name in table.column_names} for table in tables]
    for number, table in enumerate(tables):
        own = names[number]
        earlier = {
            new: tables[n][old] for n in reversed(range(number)) for old, new in names[n].items()
        }
        for name in (name for name in known if name not in own and name not in earlier):
            free = [old for old in own if own[old] not in (*known, *earlier, *fixed[number])]
            if len(same := [old for old in free if meaning(old) == meaning(name)]) == 1:
                own[same[0]] = name
        alone = {old: table[old] for old, new in own.items() if new == old and old not in earlier}
        others = {name: values for name, values in earlier.items() if name not in own.values()}
        alone = {name: values for name, values in alone.items() if name not in fixed[number]}
        others = {n: v for n, v in others.items() if not any(n in each for each in fixed[:number])}
        for ours, theirs in _counterparts(alone, others, plain=True).items():
            plainer = meaning(ours) <= meaning(theirs) and len(_words(ours)) < len(_words(theirs))
            if theirs not in known and (plainer or ours in known):
                for other in names[:number]:
                    other.update({old: ours for old, new in other.items() if new == theirs})
            elif ours not in known:
                own[ours] = theirs
    return [{old: new for old, new in own.items() if old != new} for own in names]


def suggest_counterparts(own: Columns, others: Columns) -> dict[str, str]:
    """For some of `own`, the most likely of `others`. Neither is used twice."""
    return _counterparts(own, others, plain=False)


def _counterparts(own: Columns, others: Columns, plain: bool) -> dict[str, str]:
    mine, theirs = (
        [_Column(*column) for column in islice(columns.items(), _COLUMNS)]
        for columns in (own, others)
    )
    scores = {(a.header, b.header): _score(a, b, plain) for a, b in product(mine, theirs)}
    scores = {pair: score for pair, score in scores.items() if score}
    chosen: dict[str, str] = {}
    for a, b in sorted(scores, key=scores.__getitem__, reverse=True):
        rivals = (score for (x, y), score in scores.items() if (x == a) != (y == b))
        clear = not plain or scores[a, b] >= max(rivals, default=0) + _MARGIN
        if clear and a not in chosen and b not in chosen.values():
            chosen[a] = b
    return chosen


def _score(a: _Column, b: _Column, plain: bool) -> float:
    """Zero for columns that cannot be counterparts."""
    ours, theirs = meaning(a.header), meaning(b.header)
    terms = known_terms(a.header), known_terms(b.header)
    apart = any(map(_OF_OTHERS.fullmatch, ours ^ theirs)) and all(terms)
    if "empty" in (a.form, b.form) or apart or (all(terms) and terms[0] != terms[1]):
        return 0.0
    shared = sum(a.pieces[piece] * b.pieces[piece] for piece in a.pieces.keys() & b.pieces.keys())
    alike = shared / (hypot(*a.pieces.values()) * hypot(*b.pieces.values())) if shared else 0.0
    if ours == theirs:
        # A known term may be written in two ways, as M and Male are.
        return 2 + alike if terms[0] or a.form == b.form else 0.0
    if ours < theirs or theirs < ours:
        return 1 + alike if alike >= (_ALIKE if plain else _LIKELY) else 0.0
    # Small numbers, short codes and dates look alike whatever they stand for.
    varied = min(len(a.pieces), len(b.pieces)) >= 30 and a.form == "text"
    long = a.form == "number" and text.matches(a.sample, r"\d{4}").mean() >= MAJORITY
    if plain:
        return alike if alike >= _SAME and (varied or (long and len(a.pieces) >= 200)) else 0.0
    return alike if alike >= _LIKELY and (a.form != "number" or long) else 0.0


def _words(header: str) -> list[str]:
    return re.findall(r"[^\W_]+", header)
