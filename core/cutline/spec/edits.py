"""Edits to a spec. Each returns a new, validated spec, or raises `InputError` to say why not."""

from collections.abc import Callable, Iterable
from itertools import filterfalse, product
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from cutline.document import Document
from cutline.errors import InputError
from cutline.records.fields import Field
from cutline.spec.blocking import BlockingRule
from cutline.spec.defaults import is_drafted_suffix
from cutline.spec.implication import implies
from cutline.spec.levels import MOST_LEVELS, Comparison, Condition, Level
from cutline.spec.spec import Spec, explain
from cutline.store.atomic import atomic

D = TypeVar("D", bound=Document)
T = TypeVar("T")


def revise(document: D, **changes: Any) -> D:
    """A copy with `changes`, checked as if it had been read from a file."""
    try:
        return type(document).model_validate(vars(document) | changes)
    except pydantic.ValidationError as error:
        raise InputError(f"That change is not possible: {explain(error)}.") from error


def spliced(items: tuple[T, ...], index: int, *new: T) -> tuple[T, ...]:
    """`items` with the one at `index` replaced by `new`, which may be nothing."""
    return (*items[:index], *new, *items[index + 1 :])


def moved(items: tuple[T, ...], index: int, to: int) -> tuple[T, ...]:
    rest = spliced(items, index)
    return (*rest[:to], items[index], *rest[to:])


def comparison_named(spec: Spec, name: str) -> Comparison:
    for comparison in spec.comparisons:
        if comparison.name == name:
            return comparison
    known = ", ".join(comparison.name for comparison in spec.comparisons)
    raise InputError(f"There is no comparison called {name!r}. Choose from: {known}.")


def rule_fields(rule: BlockingRule) -> set[str]:
    return {key.field for key in (*rule.keys, *rule.others)}


def fields_read(comparison: Comparison) -> set[str]:
    """Every field that a comparison tests, needs or adjusts by."""
    needed = {key.field for group in comparison.needs for key in group}
    adjusted = {level.frequency_field for level in comparison.levels if level.frequency_field}
    return {*comparison.fields, *needed, *adjusted}


def all_fields(spec: Spec) -> tuple[Field, ...]:
    """The listed fields, then those that are used without being listed."""
    used = set[str]().union(*map(fields_read, spec.comparisons), *map(rule_fields, spec.rules))
    names = dict.fromkeys([*(field.name for field in spec.fields), *sorted(used)])
    return tuple(map(spec.field, names))


def with_field(spec: Spec, field: Field) -> Spec:
    """Add the field, or replace the one of that name."""
    fields = {each.name: each for each in all_fields(spec)} | {field.name: field}
    return revise(spec, fields=tuple(fields.values()))


def revise_readings(field: Field, where: Callable[[Field], bool], **changes: Any) -> Field:
    """Change those of the field's readings of which `where` holds."""
    first, *others = (revise(each, **changes) if where(each) else each for each in field.readings)
    return revise(first, otherwise=others)


def without_column(spec: Spec, column: str) -> Spec:
    """Stop comparing a column. A field goes if it reads no other, with the levels that test it."""
    for field in all_fields(spec):
        kept = [each for each in field.readings if column not in each.inputs]
        if kept and len(kept) < len(field.readings):
            own = {"name": field.name, "columns": kept[0].inputs, "stand_ins": field.stand_ins}
            spec = with_field(spec, revise(kept[0], otherwise=kept[1:], **own))
        elif not kept:
            for comparison in spec.comparisons:
                if comparison.subject == field.name:
                    spec = without_comparison(spec, comparison.name)
                else:
                    spec = with_comparison(spec, _not_testing(comparison, {field.name}))
            spec = without_field(spec, field.name)
    return spec


def with_column(spec: Spec, column: str, original: Spec) -> Spec:
    """Compare a column again as `original` does, or leave the spec as it is if that does not."""
    names = {field.name for field in all_fields(original) if column in field.all_inputs}
    for name in sorted(names):
        spec = with_field(spec, original.field(name))
    absent = {f.name for f in all_fields(original)} - {f.name for f in all_fields(spec)}
    for comparison in original.comparisons:
        if names.intersection(comparison.fields) and comparison.subject not in absent:
            spec = with_comparison(spec, _not_testing(comparison, absent))
    return spec


def _not_testing(comparison: Comparison, names: set[str]) -> Comparison:
    levels = [
        level
        for level in comparison.levels
        if not any(names & {test.field, test.other} for test in level.tests())
    ]
    return revise(comparison, levels=levels)


def without_field(spec: Spec, name: str) -> Spec:
    """Remove a field with the comparisons and rules that read nothing else."""
    for comparison in spec.comparisons:
        read = fields_read(comparison)
        if read == {name}:
            spec = without_comparison(spec, comparison.name)
        elif name in read:
            raise InputError(
                f"The comparison {comparison.name} reads {name} with other fields. "
                "Remove that comparison first."
            )
    return revise(
        spec,
        fields=tuple(field for field in spec.fields if field.name != name),
        blocking=tuple(rule for rule in spec.blocking if name not in rule_fields(rule)),
        matchkeys=tuple(rule for rule in spec.matchkeys if name not in rule_fields(rule)),
    )


def with_comparison(spec: Spec, comparison: Comparison) -> Spec:
    """Add the comparison, or replace the one of that name."""
    comparisons = {each.name: each for each in spec.comparisons} | {comparison.name: comparison}
    return revise(spec, comparisons=tuple(comparisons.values()))


def with_new_comparison(spec: Spec, comparison: Comparison) -> Spec:
    if any(each.name == comparison.name for each in spec.comparisons):
        raise InputError(
            f"{comparison.name} is already compared, and a second comparison would count it "
            "twice. Add levels to the first instead."
        )
    return with_comparison(spec, comparison)


def with_frequency(comparison: Comparison, frequency: str) -> Comparison:
    """A new mode applies to every level, including those that an imported model left out.

    A cosine has the rarity of its tokens in it already, so its level stays as it is.
    """
    plain = {"frequency_weight": 1.0, "frequency_field": None}
    levels = tuple(
        level if {"words", "grams"} & {t.metric for t in level.tests()} else revise(level, **plain)
        for level in comparison.levels
    )
    return revise(comparison, frequency=frequency, levels=levels)


def place_for(comparison: Comparison, level: Level) -> int:
    """Where a new level goes: above the first that would otherwise take all of its pairs."""
    weaker = (implies(level, other, comparison.subject) for other in comparison.levels)
    return list(weaker).index(True)


def without_comparison(spec: Spec, name: str) -> Spec:
    gone = comparison_named(spec, name)
    return revise(
        spec,
        comparisons=tuple(each for each in spec.comparisons if each != gone),
        interactions=tuple(pair for pair in spec.interactions if name not in pair),
    )


def with_correction(spec: Spec, first: str, second: str) -> Spec:
    """Ask estimation for a two-way correction between two comparisons."""
    if any({first, second} == set(pair) for pair in spec.interactions):
        raise InputError(f"{first} and {second} already have a two-way correction.")
    return revise(spec, interactions=(*spec.interactions, (first, second)))


def folded(spec: Spec, first: str, second: str) -> Spec:
    """Replace two comparisons by one with a level for each combination of theirs.

    In lexicographic order, the first combination that holds is each side's first level that
    holds, so nothing is lost but the difference between disagreeing and missing on one side.
    """
    a, b = comparison_named(spec, first), comparison_named(spec, second)
    size = len(a.levels) * len(b.levels)
    if size > MOST_LEVELS:
        raise InputError(
            f"Folding {first} and {second} needs {size} levels, and the limit is {MOST_LEVELS}. "
            "Simplify them first, or add a two-way correction."
        )
    levels = []
    for one, other in product(a.levels, b.levels):
        sides = [(c, level) for c, level in ((a, one), (b, other)) if not level.always]
        levels.append(
            Level(
                all=tuple(_explicit(level, c.subject) for c, level in sides),
                label=", ".join(f"{c.name}: {level.title}" for c, level in sides) or None,
            )
        )
    joint = Comparison(
        name=f"{first}_and_{second}",
        field=a.subject,
        levels=tuple(levels),
        personal=a.personal or b.personal,
    )
    return with_comparison(without_comparison(without_comparison(spec, first), second), joint)


def _explicit(condition: Condition, subject: str) -> Condition:
    """The bare condition, with each test naming its field so that it can leave its comparison."""
    return Condition(
        metric=condition.metric,
        cut=condition.cut,
        field=(condition.field or subject) if condition.metric else None,
        other=condition.other,
        steps=condition.steps,
        all=tuple(_explicit(part, subject) for part in condition.all),
        any=tuple(_explicit(part, subject) for part in condition.any),
    )


def unfixed(levels: Iterable[Level]) -> tuple[Level, ...]:
    """The levels with m and u left to estimation."""
    return tuple(revise(level, m=None, u=None) for level in levels)


def fixed_values(spec: Spec) -> dict[str, float]:
    """Each value that the spec fixes, under a name such as `m of surname, same`.

    The m that Cutline drafts for Jr against Sr is nobody's choice, and needs no reason.
    """
    values = {} if spec.prior is None else {"the prior": spec.prior}
    for comparison in filterfalse(is_drafted_suffix, spec.comparisons):
        for level in comparison.levels:
            for letter, value in (("m", level.m), ("u", level.u)):
                if value is not None:
                    values[f"{letter} of {comparison.name}, {level.title}"] = value
    return values


def write_spec(spec: Spec, path: Path) -> None:
    with atomic(path) as scratch:
        scratch.write_text(spec.to_toml(), encoding="utf-8")
