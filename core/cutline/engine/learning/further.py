"""Further comparisons of the same fields, finer than a model could estimate without verdicts."""

from collections.abc import Iterator

import numpy as np

from cutline.engine.model.learned import Learned
from cutline.records.fields import Field, StandIns
from cutline.spec.levels import METRICS, Comparison, Level
from cutline.spec.spec import Spec

WHOLE = "whole record"
_TEXT = ("grams", "words", "overlap", "numerals")
_METRICS = {
    "name": ("grams",),
    "email": ("grams",),
    "list": ("words", "overlap"),
    "text": _TEXT,
    "firm": _TEXT,
    "address": _TEXT,
    "prose": ("words", "numerals"),
}
_FINE = tuple(np.arange(19, 1, -1) / 20)
_CUTS = {"grams": _FINE, "words": _FINE, "overlap": (1.0, 0.8, 0.6, 0.4), "numerals": (0.0, 1.0)}


def further_comparisons(spec: Spec) -> Learned:
    """A model that has learned nothing yet, but has every comparison that it may need."""
    fields = [spec.field(name) for name in dict.fromkeys(c.subject for c in spec.comparisons)]
    tested = {name for comparison in spec.comparisons for name in comparison.fields}
    worded = [
        field
        for field in fields
        if field.name in tested and field.kind in _METRICS and field.part not in ("suffix", "sex")
    ]
    found = [each for f in worded for each in _comparisons(f.name, _METRICS[f.kind])]
    columns = tuple(sorted({column for field in worded for column in field.all_inputs}))
    whole = []
    if len(columns) > 1 and WHOLE not in tested:
        # It finds words that stand in another column, such as a model number in a description.
        stock = next((StandIns(names=f.stand_ins.names) for f in fields if f.stand_ins), None)
        whole = [Field(name=WHOLE, kind="prose", columns=columns, stand_ins=stock)]
        found += _comparisons(WHOLE, ("grams", "words"))
    taken = {comparison.name for comparison in spec.comparisons}
    return Learned(fields=tuple(whole), comparisons=tuple(c for c in found if c.name not in taken))


def _comparisons(field: str, metrics: tuple[str, ...]) -> Iterator[Comparison]:
    for metric in metrics:
        levels = tuple(Level(metric=metric, cut=cut) for cut in _CUTS[metric])
        yield Comparison(name=f"{field}: {METRICS[metric].title}", field=field, levels=levels)
