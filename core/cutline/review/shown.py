"""Which columns a reviewer sees: those that the model compares, and the project's context.

Every view, search and exported queue reads its values through a `Shown`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from cutline.access.access import Access
from cutline.errors import InputError
from cutline.records.meanings import NAME_PARTS, PLACES, meaning
from cutline.records.records import Records
from cutline.review.events import ContextSet
from cutline.runs.run import Run
from cutline.store.store import Store

RELATION = frozenset({"relationship", "relation", "relate", "kinship"})
_HOUSEHOLD = frozenset({"household", "hh", "hhid", "hhld", "hid", "dwelling", "uprn", "haushalt"})
_FLAT = frozenset({"unit", "apartment", "apt", "flat"})
AREAS = PLACES - {"housenumber", "street"} | _FLAT
ADDRESS = PLACES | AREAS | {"address"}
_IDENTIFYING = (
    ADDRESS
    | NAME_PARTS
    | {"name", "maiden", "suffix", "birth", "birthyear", "birthplace", "age", "sex"}
    | {"firm", "phone", "email"}
)
_COMPARED: WeakKeyDictionary[Run, tuple[str, ...]] = WeakKeyDictionary()
"""Kept because review asks after every key."""


@dataclass(frozen=True)
class Shown:
    """A run as a reviewer may see it."""

    run: Run
    compared: tuple[str, ...]
    context: tuple[str, ...]
    household: tuple[str, ...]
    """The columns on which the records of a household agree. They need not be shown."""
    hidden: tuple[str, ...] = ()
    """Restricted columns. At most their agreement is shown."""

    @property
    def columns(self) -> list[str]:
        """In the extract's order."""
        wanted = {*self.compared, *self.context} - {*self.hidden}
        return [name for name in self.run.records.columns if name in wanted]

    @cached_property
    def records(self) -> Records:
        """The run's records, with no other column."""
        records = self.run.records
        return replace(records, table=records.table.select(self.columns), with_blanks={})


def shown_to_reviewer(store: Store, run: Run) -> Shown:
    """The one place that decides what this store's user sees of a run's records."""
    columns, compared = run.records.columns, _compared(run)
    chosen, access = _chosen(store), Access.of(store)
    access.require("questions")
    context, household = chosen.columns, chosen.household
    if context is None:
        # Pairs that were scored elsewhere give no hint of which columns decide.
        context = tuple(name for name in columns if not compared or _identifies(name))
    if household is None or not set(household) <= set(columns):
        household = _usual_household(run)
    others = tuple(name for name in columns if name in context and name not in compared)
    return Shown(run, compared, others, household, tuple(filter(access.hides, columns)))


def changed_context(
    store: Store,
    run: Run,
    show: Sequence[str],
    hide: Sequence[str],
    household: Sequence[str] | None,
) -> ContextSet | None:
    """What to record for a change, or None if it changes nothing."""
    now, columns = shown_to_reviewer(store, run), run.records.columns
    for name in (*show, *hide, *(household or ())):
        if name not in columns:
            raise InputError(f"There is no column “{name}”. There are: {', '.join(columns)}.")
        if name in hide and name in now.compared:
            raise InputError(f"The model compares “{name}”, so it is not part of the context.")
    # A household shows who shares a value, though it does not show the value.
    grouping = [name for name in household or () if name not in now.household]
    added = [*show, *(name for name in grouping if not _is_household_key(name))]
    if any(name not in (*now.context, *now.compared) and not _identifies(name) for name in added):
        Access.of(store).require("records")
    Access.of(store).require("questions", grouping)
    context, changes = ({*now.context, *show} - {*hide, *now.compared}), {}
    if context != set(now.context):
        changes["columns"] = tuple(name for name in columns if name in context)
    if household is not None and set(household) != set(now.household):
        changes["household"] = tuple(household)
    return _chosen(store).model_copy(update=changes) if changes else None


def _compared(run: Run) -> tuple[str, ...]:
    if run not in _COMPARED:
        spec = run.model.spec
        read = {name for field in spec.compared_fields for name in spec.field(field).all_inputs}
        _COMPARED[run] = tuple(name for name in run.records.columns if name in read)
    return _COMPARED[run]


def _chosen(store: Store) -> ContextSet:
    event = store.latest(ContextSet)
    return event.action if event else ContextSet()


def header_terms(column: str) -> frozenset[str]:
    return frozenset(term for term in meaning(column) if not term.isdigit())


def _identifies(column: str) -> bool:
    """Says who or where somebody is, and nothing else about them, as wages or a diagnosis would."""
    return bool(header_terms(column)) and (
        header_terms(column) <= _IDENTIFYING or bool(header_terms(column) & RELATION)
    )


def _usual_household(run: Run) -> tuple[str, ...]:
    """The record's own address, or else a household's number, or else postcode and surname."""
    columns, fields = run.records.columns, run.model.spec.fields

    def first(wanted: frozenset[str] | set[str], kind: str = "") -> list[str]:
        named = [name for name in columns if header_terms(name) and header_terms(name) <= wanted]
        # A header with a known term and more, as `employer_street` has, is somebody else's.
        typed = [
            f.inputs[0]
            for f in fields
            if f.kind == kind and not header_terms(f.inputs[0]) & ADDRESS
        ]
        return [name for name in named + typed if name in columns][:1]

    street, number = first({"street", "address"}, "address"), first({"housenumber"})
    postcode, surname = first({"postcode"}, "postcode"), first({"family"})
    named = any(header_terms(name) & {*NAME_PARTS, "name", "firm"} for name in columns)
    if not named and any(f.kind != "address" and [*f.inputs] == street for f in fields):
        street = []  # Nobody lives at the address of a citation.
    area = postcode or first({"city"})
    if street or (number and area):
        return (*number, *street, *first(_FLAT), *area)
    keys = [name for name in columns if _is_household_key(name)]
    return tuple(keys[:1] or (postcode + surname if postcode and surname else ()))


def _is_household_key(column: str) -> bool:
    """`household_id` is, and `household_size` is not."""
    terms = header_terms(column)
    return bool(terms & _HOUSEHOLD) and terms <= _HOUSEHOLD | {"id", "key", "serial"}
