"""Interning: each distinct value is cleaned once, and a record holds only its integer code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats, Ints
from cutline.errors import InputError
from cutline.records.clean import clean
from cutline.records.fields import Field, Key
from cutline.records.key_lists import KeyLists, list_keys
from cutline.records.lots import Lots
from cutline.records.records import Records
from cutline.records.stand_ins import stock_named
from cutline.records.steps import derive
from cutline.records.tokens import Tokens, Unit, tokenize
from cutline.records.words import split_words, without_words
from cutline.threads import in_order


@dataclass(frozen=True, eq=False)
class Column:
    """One key's values. `codes` has an entry a record, -1 for missing; the rest, one a value."""

    codes: Ints
    text: pa.Array
    numbers: Floats | None = None
    is_list: bool = False

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.text) + 1)[1:]

    @cached_property
    def present(self) -> int:
        """How many records have a value."""
        return int(self.counts.sum())

    @property
    def items(self) -> pa.ListArray:
        """Each value's list entries or words."""
        return pc.split_pattern(self.text, "\x1f") if self.is_list else split_words(self.text)

    def with_codes(self, codes: Ints) -> "Column":
        """With these codes for the records, and only the values that some record still has."""
        used = np.flatnonzero(np.bincount(codes + 1, minlength=len(self.text) + 1)[1:])
        places = np.full(len(self.text) + 1, -1, np.int32)
        places[used] = np.arange(len(used))
        numbers = None if self.numbers is None else self.numbers[used]
        return Column(places[codes], self.text.take(used).cast(pa.string()), numbers, self.is_list)

    def recoded(self, text: pa.Array, numbers: Floats | None = None) -> "Column":
        """With each value replaced, so that some may now be equal or missing."""
        if text.equals(self.text):
            return Column(self.codes, self.text, numbers, self.is_list)
        new = intern(text)
        if numbers is not None:
            old = np.zeros(len(new.text) + 1, np.int32)
            old[new.codes] = np.arange(len(text))
            numbers = numbers[old[:-1]]
        codes = np.append(new.codes, np.int32(-1))[self.codes]
        return Column(codes, new.text, numbers, self.is_list)


def intern(text: pa.Array | pa.ChunkedArray) -> Column:
    """Codes in order of first appearance."""
    encoded = pc.dictionary_encode(text)
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    codes = pc.fill_null(encoded.indices, -1) if encoded.null_count else encoded.indices
    return Column(np.asarray(codes), encoded.dictionary)


def share_codes(columns: Sequence[Column]) -> list[Column]:
    """The same columns over one vocabulary, so that their codes can be compared."""
    if len(columns) == 1:
        return list(columns)
    numbers = [column.numbers for column in columns if column.numbers is not None]
    text = pa.concat_arrays([column.text.cast(pa.large_string()) for column in columns])
    offsets = np.cumsum([0, *(len(column.text) for column in columns)])
    codes = [np.where(c.codes < 0, -1, c.codes + o) for c, o in zip(columns, offsets, strict=False)]
    # No vocabulary equals this one, so the repeats in `text` are always merged.
    joint = Column(np.concatenate(codes), pa.nulls(0)).recoded(
        text, np.concatenate(numbers) if len(numbers) == len(columns) else None
    )
    parts = np.split(joint.codes.astype(np.int32), len(columns))
    return [Column(part, joint.text, joint.numbers, columns[0].is_list) for part in parts]


class Values:
    """The interned columns of a snapshot, each made when first asked for."""

    def __init__(self, records: Records, fields: Iterable[Field], lots: Lots | None = None) -> None:
        """With `lots`, the spare copies of a row are neither counted nor blocked."""
        self.records, self.lots = records, lots
        self.spare: Ints = np.zeros(0, np.int32) if lots is None else lots.spares[0]
        self._fields = {field.name: field for field in fields}
        self._columns: dict[Key, Column] = {}
        self._joint: dict[tuple[str, str], Column] = {}
        self._key_lists: dict[tuple[Key, Key], tuple[KeyLists, KeyLists]] = {}
        self._stock_named: dict[tuple[str, ...], Ints] = {}
        self.rarities: dict[str, pa.Table] = {}
        """How rare each token is, counted on first use unless a stored table is put here first."""

    def field(self, name: str) -> Field:
        return self._fields.get(name) or Field(name=name)

    def counted(self, codes: Ints) -> Ints:
        """A code for each record, with those of the spare copies made missing."""
        if len(self.spare):
            codes = codes.copy()
            codes[self.spare] = -1
        return codes

    def within(self, field: str, group: str) -> Column:
        """A field's values, each told apart by its record's value of `group`, if one is named."""
        column = self.column(Key(field=field))
        if group and (field, group) not in self._joint:
            groups = self.column(Key(field=group))
            span = len(groups.text) + 1
            both = column.codes.astype(np.int64) * span + groups.codes + 1
            joint = intern(pa.array(both, mask=column.codes < 0))
            ours, theirs = np.divmod(np.asarray(joint.text), span)
            names = pa.concat_arrays([pa.array([""]), groups.text.cast(pa.string())])
            parts = column.text.take(ours).cast(pa.string()), names.take(theirs)
            text = pc.binary_join_element_wise(*parts, "\x1f")
            self._joint[field, group] = Column(joint.codes, text)
        return self._joint.get((field, group), column)

    def counts(self, key: Key) -> Ints:
        """How many records have each value, spare copies aside."""
        column = self.column(key)
        spare = np.bincount(column.codes[self.spare] + 1, minlength=len(column.text) + 1)
        return column.counts - spare[1:]

    def column(self, key: Key) -> Column:
        if key not in self._columns:
            field = self.field(key.field)
            if key.steps:
                base = self.column(Key(field=key.field, steps=key.steps[:-1]))
                self._columns[key] = base.recoded(derive(base.text, key.steps[-1], field))
            else:
                self._columns[key] = self._read(field)
        return self._columns[key]

    def tokens(self, keys: Sequence[Key], column: Column, unit: Unit) -> tuple[Tokens, Ints]:
        """The tokens of the vocabulary that these keys share, and the weight of each."""
        unit = "items" if unit == "words" and column.is_list else unit
        name = f"{unit} of {' and '.join(sorted(map(str, keys)))}"
        tokens = tokenize(column.text, unit)
        if unit == "numerals":
            return tokens, np.ones(len(tokens.hashes), np.int32)
        if name not in self.rarities:
            self.rarities[name] = tokens.rarities()
        return tokens, tokens.weights(self.rarities[name])

    def key_lists(self, key: Key, other: Key) -> tuple[KeyLists, KeyLists]:
        """Each record's keys as a left and as a right, for a step that gives several."""
        if (key, other) not in self._key_lists:
            if key.steps[-1:] != other.steps[-1:]:
                raise InputError(f"Give {key} and {other} the same last step to block on them.")
            sides, step = list(dict.fromkeys((key, other))), key.steps[-1]
            columns = share_codes([self.column(side) for side in sides])
            wholes = [Key(field=side.field, steps=side.steps[:-1]) for side in sides]
            unit: Unit = "grams" if step.startswith("rare_grams") else "words"
            counts = np.sum([column.counts for column in columns], axis=0)
            lists = list_keys(step, *self.tokens(wholes, columns[0], unit), counts)
            left, right = (KeyLists(columns[side].codes, *lists) for side in (0, -1))
            self._key_lists[key, other] = left, right
        return self._key_lists[key, other]

    def prepare(self, keys: Iterable[Key], threads: int | None = None) -> None:
        """Make these columns now, a field to a thread."""
        by_field: dict[str, list[Key]] = {}
        for key in keys:
            by_field.setdefault(key.field, []).append(key)
        list(in_order(lambda group: list(map(self.column, group)), by_field.values(), threads))

    def subset(self, numbers: Ints) -> "Values":
        """The cleaned fields of some records, in rising order, for trying keys cheaply."""
        part = Values(self.records.take(numbers), self._fields.values())
        for key, column in list(self._columns.items()):
            if not key.steps:
                used, codes = np.unique(np.append(column.codes[numbers], -1), return_inverse=True)
                text = column.text.take(used[1:])
                part._columns[key] = Column(codes[:-1].astype(np.int32) - 1, text)
        return part

    def _read(self, field: Field) -> Column:
        column = self._read_own(field)
        for other in field.otherwise:
            ours, theirs = share_codes([column, self._read(other)])
            column = ours.with_codes(np.where(ours.codes < 0, theirs.codes, ours.codes))
        if stand_ins := field.stand_ins:
            codes = column.codes.copy()
            for names in stand_ins.names:
                if names not in self._stock_named:
                    self._stock_named[names] = stock_named([self._raw(n, field) for n in names])
                rows = self._stock_named[names]
                if stand_ins.values:
                    stock = pc.is_in(column.text, pa.array(stand_ins.values, column.text.type))
                    rows = rows[np.append(stock, False)[codes[rows]]]
                codes[rows] = -1
            column = column.with_codes(codes)
        return column

    def _read_own(self, field: Field) -> Column:
        dated = [field.aged_in] if isinstance(field.aged_in, str) else []
        parts = [self._raw(name, field) for name in (*field.inputs, *dated)]
        text = parts[0]
        if len(parts) > 1:
            parts = [pc.fill_null(part.cast(pa.string()), "") for part in parts]
            text = pc.binary_join_element_wise(*parts, "\x1f")
        if field.without:
            text = without_words(text, [self._raw(name, field) for name in field.without])
        raw = intern(text)
        cleaned = clean(raw.text, field)
        column = Column(raw.codes, raw.text, is_list=field.kind == "list")
        return column.recoded(cleaned.text, cleaned.numbers)

    def _raw(self, name: str, field: Field) -> pa.ChunkedArray:
        if name not in self.records.columns:
            raise InputError(
                f"The field {field.name} needs a column {name!r}, but the records have only "
                f"{', '.join(self.records.columns) or 'ids'}. Map the column or change the spec."
            )
        return self.records.as_typed(name) if field.keep_blanks else self.records.table[name]
