"""Comparisons whose levels another tool works out."""

from collections.abc import Sequence

from cutline.spec.levels import Comparison, Level

MOST_LEVELS = 60


def compared_elsewhere(name: str, labels: Sequence[str]) -> Comparison:
    """A comparison known only by its levels' labels, from the strongest down.

    It reads a field that no record has, so that it can never be mistaken for one that scores.
    """
    tests = (Level(metric="exact", label=label) for label in labels[:-1])
    return Comparison(name=name, field=f"gamma_{name}", levels=(*tests, Level(label=labels[-1])))
