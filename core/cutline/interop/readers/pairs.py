"""A table of pairs that were scored or compared elsewhere, read and checked as a whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cutline.arrays import Ints
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs, pair_keys
from cutline.errors import InputError, Setting
from cutline.interop.readers.cells import answers_in
from cutline.interop.readers.columns import PairColumns, Scale
from cutline.interop.readers.locating import SIDES, Located, locate, source_names_in
from cutline.interop.readers.preview import preview
from cutline.interop.readers.references import RecordReferences, read_sides, rebuild
from cutline.interop.readers.repeats import without_repeats
from cutline.interop.readers.weighing import (
    Weighed,
    weigh_as_found,
    weigh_by_model,
    weigh_by_spec,
    with_levels_compared,
)
from cutline.interop.splink.settings import SplinkSettings
from cutline.progress import Progress, silent
from cutline.quality.truth import PairTruth
from cutline.records.headers import counted, find_column
from cutline.records.read import (
    Input,
    Loaded,
    Sources,
    load_records,
    place_of,
    read_table,
    source_names,
)
from cutline.records.reading import DEFAULTS, Reading, ReadOptions
from cutline.records.records import Records
from cutline.runs.as_splink import with_dates
from cutline.runs.run import Run
from cutline.spec.spec import Spec


@dataclass(frozen=True)
class PairFiles:
    """The file of pairs, and whatever else the user has that goes with it."""

    path: Input
    records: Sources = ()
    id_column: str | None = None
    """The id column of the records."""
    spec: Path | str | None = None
    splink_model: Path | str | None = None
    scale: Scale | None = None
    """None goes by the name of the score's column."""
    two_sources: bool = False
    """The left and right ids are from two files, though no column says so."""
    columns: PairColumns | None = None
    """None goes by the names of the columns."""
    options: ReadOptions = DEFAULTS


@dataclass(frozen=True, eq=False)
class ImportedPairs:
    """All that makes a run, and a sentence for each thing that was assumed or left out."""

    records: Records
    model: Model
    pairs: Pairs
    method: str
    truth: PairTruth | None
    notes: tuple[str, ...]


def read_pairs(
    files: PairFiles, current: Run | None = None, progress: Progress = silent
) -> ImportedPairs:
    """The records of a project's `current` run serve if the pairs come with none of their own."""
    if files.spec and files.splink_model:
        raise InputError("Give a spec or a Splink model, not both.")
    settings = SplinkSettings.read(Path(files.splink_model)) if files.splink_model else None
    progress("Reading the pairs", 0.0)
    reading = read_table(files.path, files.options, keep_numbers=True)
    if not len(reading.table):
        raise InputError(f"{reading.name} has a header but no pairs. Choose another file.")
    columns = files.columns or PairColumns.guess(
        reading.table.column_names,
        settings.unique_id_column_name if settings else files.id_column,
        settings.source_dataset_column_name if settings else None,
    )
    columns = replace(columns, scale=files.scale or columns.scale)
    progress("Finding the records", 0.4)
    sides = read_sides(reading, columns)
    located = _records(files, reading, columns, sides, current.records if current else None)
    records, (left, right) = located.records, located.numbers
    progress("Reading the weights", 0.7)
    weighed = _weigh(files, reading, columns, settings)
    model = weighed.model.model_copy(update={"spec": with_dates(weighed.model.spec, records)})
    weighed = replace(weighed, model=model)
    if weighed.model.levels and not weighed.gammas:
        weighed = with_levels_compared(weighed, records, left, right)
    answers = answers_in(reading, columns.truth) if columns.truth else np.full(len(left), -1)
    progress("Checking the pairs", 0.9)
    pairs = Pairs(np.minimum(left, right), np.maximum(left, right), weighed.weight, weighed.gammas)
    rows, skipped = _usable(reading, pairs, answers)
    pairs, answers = pairs.take(rows), answers[rows]
    known = answers >= 0
    truth = PairTruth(pairs.left[known], pairs.right[known], answers[known] == 1)
    return ImportedPairs(
        records,
        _for_sources(weighed.model, records, pairs),
        pairs,
        f"{weighed.method}; pairs from {reading.name}",
        truth if len(truth) else None,
        (*reading.notes, *located.notes, *weighed.notes, *skipped),
    )


def _weigh(
    files: PairFiles, reading: Reading, columns: PairColumns, settings: SplinkSettings | None
) -> Weighed:
    decimal = files.options.decimal
    if settings is not None:
        from cutline.interop.splink.model import model_of_predictions

        model, notes = model_of_predictions(settings)
        prefix = settings.comparison_vector_value_column_prefix
        weighed = weigh_by_model(reading, columns, model, prefix, decimal)
        return replace(weighed, notes=(*notes, *weighed.notes))
    if files.spec is not None:
        return weigh_by_spec(reading, columns, Spec.read(Path(files.spec)), decimal)
    return weigh_as_found(reading, columns, decimal)


def _records(
    files: PairFiles,
    reading: Reading,
    columns: PairColumns,
    sides: list[RecordReferences],
    earlier: Records | None,
) -> Located:
    fields = columns.fields(reading.table.column_names)
    if given := _listed(files.records):
        several = columns.source_l is not None and len(source_names_in(sides)) > 1
        source_column = (
            columns.source_l.rpartition("_")[0] if columns.source_l and several else None
        )
        loaded = _load(given, files, sides[0].column, fields, source_column)
        located = locate(reading, sides, loaded.records)
        located.require()
        return replace(located, notes=(*loaded.notes, *located.notes))
    if earlier is not None and not fields and not files.two_sources:
        located = locate(reading, sides, earlier, rename=False)
        if located.complete:
            return replace(located, notes=("Used the project's records.", *located.notes))
    notes = [
        "Only records that are in a pair are known. Give the records to have them all"
        + ("." if fields else ", and to see their fields in review.")
    ]
    if sides[0].sources is None and files.two_sources:
        sides = [side.within(name) for side, name in zip(sides, SIDES, strict=True)]
    elif sides[0].sources is None:
        # Keeping the project's name for its source lets decisions carry over.
        alone = earlier is not None and len(earlier.sources) == 1
        name = earlier.sources[0].name if earlier and alone else _stem(files.path)
        sides = [side.within(name) for side in sides]
        notes.append("Took all ids to be from one file. If they are from two, say so.")
    records, numbers = rebuild(reading, sides, fields)
    if columns.source_l is None and (same := np.equal(*numbers)).any():
        raise InputError(
            f"Row {reading.row(int(same.argmax()))} of {reading.name} has the same id on both "
            "sides. If the ids are from two files, say so or give the files. "
            "Otherwise remove the row.",
            Setting("two_sources"),
            Setting("records", "FILE"),
        )
    return Located(reading, sides, records, numbers, tuple(notes))


def _stem(table: Input) -> str:
    return source_names([place])[0] if (place := place_of(table)) else "records"


def _listed(records: Sources) -> Sequence[Input] | Mapping[str, Input]:
    if isinstance(records, str) or not isinstance(records, Sequence | Mapping):
        return [records]
    return records


def _load(
    given: Sequence[Input] | Mapping[str, Input],
    files: PairFiles,
    left_id: str,
    fields: list[str],
    source_column: str | None,
) -> Loaded:
    """Of the reading options, only the encoding and those that name a source are for records."""
    tables = list(given.values() if isinstance(given, Mapping) else given)
    paths = list(filter(None, map(place_of, tables)))
    names = given if isinstance(given, Mapping) else source_names(paths)
    sources = tuple(f"{name}:" for name in names)
    mapping = {old: new for old, new in files.options.mapping.items() if old.startswith(sources)}
    own = {name: o for name, o in files.options.by_source.items() if f"{name}:" in sources}
    options = ReadOptions(encoding=files.options.encoding, mapping=mapping, by_source=own)
    id_column, stem = files.id_column, left_id.rpartition("_")[0]
    if id_column is None and stem:
        # Pairs with `person_l` are about records with `person`.
        id_column = find_column(preview(tables[0], options).table.column_names, stem)
    loaded = load_records(given, id_column, options, fields, source_column=source_column)
    if id_column is None and loaded.records.id_column is None:
        # Row numbers that start from 0 in the other tool would point at the wrong records.
        raise InputError(
            f"No column of {_stem(tables[0])} looks like an id. Name the one that the pairs "
            "use, or an empty name if they use row numbers counted from 1.",
            Setting("id_column", "COLUMN"),
        )
    return loaded


def _usable(reading: Reading, pairs: Pairs, answers: Ints) -> tuple[Ints | slice, list[str]]:
    """The rows that are neither a record with itself nor a repeat, and notes on the others."""
    distinct = pairs.left != pairs.right
    keep = without_repeats(
        reading,
        pair_keys(pairs.left, pairs.right),
        distinct,
        (pairs.weight, answers, *pairs.gammas.values()),
        "one pair different values",
    )
    if not keep.any():
        raise InputError(f"Every row of {reading.name} pairs a record with itself. Check its ids.")
    notes = [
        f"Skipped {counted(int(rows.sum()), 'row')} {what}, "
        f"first at row {reading.row(int(rows.argmax()))}."
        for rows, what in (
            (~distinct, "pairing a record with itself"),
            (distinct & ~keep, "repeating an earlier pair"),
        )
        if rows.any()
    ]
    return np.flatnonzero(keep) if notes else slice(None), notes


def _for_sources(model: Model, records: Records, pairs: Pairs) -> Model:
    """The model, told whether pairs inside one of several sources are part of the job."""
    if len(records.sources) == 1 or model.spec.within_sources:
        return model
    within = bool((records.source_of(pairs.left) == records.source_of(pairs.right)).any())
    return model.model_copy(
        update={"spec": model.spec.model_copy(update={"within_sources": within})}
    )
