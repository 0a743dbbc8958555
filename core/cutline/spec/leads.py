"""Which comparison a job rests on, where the others could not show estimation what a match is."""

from math import prod

import numpy as np

from cutline.records.codes import combine, equal_pairs
from cutline.records.fields import Field
from cutline.records.meanings import PLACES, meaning
from cutline.records.records import Records
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec

TITLES = {"title", "name", "product", "item"}
"""The terms in the header of a text that says what each record is."""
DESCRIBING = {"category", "number", "date", "name", "postcode"}
"""Kinds whose values many entities may share."""
AREAS = (PLACES - {"housenumber", "unit"}) | {"suburb", "county", "region", "district", "province"}
CROWD, CROWDED = 30, 0.01
"""Values are narrow if a record shares them with at most so many others, and this share of them."""


def is_title(field: Field) -> bool:
    return field.kind == "text" and meaning(field.inputs[0]) <= TITLES


def is_area(field: Field) -> bool:
    terms = meaning(field.name)
    named = field.kind not in ("code", "firm", "address") and bool(terms) and terms <= AREAS
    return named or field.kind == "postcode"


def describes(field: Field) -> bool:
    """Whether it can only describe a record. A firm's name, an address or a code may name it."""
    return field.kind in DESCRIBING or is_area(field)


class Leads:
    """Judges a spec's comparisons by the values as typed, and only if most records have them."""

    def __init__(self, spec: Spec, records: Records) -> None:
        self._spec, self._records = spec, records
        self._usual = [
            c
            for c in spec.comparisons
            if 2 * records.filled(self._field(c).all_inputs).sum() > len(records)
        ]

    def possible(self) -> list[Comparison]:
        if len(self._spec.comparisons) == 1:
            return list(self._spec.comparisons)
        if self._spec.classic_em:
            return []
        if self._spec.has_rivals:  # They set a false start right, so any text will do.
            dated = any(self._field(c).kind == "date" for c in self._usual)
            return [] if dated or self._has_address() else self._texts()
        # Beside a person, a firm is only an employer and an address is a household's.
        if any(map(self._is_of_people, self._usual)):
            return []
        return self._only_telling() or ([] if self._has_address() else self._names())

    def has_neighbours(self) -> bool:
        """Whether something narrow, such as a phone, can be shared by records of other names."""
        shared = [c for c in self._usual if self._field(c).kind not in ("date", "number")]
        return any(self._are_narrow([c]) for c in shared if not c.personal)

    def _only_telling(self) -> list[Comparison]:
        """One that may name a record, if all the others together leave it in a crowd."""
        for c in self._usual:
            others = [other for other in self._usual if other is not c]
            if describes(self._field(c)) or any(o.personal or _states_shares(o) for o in others):
                continue
            if self._are_narrow([c]) and not self._are_narrow(others):
                return [c]
        return []

    def _names(self) -> list[Comparison]:
        """Beside a title a firm is only its maker, and other texts bear the title out."""
        texts = self._texts()
        if titles := [c for c in texts if is_title(self._field(c)) and not c.personal]:
            return titles if len(texts) == 1 else []
        firms = [c for c in texts if self._field(c).kind == "firm"]
        return [c for c in texts if c.personal] or firms

    def _texts(self) -> list[Comparison]:
        return [c for c in self._usual if _states_shares(c)]

    def _has_address(self) -> bool:
        kinds = [(c, self._field(c).kind) for c in self._usual]
        postcodes = [c for c, kind in kinds if kind == "postcode"]
        is_stated = any(kind in ("address", "email") for _, kind in kinds)
        return is_stated or any(self._are_narrow([c]) for c in postcodes)

    def _is_of_people(self, comparison: Comparison) -> bool:
        field = self._field(comparison)
        is_birth = comparison.personal and field.kind in ("date", "number")
        return is_birth or field.part in ("given", "family", "sex")

    def _are_narrow(self, comparisons: list[Comparison]) -> bool:
        chance = prod(self._agreement(self._field(c)) for c in comparisons)
        return chance <= min(CROWD / len(self._records), CROWDED)

    def _agreement(self, field: Field) -> float:
        """The share of the pairs that have the field and agree on it."""
        columns = [self._records.interned(name).codes for name in field.inputs]
        codes = combine(columns, len(self._records))
        present = int(np.count_nonzero(codes >= 0))
        return 2 * equal_pairs(codes) / max(present * (present - 1), 1)

    def _field(self, comparison: Comparison) -> Field:
        return self._spec.field(comparison.subject)


def with_leads_by_square_root(spec: Spec, records: Records) -> Spec:
    """Where few values repeat, the full adjustment takes every one that does for a common one."""
    leads = Leads(spec.model_copy(update={"one_to_one": False}), records).possible()
    comparisons = tuple(
        c.model_copy(update={"frequency": "sqrt"})
        if c in leads and c.frequency == "full" and not describes(spec.field(c.subject))
        else c
        for c in spec.comparisons
    )
    return spec.model_copy(update={"comparisons": comparisons})


def _states_shares(comparison: Comparison) -> bool:
    return any(level.match_share for level in comparison.levels)
