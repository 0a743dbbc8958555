"""The records of an entity, or of two, boiled down to what tells them apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.review.differences import Marked, mark_words, words
from cutline.review.sheet import Line, Subject, values
from cutline.review.shown import Shown

_MOST_VALUES = 12
_FEW = 6
"""Among so few records, any difference may tell."""
_Counts = Counter[str]


@dataclass(frozen=True, eq=False)
class Variant:
    """Records of one group that say the same, but for blanks, case and punctuation."""

    group: int
    records: Ints
    cells: tuple[Marked | None, ...]
    """The words that most records lack are marked."""
    oddness: float


@dataclass(frozen=True)
class Variants:
    subjects: list[Subject]
    """Those in which a variant's records agree. The others vary too freely to part anything."""
    rows: list[Variant]
    """The oddest first."""
    lines: list[Line]
    """For every subject, each group's values. A word that no other group has is marked."""


def variants(
    shown: Shown, groups: Sequence[Ints], wanted: Sequence[Subject], *, apart: bool = False
) -> Variants:
    """With `apart`, each record is a variant by itself."""
    records = np.concatenate(groups)
    group_of = np.repeat(np.arange(len(groups)), list(map(len, groups))).tolist()
    columns = values(shown, records, wanted)
    lines = [_line(s, column, group_of) for s, column in zip(wanted, columns, strict=True)]
    telling = [place for place, line in enumerate(lines) if line.importance == 2]
    telling = telling or [place for place, column in enumerate(columns) if any(column)]
    columns = [columns[place] for place in telling]
    keys = [tuple(" ".join(words(c[row] or "")) for c in columns) for row in range(len(records))]
    shares = [_word_shares(column) for column in columns]
    rows = []
    for own in [[row] for row in range(len(keys))] if apart else _alike(keys, group_of):
        texts = [column[own[0]] for column in columns]
        cells = tuple(map(_cell, texts, shares))
        oddness = sum(map(_oddness, texts, shares))
        rows.append(Variant(group_of[own[0]], np.sort(records[own]), cells, oddness))
    rows.sort(key=lambda row: (-round(row.oddness, 9), row.records[0]))
    return Variants([wanted[place] for place in telling], rows, lines)


def _alike(keys: list[tuple[str, ...]], group_of: list[int]) -> list[list[int]]:
    """The rows of each variant, the fullest first. A row with blanks joins one that it fits."""
    found: list[list[int]] = []
    fitting: dict[tuple[int, tuple[str, ...]], list[int]] = {}
    patterns = {tuple(map(bool, key)) for key in keys}
    for row in sorted(range(len(keys)), key=lambda row: keys[row].count("")):
        key, group = keys[row], group_of[row]
        if (own := fitting.get((group, key))) is None:
            found.append(own := [])
            # The first value names the record, and one with no name is a variant by itself.
            for kept in (pattern for pattern in patterns if pattern[:1] == (any(key[:1]),)):
                less = tuple(value * keep for value, keep in zip(key, kept, strict=True))
                fitting.setdefault((group, less), own)
        own.append(row)
    return found


def _word_shares(column: list[str | None]) -> dict[str, float]:
    """For each word, the share of the values that hold it."""
    present = list(filter(None, column))
    counts = Counter(word for text in present for word in set(words(text)))
    return defaultdict(float, {word: count / len(present) for word, count in counts.items()})


def _cell(text: str | None, shares: dict[str, float]) -> Marked | None:
    return None if text is None else mark_words(text, lambda word: shares[word] <= 0.5)


def _oddness(text: str | None, shares: dict[str, float]) -> float:
    """How much rarer its words are than the commonest word."""
    own = [shares[word] for word in words(text or "")]
    return max(shares.values()) - sum(own) / len(own) if own else 0.0


def _line(subject: Subject, column: list[str | None], group_of: list[int]) -> Line:
    counts: list[_Counts] = [Counter() for _ in range(group_of[-1] + 1)]
    spellings: dict[str, str] = {}
    for text, group in zip(column, group_of, strict=True):
        if text:
            counts[group][spellings.setdefault(" ".join(words(text)), text)] += 1
    held = [{word for text in count for word in words(text)} for count in counts]
    cells = tuple(
        _tally(count, set().union(*held[:own], *held[own + 1 :]))
        for own, count in enumerate(counts)
    )
    filled = sum(map(subject.is_value, column))
    if len(column) <= _FEW:
        background = subject.is_trait and len(spellings) == 1
    else:
        background = subject.is_trait or subject.comparison is None or 2 * filled <= len(column)
    importance = 1 if background else 2
    return Line(subject.name, cells, importance=importance if filled else 0)


def _tally(counts: _Counts, elsewhere: set[str]) -> Marked | None:
    text, spans = "", list[tuple[int, int]]()
    for value, count in counts.most_common(_MOST_VALUES):
        text += "  ·  " if text else ""
        marked = mark_words(value, lambda word: bool(elsewhere) and word not in elsewhere)
        spans += [(start + len(text), end + len(text)) for start, end in marked.spans]
        text += marked.text + f"\u00a0×{count}" * (count > 1)
    if len(counts) > _MOST_VALUES:
        text += f"  ·  {len(counts) - _MOST_VALUES} more"
    return Marked(text, tuple(spans)) if text else None
