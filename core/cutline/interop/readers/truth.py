"""Known answers from a file: `source, id, entity`, or pairs with `is_match`."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError, Setting
from cutline.interop.readers.cells import answers_in, is_blank, tidied
from cutline.interop.readers.columns import SOURCE_COLUMNS, PairColumns, first_column
from cutline.interop.readers.locating import locate
from cutline.interop.readers.references import RecordReferences, read_sides
from cutline.interop.readers.repeats import without_repeats
from cutline.quality.truth import EntityTruth, PairTruth, Truth
from cutline.records import text
from cutline.records.columns import intern
from cutline.records.headers import counted, listed
from cutline.records.placeholders import find_placeholders
from cutline.records.read import Input, read_table
from cutline.records.reading import DEFAULTS, Reading, ReadOptions
from cutline.records.records import Records

_ENTITIES = ("entity", "entity_id", "cluster", "cluster_id")
_NO_CLUSTER = 5
"""A label for no cluster is this many times as common as any other."""


@dataclass(frozen=True)
class ImportedTruth:
    truth: Truth
    notes: tuple[str, ...]


def read_truth(path: Input, records: Records, options: ReadOptions = DEFAULTS) -> ImportedTruth:
    return truth_in(read_table(path, options), records)


def truth_in(reading: Reading, records: Records) -> ImportedTruth:
    if not len(reading.table):
        raise InputError(f"{reading.name} has a header but no rows. Choose another file.")
    names = reading.table.column_names
    columns = PairColumns.guess(names, records.id_column)
    entity = first_column(names, _ENTITIES)
    id_column = first_column(names, ("id", records.id_column or "id", "unique_id"))
    if entity and id_column:
        imported = _entities(reading, records, id_column, entity)
    elif columns.truth:
        imported = _labels(reading, records, columns, columns.truth)
    elif columns.id_l and not columns.others(names) and not columns.score:
        imported = _matches(reading, records, columns)
    else:
        raise InputError(
            f"{reading.name} needs the columns “id” and “entity”, or “id_l”, “id_r” and "
            f"“is_match”. It has {listed(names, 30)}. Map them to those names.",
            Setting("mapping", "OLD=NEW"),
        )
    if not len(imported.truth):
        raise InputError(f"{reading.name} holds no answers. Choose another file.")
    return ImportedTruth(imported.truth, (*reading.notes, *imported.notes))


def _entities(reading: Reading, records: Records, id_column: str, entity: str) -> ImportedTruth:
    source = first_column(reading.table.column_names, SOURCE_COLUMNS)
    side = RecordReferences.read(reading, id_column, source)
    located = locate(reading, [replace(side, named_by=(*side.named_by, entity))], records)
    (numbers,), notes = located.numbers, list(located.notes)
    # Records rebuilt from pairs are only some of those that the truth covers, so this is no fault.
    if not (found := numbers >= 0).any():
        located.require_ids()
    located.require_values()
    if not found.all():
        notes.append(
            f"Skipped {counted(int((~found).sum()), 'row')} whose id is not among the records, "
            f"first at row {reading.row(int(found.argmin()))}. Overall recall leaves them out."
        )
    labels, blanks = _entity_numbers(reading, entity)
    if blanks:
        notes.append(f"Took {listed(blanks)} in “{entity}” to mean that the entity is not known.")
    what = "one record different entities"
    keep = without_repeats(reading, numbers, found & (labels >= 0), [labels], what)
    entities = np.full(len(records), -1, np.int64)
    entities[numbers[keep]] = labels[keep]
    if unknown := int((entities < 0).sum()):
        notes.append(f"The entity of {counted(unknown, 'record')} is not known.")
    return ImportedTruth(EntityTruth(entities), tuple(notes))


def _entity_numbers(reading: Reading, column: str) -> tuple[Ints, list[str]]:
    """A number for each row's entity, or -1; and the words that were taken for no entity."""
    names = intern(tidied(reading.table[column]))
    blanks = {*find_placeholders(names.text, names.counts)}
    blanks |= {*reading.table[column].filter(is_blank(reading, column)).unique().to_pylist()}
    words = sorted(word.strip() for word in blanks if word)
    # Many tools give 0 or -1 to every record that is in no cluster.
    for code in pc.index_in(pa.array(["0", "-1"]), names.text).drop_null().to_pylist():
        if names.counts[code] > _NO_CLUSTER * np.delete(names.counts, code).max(initial=1):
            words.append(names.text[code].as_py())
    unknown = text.flags(pc.is_in(names.text, pa.array(words, pa.string())))
    return np.where(np.append(unknown, True)[names.codes], -1, names.codes), [*dict.fromkeys(words)]


def _labels(reading: Reading, records: Records, columns: PairColumns, column: str) -> ImportedTruth:
    located = locate(reading, read_sides(reading, columns), records)
    left, right = located.require()
    answers = answers_in(reading, column)
    known = (answers >= 0) & (left != right)
    keys = pair_keys(left, right)
    keep = without_repeats(reading, keys, known, [answers], "one pair different answers")
    left, right = left[keep], right[keep]
    truth = PairTruth(np.minimum(left, right), np.maximum(left, right), answers[keep] == 1)
    return ImportedTruth(truth, located.notes)


def _matches(reading: Reading, records: Records, columns: PairColumns) -> ImportedTruth:
    """A bare list of pairs is all the matches, and so labels every other pair too."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    located = locate(reading, read_sides(reading, columns), records)
    left, right = located.require()
    graph = coo_array((np.ones(len(left)), (left, right)), shape=(len(records), len(records)))
    note = "Took the listed pairs, and those that they imply, to be all the matches that there are."
    truth = EntityTruth(connected_components(graph, directed=False)[1])
    return ImportedTruth(truth, (*located.notes, note))
