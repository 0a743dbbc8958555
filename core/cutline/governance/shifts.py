"""Measuring how a run's data has moved from a trusted run's, under the same model."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.governance.divergence import (
    Gap,
    Observations,
    category_count,
    category_gap,
    coarsen,
    jensen_shannon,
    u_gap,
)
from cutline.governance.extract_sample import ExtractSample
from cutline.governance.measures import Shift
from cutline.governance.policy import Measure
from cutline.progress import Progress
from cutline.records.fields import Key
from cutline.runs.run import Run
from cutline.threads import in_order

MOST_PAIRS = 200_000


def measure_shifts(trusted: Run, run: Run, progress: Progress) -> tuple[Shift, ...]:
    """Missingness, value frequencies and u for each field, then the weights."""
    spec = run.model.spec
    columns = set(trusted.records.columns) & set(run.records.columns)
    # Imported weights name no fields, so every column that came with them is watched.
    names = spec.compared_fields or [name for name in run.records.columns if name in columns]
    names = [name for name in names if set(spec.field(name).needed) <= columns]
    progress("Checking for drift", 0)
    old, new = in_order(ExtractSample.of, (trusted, run))
    shifts: list[Shift] = []
    for done, found in enumerate(in_order(lambda name: list(_field_shifts(name, old, new)), names)):
        progress("Checking for drift", (done + 1) / (len(names) + 1))
        shifts += found
    return (
        *_size_shifts(trusted, run),
        *shifts,
        *_weight_shifts(old, new),
        *_reweighing(trusted, run),
    )


def _size_shifts(old: Run, new: Run) -> Iterator[Shift]:
    """A cut-off file looks like a fair sample to every other measure. Growth is no drift."""
    became = new.map_from(old.scored.records).sources
    for source, place in zip(old.records.sources, became, strict=True):
        size = new.records.sources[place].size if place >= 0 else 0
        if size < source.size:
            bits = float(np.log2(source.size / max(size, 0.5)))
            detail = f"{source.size:,} → {size:,} records"
            yield Shift(field=source.name, measure="size", bits=bits, noise=0, detail=detail)


def _field_shifts(name: str, old: ExtractSample, new: ExtractSample) -> Iterator[Shift]:
    first, second, lengths = _shared_codes(name, old, new)
    for source, old_rows, new_rows in _sources(old, new):
        label = f"{name} in {source}" if source else name
        before = Observations(first.units[old_rows], first.categories[old_rows])
        after = Observations(second.units[new_rows], second.categories[new_rows])
        gaps = [Observations(s.units, (s.categories < 0).astype(np.int8)) for s in (before, after)]
        detail = " → ".join(f"{s.categories.mean():.1%}" for s in gaps if len(s.units))
        yield _shift(label, "missing", category_gap(*gaps), detail)
        present = [_present(before), _present(after)]
        sized = (Observations(s.units, lengths[s.categories]) for s in present)
        yield max(
            _shift(label, "values", _value_gap(*present)),
            _shift(label, "values", _value_gap(*sized), "in their lengths"),
            key=lambda shift: shift.excess,
        )
    yield _shift(name, "u", u_gap(_present(first), _present(second), (old.share, new.share)))


def _shared_codes(
    name: str, old: ExtractSample, new: ExtractSample
) -> tuple[Observations, Observations, Ints]:
    """Each chosen record's value as its rank in both extracts, or −1; and each rank's length."""
    columns = [extract.values.column(Key(field=name)) for extract in (old, new)]
    texts = pa.concat_arrays([column.text.cast(pa.large_string()) for column in columns])
    ranks = np.asarray(pc.rank(texts, tiebreaker="dense")).astype(np.int64) - 1
    first, second = (
        np.append(part, -1)[column.codes]
        for part, column in zip(np.split(ranks, [len(columns[0].text)]), columns, strict=True)
    )
    lengths = np.zeros(len(ranks), np.int64)
    lengths[ranks] = pc.utf8_length(texts)
    return (
        Observations(old.units, first),
        Observations(new.units, second),
        lengths,
    )


def _sources(old: ExtractSample, new: ExtractSample) -> list[tuple[str, slice, slice]]:
    """Like against like, so that a change in a small file is not lost in a large one."""
    before, after = old.run.records.sources, new.run.records.sources
    if len(after) == 1 or len(before) != len(after):
        return [("", slice(None), slice(None))]
    became = new.run.map_from(old.run.scored.records).sources
    return [
        (source.name, old.rows(became.index(place)), new.rows(place))
        for place, source in enumerate(after)
    ]


def _present(sample: Observations) -> Observations:
    there = sample.categories >= 0
    return Observations(sample.units[there], sample.categories[there])


def _value_gap(old: Observations, new: Observations) -> Gap:
    if not (len(old.units) and len(new.units)):
        return Gap(0.0, 0.0)
    held = [np.asarray(pc.unique(s.units << 32 | s.categories)) for s in (old, new)]
    counts = np.bincount(np.concatenate(held) & 0xFFFFFFFF)
    coarse = coarsen(counts, category_count(old.units, new.units))
    return category_gap(*(Observations(s.units, coarse[s.categories]) for s in (old, new)))


def _weight_shifts(old: ExtractSample, new: ExtractSample) -> Iterator[Shift]:
    """Only likely matches count: chance pairs multiply with the square of a file's size."""
    growth = len(new.run.records) / len(old.run.records)
    cut = new.run.model.even_odds + abs(np.log2(growth))
    plain = old.weights(), new.weights()
    likely = [np.flatnonzero(weights >= cut) for weights in plain]

    rng = np.random.default_rng(0)
    own = [rows[r.pairs.left[rows] >= 0] for r, rows in zip((old, new), likely, strict=True)]
    some = [rng.choice(rows, min(len(rows), MOST_PAIRS), replace=False) for rows in own]
    units = [r.units[r.pairs.left[rows]] for r, rows in zip((old, new), some, strict=True)]
    weights = [each[rows] for each, rows in zip(plain, some, strict=True)]
    if all(len(rows) for rows in some):
        shares = np.linspace(0, 1, min(category_count(*units), 10) * 2 + 1)[1:-1]
        edges = np.quantile(np.concatenate(weights), shares)
        samples = (
            Observations(u, np.searchsorted(edges, w)) for u, w in zip(units, weights, strict=True)
        )
        detail = "median " + " → ".join(f"{np.median(w):.1f}" for w in weights) + " bits"
        yield _shift("likely matches", "weights", category_gap(*samples), detail)

    linked = [r.touched(rows) for r, rows in zip((old, new), likely, strict=True)]
    gap = category_gap(
        *(
            Observations(r.units, has.astype(np.int8))
            for r, has in zip((old, new), linked, strict=True)
        )
    )
    before, after = (float(has.mean()) for has in linked)
    # Drawing twice as many records from one population finds up to twice as many partners each.
    by_size = sorted((before, after, before * growth))[1]
    allowed = float(
        jensen_shannon(np.array([before, 1 - before]), np.array([by_size, 1 - by_size]))
    )
    # The divergence's square root is a distance, so that is where the two allowances add.
    noise = (gap.noise**0.5 + allowed**0.5) ** 2
    yield _shift("linked records", "weights", Gap(gap.bits, noise), f"{before:.1%} → {after:.1%}")


def _reweighing(old: Run, new: Run) -> Iterator[Shift]:
    """A model that was changed elsewhere shows in the weights of pairs whose records were not."""
    if not (new.scored.imported and set(old.records.columns) & set(new.records.columns)):
        return
    some = old.pairs.take(slice(None, None, len(old.pairs) // 2000 + 1))
    records = new.map_from(old.scored.records)
    tried = len(some)
    some = some.take(np.flatnonzero(records.unchanged(some.left) & records.unchanged(some.right)))
    rows = new.rows_of(records.forward[some.left], records.forward[some.right])
    # Where most records have changed, the rest may be alike by chance.
    if (kept := rows >= 0).sum() > tried / 2:
        moved = np.abs(new.pairs.weight[rows[kept]] - some.weight[kept]).mean()
        # A rare value weighs a bit more for each doubling of the file, and a match shares a few.
        by_size = 2 * abs(np.log2(new.scored.size / old.scored.size))
        detail = "on average, for pairs whose records have not changed"
        yield _shift("imported weights", "u", Gap(float(moved), float(by_size)), detail)


def _shift(field: str, measure: Measure, gap: Gap, detail: str = "") -> Shift:
    bits, noise = round(gap.bits, 6), round(gap.noise, 6)
    return Shift(field=field, measure=measure, bits=bits, noise=noise, detail=detail)
