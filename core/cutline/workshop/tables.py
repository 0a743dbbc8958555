"""The workshop's results as tables, which the window and the command line both show."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from cutline.engine.model.model import LevelFit, Model
from cutline.records.records import Records
from cutline.runs.tables import pair_columns
from cutline.spec.levels import METRICS, Level
from cutline.workshop.changes import level_changes
from cutline.workshop.contrast import Contrast, overall_f1
from cutline.workshop.independence import Independence
from cutline.workshop.patterns import Patterns
from cutline.workshop.placing import PlacedLevels
from cutline.workshop.simplifying import LevelReport, Simplified


def table_of(names: Sequence[str], rows: Iterable[Sequence[object]]) -> pa.Table:
    columns = list(zip(*rows, strict=True)) or [() for _ in names]
    return pa.table([pa.array(column) for column in columns], names=list(names))


def weights_table(model: Model) -> pa.Table:
    """With look-alikes in the model, h is each level's probability among them."""
    table = table_of(
        ["Comparison", "Level", "m", "u", "Weight", "Matches", "Non-matches", "Origin"],
        (
            (
                each.name,
                full_title(x),
                f.m.value,
                f.u.value,
                f.weight,
                f.m.count,
                f.u.count,
                _origin(f),
            )
            for each in model.spec.comparisons
            if each.name in model.levels
            for x, f in zip(each.levels, model.levels[each.name][::-1], strict=True)
        ),
    )
    if model.lookalikes is None:
        return table
    shares = model.lookalikes.levels
    h = [
        share
        for each in model.spec.comparisons
        for share in shares.get(each.name, [None] * len(each.levels))[::-1]
    ]
    return table.add_column(4, "h", pa.array(h, pa.float64()))


def full_title(level: Level) -> str:
    """A level's name, with its test if the name does not give it."""
    named = level.label and not level.always
    return f"{level.label} ({level.describe()})" if named else level.title


def _origin(fit: LevelFit) -> str:
    if fit.m.origin == fit.u.origin:
        return fit.m.origin
    origins = {"m": fit.m.origin, "u": fit.u.origin}
    return ", ".join(
        f"{name} {origin}" for name, origin in origins.items() if origin != "estimated"
    )


def changes_table(before: Model, after: Model) -> pa.Table:
    def row(old: LevelFit | None, new: LevelFit | None) -> list[float | None]:
        m = [fit.m.value if fit else None for fit in (old, new)]
        return m + [fit.u.value if fit else None for fit in (old, new)]

    return table_of(
        ["Comparison", "Level", "Change", "Weight", "m before", "m", "u before", "u"],
        (
            (c.comparison, c.level, c.bits, c.after and c.after.weight, *row(c.before, c.after))
            for c in level_changes(before, after)
        ),
    )


def patterns_table(model: Model, patterns: Patterns) -> pa.Table:
    """Levels go by their titles, or by their gamma where the model has none for them."""
    titles = {c.name: [x.title for x in reversed(c.levels)] for c in model.spec.comparisons}
    levels = [
        pa.array(["–", *(titles.get(name) or map(str, range(gamma.max(initial=0) + 1)))]).take(
            gamma + 1
        )
        for name, gamma in patterns.gammas.items()
    ]
    names = ["Pairs", "Mean weight", *patterns.gammas]
    return pa.table([pa.array(patterns.pairs), pa.array(patterns.weight), *levels], names=names)


def placements_table(placed: PlacedLevels) -> pa.Table:
    def cuts(values: tuple[float, ...]) -> str:
        return ", ".join(f"{value:g}" for value in values)

    return table_of(
        ["Comparison", "Test", "Cuts now", "Proposed", "Bits gained", "Matches"],
        (
            (
                p.comparison,
                f"{METRICS[p.metric].title} {METRICS[p.metric].relation}",
                cuts(p.before),
                "the same" if p.after == p.before else cuts(p.after),
                None if p.after == p.before else p.gain,
                p.matches,
            )
            for p in placed.placements
        ),
    )


def merges_table(simplified: Simplified) -> pa.Table:
    def test(level: LevelReport) -> tuple[float | str | None, ...]:
        if (t := level.against_next) is None:
            return None, None, None, "never merges" if level.m is None else None
        return t.g2, t.p, t.gap, f"{t.verdict} (pooled)" if t.pooled else t.verdict

    names = [
        "Comparison",
        "Level",
        "Pairs",
        "m",
        "u",
        "Weight",
        "Stream",
        "G²",
        "p",
        "Gap",
        "Verdict",
    ]
    return table_of(
        names,
        (
            (x.comparison, x.level, x.pairs, x.m, x.u, x.weight, x.stream_weight, *test(x))
            for x in simplified.levels
        ),
    )


def couples_table(independence: Independence) -> pa.Table:
    return table_of(
        ["Comparisons", "Bits, matches", "Bits, non-matches", "Of entropy", "Finding"],
        (
            (
                f"{c.first} and {c.second}",
                c.matches.bits,
                c.non_matches.bits,
                max(c.matches.share, c.non_matches.share),
                c.finding,
            )
            for c in independence.couples
        ),
    )


def rates_table(found: Contrast) -> pa.Table:
    current, other = found.current, found.other
    rates = zip(current.rates().items(), other.rates().values(), strict=True)
    return table_of(
        ["Figure", "Current", "Other"],
        [
            ("Accepted pairs", f"{current.accepted:,}", f"{other.accepted:,}"),
            *((name, str(ours), str(theirs)) for (name, ours), theirs in rates),
            ("Overall F1", overall_f1(current).text(), overall_f1(other).text()),
        ],
    )


def moved_table(records: Records, found: Contrast) -> pa.Table:
    """The pairs that change side. A weight is empty where that model did not keep the pair."""
    return pa.concat_tables(
        pa.table(
            pair_columns(records, moved.left, moved.right)
            | {
                "change": pa.repeat(change, len(moved)),
                "weight_current": pa.array(moved.before, pa.float64(), from_pandas=True),
                "weight_other": pa.array(moved.after, pa.float64(), from_pandas=True),
            }
        )
        for change, moved in (("gained", found.gained), ("lost", found.lost))
    )
