"""Ladders: runs of adjacent levels that differ only in their cut, and the cuts worth trying."""

from dataclasses import dataclass
from itertools import groupby
from math import floor, log10

from cutline.records.fields import Field
from cutline.spec.edits import revise, unfixed
from cutline.spec.implication import implies
from cutline.spec.levels import EDIT_METRICS, MAX_EDITS, METRICS, MOST_LEVELS, Comparison, Level

_SIMILAR = [n / 100 for n in range(70, 100, 2)] + [0.91, 0.93, 0.95, 0.97]
_SHARES = [n / 20 for n in range(2, 21)]
_GRIDS: dict[str, list[float]] = {
    "jaro": _SIMILAR,
    "jaro_winkler": _SIMILAR,
    "start": [0.5, 0.6, 0.7, 0.8, 0.9, 1],
    "shared": [1, 2, 3, 4, 5, 6],
    "jaccard": _SHARES,
    "overlap": _SHARES,
    "words": _SHARES,
    "grams": _SHARES,
    "numerals": [0, 1, 2, 3],
    "relative_gap": [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5],
}
_DAYS: list[float] = [1, 2, 3, 4, 5, 7, 10, 14, 21, 31, 62, 92, 183, 366, 731, 1096, 1827, 3653]


@dataclass(frozen=True)
class Ladder:
    """The levels of `comparison` from `start` up to `stop`."""

    comparison: Comparison
    start: int
    stop: int

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.comparison.levels[self.start : self.stop]

    @property
    def earlier(self) -> tuple[Level, ...]:
        return self.comparison.levels[: self.start]

    @property
    def later(self) -> tuple[Level, ...]:
        return self.comparison.levels[self.stop :]

    @property
    def metric(self) -> str:
        return self.levels[0].metric or ""

    @property
    def field(self) -> str:
        return self.levels[0].field or self.comparison.subject

    @property
    def cuts(self) -> tuple[float, ...]:
        return tuple(level.cut or 0.0 for level in self.levels)

    def at(self, cut: float) -> Level:
        return revise(self.levels[0], cut=cut, label=None, m=None, u=None)

    def grid(self, field: Field, count: int = 1) -> tuple[float, ...]:
        """Round cuts and the present ones, the strictest first. None hides another level."""
        subject = self.comparison.subject
        usual = _GRIDS.get(self.metric) or (_DAYS if field.kind == "date" else _around(self.cuts))
        if self.metric in EDIT_METRICS:
            # Each further edit makes the self-join several times dearer, so look one step ahead.
            usual = list(range(1, int(min(max(*self.cuts, count) + 1, MAX_EDITS)) + 1))
        free = [
            cut
            for cut in usual
            if not any(implies(self.at(cut), level, subject) for level in self.earlier)
            and not any(implies(level, self.at(cut), subject) for level in self.later)
        ]
        cuts = {*free[: MOST_LEVELS - len(self.comparison.levels)], *self.cuts}
        return tuple(sorted(map(float, cuts), reverse=METRICS[self.metric].relation == "≥"))

    def with_cuts(self, cuts: tuple[float, ...]) -> Comparison:
        """The levels below take different pairs now, so their m and u are no longer fixed."""
        levels = (*self.earlier, *map(self.at, cuts), *unfixed(self.later))
        return revise(self.comparison, levels=levels)


def find_ladders(comparison: Comparison) -> list[Ladder]:
    def kind(position: int) -> object:
        level = comparison.levels[position]
        return None if level.cut is None else (level.metric, level.keys(comparison.subject))

    runs = ((key, list(run)) for key, run in groupby(range(len(comparison.levels)), kind))
    return [Ladder(comparison, run[0], run[-1] + 1) for key, run in runs if key is not None]


def _around(cuts: tuple[float, ...]) -> list[float]:
    """1, 2, 5 times the powers of ten, from a tenth of the least cut to ten times the most."""
    powers = [floor(log10(cut)) for cut in cuts if cut > 0] or [0]
    span = range(min(powers) - 1, max(powers) + 2)
    return [float(f"{step}e{power}") for power in span for step in (1, 2, 5)]
