"""The link sequence: read the records, choose the plan, and score. It touches no project."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cutline.arrays import Ints
from cutline.engine.model.model import Model
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.fields import Field
from cutline.records.findings import findings
from cutline.records.headers import require_column
from cutline.records.read import Loaded, Sources, load_records
from cutline.records.reading import DEFAULTS, ReadOptions
from cutline.records.records import Records
from cutline.records.stacked import SOURCE_COLUMN
from cutline.runs.as_splink import with_dates
from cutline.runs.failures import advice_on_partners
from cutline.runs.linking import Outcome, link_records
from cutline.runs.run import Run
from cutline.spec.cardinality import Cardinality
from cutline.spec.draft import draft_spec
from cutline.spec.identifiers import left_out
from cutline.spec.matchkeys import with_keys_of
from cutline.spec.spec import Spec
from cutline.threads import beside
from cutline.workers import working_on


@dataclass(frozen=True, eq=False)
class LinkJob:
    """What to link, and how.

    A `spec` is estimated and a `model` is used as it is. With neither, the current run's model is
    used, or its spec with `re_estimate` or a new limit on partners. With no current run either, a
    spec is drafted.
    """

    records: "Records | Sources | None" = None
    """Files, tables or records that are already read. None means those of the current run."""
    id: str | None = None
    options: ReadOptions = DEFAULTS
    spec: Spec | None = None
    model: Model | None = None
    re_estimate: bool = False
    ignore: Sequence[str] = ()
    one_to_one: bool = False
    many_to_one: str | None = None
    many_to_many: bool = False
    """No limit on partners. If none of the three is given, a draft for two files chooses."""
    matchkeys: Sequence[str | Sequence[str]] = ()
    """Each is `a+b`, or a list of columns. They replace those of the spec."""
    matches: tuple[Ints, Ints] | None = None
    """Known matches to count m from."""
    decisions_used: int = 0
    method: str = ""
    reason: str = ""
    threads: int | None = None
    scheduler: str | None = None
    source_column: str | None = None
    """If a lone file has this column, it holds a source for each of its values."""

    def __post_init__(self) -> None:
        for name in ("ignore", "matchkeys"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, (one,))
        if self.one_to_one and self.many_to_one is not None:
            raise InputError("A job is one to one or many to one, not both.")
        if self.many_to_many and (self.one_to_one or self.many_to_one is not None):
            raise InputError("A many-to-many job can have no limit on partners.")

    @property
    def _cardinality(self) -> Cardinality | None:
        asked = Cardinality(self.one_to_one, self.many_to_one)
        return asked if asked.limited or self.many_to_many else None

    def score(self, current: Run | None = None, progress: Progress = silent) -> Outcome:
        progress("Reading", 0.0)
        started, plan = time.perf_counter(), self._chosen_plan(current)
        loaded = self._load(plan, current)
        read, records = time.perf_counter(), loaded.records
        drafted, plan = plan is None, self._adapted(plan or self._draft(records), records)
        unused = left_out(records, _spec_of(plan)) if drafted else []
        if not (self.records is None or isinstance(self.records, Records)):
            records.pack(self.threads)
        planned = time.perf_counter()
        with working_on(self.scheduler):
            outcome = link_records(
                records, plan, matches=self.matches, threads=self.threads, progress=progress
            )
        seconds = {"read": read - started} | outcome.seconds
        seconds["estimate"] += planned - read
        cleaning = findings(outcome.scorer.values, outcome.scorer.model.spec.fields)
        advice = advice_on_partners(outcome.scorer.records, outcome.scorer.model, outcome.pairs)
        return replace(outcome, seconds=seconds, notes=(*advice, *loaded.notes, *unused, *cleaning))

    def _chosen_plan(self, current: Run | None) -> Spec | Model | None:
        refit = self.re_estimate or self.matches is not None
        if self.model is not None:
            return self.model.spec if refit else self.model
        if self.spec is None and current is not None and current.model.levels:
            return current.spec if refit or self._outdates(current.model) else current.model
        return self.spec

    def _outdates(self, model: Model) -> bool:
        """Whether m and u were estimated here, untaught, under another limit on partners."""
        estimated = bool(model.rounds) and model.learned is None
        return estimated and self._cardinality not in (None, model.spec.cardinality)

    def _load(self, plan: Spec | Model | None, current: Run | None) -> Loaded:
        if isinstance(self.records, Records):
            return Loaded(self.records, ())
        if self.records is not None:
            known = _spec_of(plan).columns if plan else ()
            known_id = current.records.id_column if current else None
            several = self.one_to_one or self.many_to_one is not None
            several |= current is not None and len(current.records.sources) > 1
            column = self.source_column or (SOURCE_COLUMN if several else None)
            options = replace(self.options, apart=(*self.options.apart, *self.ignore))
            return load_records(self.records, self.id, options, known, known_id, column)
        if current is None:
            raise InputError("The project has no records yet. Load a file first.")
        return Loaded(current.records, ())

    def _draft(self, records: Records) -> Spec:
        day_first, decimal = self.options.day_first, self.options.decimal
        return beside(
            lambda: draft_spec(
                records, self.ignore, self.one_to_one, day_first=day_first, decimal=decimal
            ),
            lambda: records.intern_all(threads=1),
            self.threads,
        )

    def _adapted(self, plan: Spec | Model, records: Records) -> Spec | Model:
        spec = with_conventions(with_dates(_spec_of(plan), records), self.options)
        for name in self.ignore:
            if require_column(records.columns, name, "the records") in spec.columns:
                raise InputError(
                    f"The spec compares {name}, so it cannot be ignored. Change the spec."
                )
        if self._cardinality is not None:
            spec = spec.model_copy(update=self._cardinality.keys)
        if self.matchkeys:
            spec = with_keys_of(spec, records, self.matchkeys)
        return spec if isinstance(plan, Spec) else plan.model_copy(update={"spec": spec})


def with_conventions(spec: Spec, options: ReadOptions) -> Spec:
    """The spec, reading its dates and numbers as the options say."""
    told: dict[str, dict[str, object]] = {}
    if options.day_first is not None:
        told["date"] = {"day_first": options.day_first}
    if options.decimal is not None:
        told["number"] = {"decimal": options.decimal}

    def tell(field: Field) -> Field:
        others = {"otherwise": tuple(map(tell, field.otherwise))}
        return field.model_copy(update=told.get(field.kind, {}) | others)

    return spec.model_copy(update={"fields": tuple(map(tell, spec.fields))})


def _spec_of(plan: Spec | Model) -> Spec:
    return plan if isinstance(plan, Spec) else plan.spec
