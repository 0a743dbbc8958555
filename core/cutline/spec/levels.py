"""Comparisons and their levels, as a spec states them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal, Self

import pydantic

from cutline.document import Document
from cutline.records.fields import Key

Probability = Annotated[float, pydantic.Field(gt=0, le=1)]


@dataclass(frozen=True)
class Metric:
    """A way to measure two values, and how its cut is read."""

    title: str
    relation: Literal["=", "≥", "≤", "<"]
    reads: Literal["text", "items", "words", "grams", "numerals", "number", "point"]


METRICS = {
    "exact": Metric("same", "=", "text"),
    "jaro": Metric("Jaro", "≥", "text"),
    "jaro_winkler": Metric("Jaro-Winkler", "≥", "text"),
    "start": Metric("shared start", "≥", "text"),
    "levenshtein": Metric("Levenshtein", "≤", "text"),
    "damerau": Metric("Damerau", "≤", "text"),
    "shared": Metric("items shared", "≥", "items"),
    "jaccard": Metric("Jaccard", "≥", "items"),
    "overlap": Metric("overlap", "≥", "items"),
    "words": Metric("word cosine", "≥", "words"),
    "grams": Metric("trigram cosine", "≥", "grams"),
    "numerals": Metric("conflicting numbers", "≤", "numerals"),
    "gap": Metric("gap", "≤", "number"),
    "rise": Metric("rise", "≤", "number"),
    "fall": Metric("fall", "≤", "number"),
    "relative_gap": Metric("relative gap", "<", "number"),
    "km": Metric("km apart", "≤", "point"),
}
"""`start` is the share of the shorter value that begins the other, so 1 for an initial or a value
cut short. Items are a list's entries or a text's words. A date's number is in days. `rise` and
`fall` are gaps in one direction, from the left record to the right.

`words` and `grams` are cosines between sets of tokens that are weighed by their rarity (TF-IDF).
`numerals` counts the numbers in a text that the other lacks, on the side that has fewer."""

TOKEN_READS = ("words", "grams", "numerals")
EDIT_METRICS = ("levenshtein", "damerau")
MAX_EDITS = 255
MOST_LEVELS = 60


@lru_cache(maxsize=1024)
def _key(field: str, steps: tuple[str, ...]) -> Key:
    return Key(field=field, steps=steps)


class Condition(Document):
    """One test of a pair, or all or any of several. With none of these it always holds.

    A test fails when either of its values is missing.
    """

    metric: str | None = None
    cut: float | None = None
    field: str | None = None
    """None means the comparison's own field."""
    other: str | None = None
    """The field read from the right record, when it is not `field`: for swapped columns."""
    steps: tuple[str, ...] = ()
    all: tuple["Condition", ...] = ()
    any: tuple["Condition", ...] = ()

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.metric) + bool(self.all) + bool(self.any) > 1:
            raise ValueError("give only one of metric, all and any")
        if [part for part in self.all or self.any if part.always]:
            raise ValueError("each part of all or any needs a test")
        if self.metric is not None and self.metric not in METRICS:
            raise ValueError(f"unknown metric {self.metric!r}; use one of {', '.join(METRICS)}")
        if (self.metric in (None, "exact")) != (self.cut is None):
            raise ValueError("every metric but exact needs a cut, and nothing else takes one")
        if self.metric in EDIT_METRICS and not 0 <= (self.cut or 0) <= MAX_EDITS:
            raise ValueError(f"an edit distance's cut must be from 0 to {MAX_EDITS}")
        return self

    @property
    def always(self) -> bool:
        return not (self.metric or self.all or self.any)

    def tests(self) -> Iterator["Condition"]:
        """The single tests within this condition."""
        if self.metric:
            yield self
        for part in self.all or self.any:
            yield from part.tests()

    def keys(self, default: str) -> tuple[Key, Key]:
        """What a single test reads from the left record and from the right."""
        field = self.field or default
        return _key(field, self.steps), _key(self.other or field, self.steps)

    def form(self, default: str, swapped: bool) -> Hashable:
        """What it tests, in any order of its parts, with the two records `swapped` or not."""
        if self.metric is None:
            parts = frozenset(part.form(default, swapped) for part in self.all or self.any)
            return bool(self.all), parts
        left, right = self.keys(default)
        directed = swapped and self.metric in ("rise", "fall")
        return self.metric, self.cut, directed, (right, left) if swapped else (left, right)

    def describe(self) -> str:
        if self.metric is None:
            parts = [part.describe() for part in self.all or self.any]
            return (" and " if self.all else " or ").join(parts) or "anything else"
        metric = METRICS[self.metric]
        test = metric.title
        if self.cut is not None:
            test += f" {metric.relation} {self.cut:g}"
        subject = " ↔ ".join(name for name in (self.field, self.other) if name)
        subject = " ".join(word for word in (subject, *self.steps) if word)
        return f"{subject}: {test}" if subject else test


class Level(Condition):
    """One degree of agreement. Giving m or u fixes it."""

    label: str | None = None
    m: Probability | None = None
    u: Probability | None = None
    match_share: float | None = pydantic.Field(default=None, gt=0, lt=1)
    """A guess at the share of this level's pairs that are matches. Estimation starts from it, and
    keeps to it where no other comparison can say better."""
    frequency_weight: float = pydantic.Field(default=1.0, ge=0, le=1)
    """How much of the comparison's frequency adjustment this level takes."""
    frequency_field: str | None = None
    """Adjust by this field's plain value frequencies, as Splink does, whatever the level tests."""
    frequency_u: Probability | None = None
    """With `frequency_field`: the u that a share is set against, if not the exact level's."""
    frequency_floor: float = pydantic.Field(default=0.0, ge=0, le=1)
    """No value counts as rarer than this share of the records."""

    @property
    def title(self) -> str:
        return self.label or self.describe()


class Comparison(Document):
    """Levels from the strongest down; the first that holds wins, and the last always holds.

    A pair's gamma counts up from 0 for the last level, and is -1 when a value is missing.
    """

    name: str
    field: str | None = None
    """None means the field called `name`."""
    levels: tuple[Level, ...] = pydantic.Field(min_length=1, max_length=MOST_LEVELS)
    frequency: Literal["none", "full", "sqrt"] = "none"
    personal: bool = False
    """True if it tells apart people who share an address, as a given name does."""
    needs: tuple[tuple[Key, ...], ...] = pydantic.Field(default=(), max_length=8)
    """The comparison is missing unless both records have every key of one of these groups.
    Empty means that any one of the fields that the levels test will do."""

    @pydantic.field_validator("levels")
    @classmethod
    def _end_with_else(cls, levels: tuple[Level, ...]) -> tuple[Level, ...]:
        if any(level.always for level in levels[:-1]):
            raise ValueError("only the last level may have no test")
        return levels if levels[-1].always else (*levels, Level())

    @property
    def subject(self) -> str:
        """The field that a test reads unless it names another."""
        return self.field or self.name

    @property
    def fields(self) -> tuple[str, ...]:
        """Every field that the levels test, in order of first use."""
        tests = (test for level in self.levels for test in level.tests())
        return tuple(dict.fromkeys(key.field for test in tests for key in test.keys(self.subject)))

    @property
    def is_symmetric(self) -> bool:
        """Whether it is sure to give a pair the same level whichever record is on the left."""
        return all(x.form(self.subject, True) == x.form(self.subject, False) for x in self.levels)

    def level(self, gamma: int) -> Level:
        return self.levels[len(self.levels) - 1 - gamma]
