"""The fields and keys of a snapshot. Each distinct value is cleaned only once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.records.codes import count_codes, translate
from cutline.records.columns import Column, intern, share_codes
from cutline.records.fields import Field, Key
from cutline.records.interning import Interned, intern_cells
from cutline.records.key_lists import KeyLists, list_keys, unit_of
from cutline.records.lots import Lots
from cutline.records.portions import clean_in_portions
from cutline.records.records import Records
from cutline.records.stand_ins import stock_named
from cutline.records.steps import derive
from cutline.records.text import JOIN
from cutline.records.tokens import Tokens, Unit, tokenize
from cutline.records.words import without_words
from cutline.threads import in_order


class Values:
    """The interned columns of a snapshot, each made when first asked for."""

    def __init__(
        self,
        records: Records,
        fields: Iterable[Field],
        copies: Lots | None = None,
        compared: Iterable[str] = (),
    ) -> None:
        """`copies` tells which rows are identical. With it, the spare ones are neither counted nor
        blocked, and samples go by lots that are drawn from the `compared` fields."""
        self.records, self.copies = records, copies
        self.spare: Ints = np.zeros(0, np.int32) if copies is None else copies.spares[0]
        self._compared = sorted(set(compared))
        self._fields = {field.name: field for field in fields}
        self._columns: dict[Key, Column] = {}
        self._derived: dict[Key, Column] = {}
        self._joint: dict[tuple[str, str], Column] = {}
        self._key_lists: dict[tuple[Key, Key], tuple[KeyLists, KeyLists]] = {}
        self._stock_named: dict[tuple[str, ...], Ints] = {}
        self.rarities: dict[str, pa.Table] = {}
        """How rare each token is, counted on first use unless a stored table is put here first."""

    @cached_property
    def lots(self) -> Lots | None:
        """By cleaned values, so that how a file was typed changes no sample."""
        columns = (self.column(Key(field=name)) for name in self._compared)
        drawn = (Interned(column.codes, column.text) for column in columns)
        return None if self.copies is None else Lots.of(self.records, drawn)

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
            text = pc.binary_join_element_wise(*parts, JOIN)
            self._joint[field, group] = Column(joint.codes, text)
        return self._joint.get((field, group), column)

    def counts(self, key: Key) -> Ints:
        """How many records have each value, spare copies aside."""
        column = self.column(key)
        if not len(self.spare):
            return column.counts
        return column.counts - count_codes(column.codes[self.spare], len(column.text))

    def column(self, key: Key) -> Column:
        if (column := self._columns.get(key)) is None:
            if key.steps:
                codes, derived = self.by_value(key)
                same = derived.text is self.column(Key(field=key.field)).text
                column = replace(derived, codes=codes if same else translate(codes, derived.codes))
            else:
                column = self._read(self.field(key.field))
            self._columns[key] = column
        return column

    def by_value(self, key: Key) -> tuple[Ints, Column]:
        """Each record's value of the key's field, and the key with a code for each such value."""
        return self.column(Key(field=key.field)).codes, self._of_values(key)

    def _of_values(self, key: Key) -> Column:
        if not key.steps:
            base = self.column(key)
            return replace(base, codes=np.arange(len(base.text), dtype=np.int32))
        if (column := self._derived.get(key)) is None:
            base = self._of_values(Key(field=key.field, steps=key.steps[:-1]))
            column = base.recoded(derive(base.text, key.steps[-1], self.field(key.field)))
            self._derived[key] = column
        return column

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

    def key_tokens(self, key: Key, other: Key, column: Column) -> tuple[Tokens, Ints]:
        """As `tokens`, for the two sides of a blocking key whose last step gives several."""
        wholes = {Key(field=side.field, steps=side.steps[:-1]) for side in (key, other)}
        return self.tokens(list(wholes), column, unit_of(key, column))

    def key_lists(self, key: Key, other: Key) -> tuple[KeyLists, KeyLists]:
        """Each record's keys as a left and as a right, for a step that gives several."""
        if (key, other) not in self._key_lists:
            if key.steps[-1:] != other.steps[-1:]:
                raise InputError(f"Give {key} and {other} the same last step to block on them.")
            columns = share_codes([self.column(side) for side in dict.fromkeys((key, other))])
            counts = np.sum([column.counts for column in columns], axis=0)
            lists = list_keys(key.steps[-1], *self.key_tokens(key, other, columns[0]), counts)
            left, right = (KeyLists(columns[side].codes, *lists) for side in (0, -1))
            self._key_lists[key, other] = left, right
        return self._key_lists[key, other]

    def prepare(self, keys: Iterable[Key], threads: int | None = None) -> None:
        """Clean and derive these keys now, a field to a thread."""
        by_field: dict[str, list[Key]] = {}
        for key in keys:
            by_field.setdefault(key.field, []).append(key)
        sizes = {name: self.records.cells[name].nbytes for name in self.records.columns}
        largest = sorted(by_field, key=lambda name: -sizes.get(self.field(name).inputs[0], 0))
        list(in_order(lambda name: list(map(self.by_value, by_field[name])), largest, threads))

    def forget_derived(self, but: Iterable[Key] = ()) -> None:
        """Free the counts, the order of lots and the keys that steps gave. Those spared stay quick
        to restore."""
        for lots in filter(None, (self.copies, vars(self).get("lots"))):
            lots.forget_order()
        for key, column in list(self._columns.items()):
            if key.steps:
                self._columns.pop(key, None)
            else:
                self._columns[key] = replace(column)
        for key in set(self._derived).difference(but):
            self._derived.pop(key, None)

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
                    self._stock_named[names] = stock_named(
                        self.records, [self._named(n, field) for n in names]
                    )
                rows = self._stock_named[names]
                if stand_ins.values:
                    stock = pc.is_in(column.text, pa.array(stand_ins.values, column.text.type))
                    rows = rows[np.append(stock, False)[codes[rows]]]
                codes[rows] = -1
            column = column.with_codes(codes)
        return column

    def _read_own(self, field: Field) -> Column:
        dated = [field.aged_in] if isinstance(field.aged_in, str) else []
        names = [self._named(name, field) for name in (*field.inputs, *dated)]
        as_typed = field.keep_blanks and names[0] in self.records.with_blanks
        if len(names) > 1 or field.without or as_typed:
            raw = intern_cells(self._joined(names, field))
        else:
            raw = self.records.interned(names[0])
        cleaned = clean_in_portions(raw.text, field)
        column = Column(*raw, is_list=field.kind == "list")
        return column.recoded(cleaned.text, cleaned.numbers)

    def _joined(self, names: list[str], field: Field) -> pa.Array | pa.ChunkedArray:
        parts = [self._raw(name, field) for name in names]
        text = parts[0]
        if len(parts) > 1:
            parts = [pc.fill_null(part.cast(pa.string()), "") for part in parts]
            text = pc.binary_join_element_wise(*parts, JOIN)
        if field.without:
            text = without_words(text, [self._raw(name, field) for name in field.without])
        return text

    def _raw(self, name: str, field: Field) -> pa.ChunkedArray:
        read = self.records.as_typed if field.keep_blanks else self.records.column
        return read(self._named(name, field))

    def _named(self, name: str, field: Field) -> str:
        if name not in self.records.columns:
            raise InputError(
                f"The field {field.name} needs a column {name!r}, but the records have only "
                f"{', '.join(self.records.columns) or 'ids'}. Map the column or change the spec."
            )
        return name
