"""Columns of several words: whether they hold firms, addresses or other text, and their levels."""

from statistics import fmean

import pyarrow as pa

from cutline.records.addresses import STREET_TYPES
from cutline.records.clean import clean
from cutline.records.fields import Field, Kind
from cutline.records.firms import LEGAL_FORMS
from cutline.records.meanings import hints_at, known_terms
from cutline.spec.kinds import ColumnSample
from cutline.spec.levels import Condition, Level

PROSE = 120
"""Text that is longer than this on average is compared by its words, not their spelling."""
NUMBERED = 0.1
"""The numbers in a text are compared where this share of the values has one."""
CONFLICT = 0.2
"""What a conflict between its numbers takes from a text's cosine."""

_STREET = rf"(?s)(?=.*\d)(.*\W)?({'|'.join(STREET_TYPES)})\b.*"
_DIGIT = r"(?s)\D*\d.*"

_SHARES = {0.9: 0.95, 0.8: 0.9, 0.7: 0.8, 0.6: 0.7, 0.5: 0.5, 0.4: 0.35, 0.3: 0.15, 0.2: 0.03}
"""For each cut of a cosine, the first guess at the share of its pairs that are matches."""
_NO_CONFLICT = Condition(metric="numerals", cut=0)


def text_kind(sample: ColumnSample, kind: Kind) -> Kind:
    """The kind of a column that is otherwise taken for `kind`."""
    if kind in ("code", "name") and sample.share(r"(?s).*\w\w\*+\w\w+\*+\w\w.*") >= 0.1:
        return "text"  # Items with stars between them.
    if kind not in ("name", "text", "list"):
        return kind
    # A title or a paragraph may have a semicolon or a bar, but a list's items are short.
    wordy = sample.share(r"(?s)(?!\[).*?\w( [^\s;,|]+){4}.*") > 0.4 if kind == "list" else True
    if not wordy:
        return kind
    if is_prose(sample):
        return "prose"
    header = sample.name
    if sample.share(_STREET) >= 0.5 or (hints_at(header, "address") and sample.share(_DIGIT) > 0.3):
        return "address"
    names = clean(pa.array(sample.values), Field(name=header, kind="firm")).text.drop_null()
    endings = [words[-1] for value in names.to_pylist() if len(words := value.split()) > 1]
    formed = sum(ending in LEGAL_FORMS for ending in endings) / len(sample.values)
    named = hints_at(header, "firm") and known_terms(header) <= {"firm", "name"}
    return "firm" if formed >= 0.1 or named else "text" if kind == "list" else kind


def is_prose(sample: ColumnSample) -> bool:
    return fmean(map(len, sample.values)) > PROSE


def is_description(sample: ColumnSample) -> bool:
    """Whether the values are too long, or have too many numbers, to be anybody's name."""
    return sample.share(r"(?s)(\S+\s+){6}.*|\D*\d.*") > 0.4


def text_levels(kind: Kind, sample: ColumnSample | None = None) -> tuple[Level, ...]:
    """The levels below exact agreement."""
    if kind == "prose":
        cuts = (0.8, 0.6, 0.4, 0.3, 0.2)
        return tuple(_level(_cosine(c, "words"), f"words {c:.0%} alike", _SHARES[c]) for c in cuts)
    if kind == "address":
        return (*_same_premises(), *same_street())
    bare = ("no_legal_form",) if kind == "firm" else ()
    numbered = sample is not None and sample.share(_DIGIT) >= NUMBERED
    same = Condition(metric="exact", steps=bare)
    levels = [_level(same, "same but for legal form", _SHARES[0.9])] if bare else []
    for cut, share in _SHARES.items():
        test, label = _cosine(cut, steps=bare), f"spelling {cut:.0%} alike"
        if numbered:
            test, despite = Condition(all=(test, _NO_CONFLICT)), round(cut + CONFLICT, 2)
            if despite < 1:
                test = Condition(any=(test, _cosine(despite, steps=bare)))
            label += f", or {despite:.0%} with other numbers" if despite < 1 else ", numbers agree"
        levels.append(_level(test, label, share))
    return tuple(levels)


def _same_premises() -> list[Level]:
    return [
        _level(
            Condition(all=(_cosine(cut), _NO_CONFLICT)),
            f"spelling {cut:.0%} alike, numbers agree",
            _SHARES[cut],
        )
        for cut in (0.8, 0.6, 0.4)
    ]


def same_street() -> list[Level]:
    shares = {0.5: 0.01, 0.25: 0.001}
    return [_level(_cosine(c), f"spelling {c:.0%} alike", share) for c, share in shares.items()]


def _cosine(cut: float, metric: str = "grams", steps: tuple[str, ...] = ()) -> Condition:
    return Condition(metric=metric, cut=cut, steps=steps)


def _level(test: Condition, label: str, share: float) -> Level:
    """With no frequency adjustment, which would take a large entity for a common value."""
    return Level(**vars(test), label=label, match_share=share, frequency_weight=0)
