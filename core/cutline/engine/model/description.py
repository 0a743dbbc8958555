"""Every term of a model's weight, in words and figures, for documents.

A new kind of term is an entry in `DESCRIBERS`, named for the field of `Model` that holds it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cutline.engine.model.changes import SHOWN, WHY_UNCHANGED, changes, other_changes
from cutline.engine.model.model import Lookalikes, Model, Parameter
from cutline.spec.levels import Comparison, Level


@dataclass(frozen=True)
class TermDescription:
    """One kind of term. The first two columns of its table hold words, and the rest figures."""

    name: str
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


def describe_terms(model: Model) -> list[TermDescription]:
    """The terms that this model has, in the order in which they enter a weight."""
    return [term for describe in DESCRIBERS.values() for term in describe(model)]


def _prior(model: Model) -> Iterator[TermDescription]:
    if model.prior:
        included = "included in" if model.spec.weight_includes_prior else "left out of"
        yield TermDescription(
            "Prior",
            f"The chance that two random records match is {_value(model.prior)}. That is "
            f"{model.prior_bits:+.1f} bits, {included} the weight.",
        )


def _levels(model: Model) -> Iterator[TermDescription]:
    if not model.levels:
        return
    rows = []
    for comparison in model.spec.comparisons:
        fits = reversed(model.levels[comparison.name])
        for place, (level, fit) in enumerate(zip(comparison.levels, fits, strict=True)):
            words = ["" if place else comparison.name, _test(comparison, level)]
            rows.append([*words, _value(fit.m), _value(fit.u), f"{fit.weight:+.1f}"])
    text = (
        "Each adds log2(m / u) for the first level whose test holds. A missing value adds nothing."
    )
    yield TermDescription("Comparisons", text, ("Comparison", "Level", "m", "u", "Bits"), rows)
    forms = {"full": "log2(u / its share of records)", "sqrt": "the square-root form"}
    for form, rule in forms.items():
        if names := [c.name for c in model.spec.comparisons if c.frequency == form]:
            text = f"Agreeing on a rare value weighs more, by {rule}, in {', '.join(names)}."
            yield TermDescription("Value frequencies", text)


def _origins(model: Model) -> Iterator[TermDescription]:
    if model.origins:
        yield TermDescription(
            "Origins",
            f"Values of {', '.join(model.origins.explained)} count as common or rare among the "
            f"records with the same {model.origins.comparison}, not among all.",
        )


def _corrections(model: Model) -> Iterator[TermDescription]:
    rows = []
    for each in model.corrections:
        bits = [value for row in each.bits for value in row]
        ends = each.bits[-1][-1], min(bits), max(bits)
        rows.append([each.first, each.second, *(f"{value:+z.1f}" for value in ends)])
    if rows:
        yield TermDescription(
            "Dependence",
            "These comparisons agree together more, or less, than by chance. Bits are added for "
            "each two of their levels, so that the same evidence does not count twice.",
            ("Comparison", "With", "Both agree", "Least", "Most"),
            rows,
        )


def _non_matches(
    model: Model, found: Lookalikes | None, name: str, who: str
) -> Iterator[TermDescription]:
    if found is None:
        return
    rows = [
        ["" if place else each.name, level.title, f"{found.levels[each.name][-1 - place]:.3g}"]
        for each in model.spec.comparisons
        if each.name in found.levels
        for place, level in enumerate(each.levels)
    ]
    text = (
        f"Non-matches {who} are taken to be {found.share:.3g} of all pairs, with a chance h of "
        "each level. A pair loses weight as far as it is likelier one of these than a match."
    )
    yield TermDescription(name, text, ("Comparison", "Level", "h"), rows)


def _learned(model: Model) -> Iterator[TermDescription]:
    if (learned := model.learned) is None:
        return
    text = (
        f"Learned from {learned.verdicts:,} verdicts, and added to the terms above. A change of "
        f"under {SHOWN:g} bits is not listed."
    )
    rows = [
        [c.subject, c.what, *("" if b is None else f"{b:+z.1f}" for b in (c.before, c.change))]
        for c in changes(model)
        if abs(c.change) >= SHOWN
    ]
    if rows:
        yield TermDescription("Learned terms", text, ("Term", "Level", "Before", "Change"), rows)
    else:
        yield TermDescription("Learned terms", f"{text} {WHY_UNCHANGED}")
    if notes := other_changes(model):
        yield TermDescription("Also learned", " ".join(notes))


def _rivals(model: Model) -> Iterator[TermDescription]:
    if model.spec.has_rivals and model.levels:
        yield TermDescription(
            "Rivals",
            f"An entity has {model.spec.cardinality.rule}, so a pair’s odds are divided by those "
            f"of its records’ other candidates. A pair with none gains {model.unrivalled_bits:.1f} "
            "bits.",
        )


def _test(comparison: Comparison, level: Level) -> str:
    """A level's label, with the test that it stands for unless that was applied elsewhere."""
    if level.label is None or level.always or comparison.subject == f"gamma_{comparison.name}":
        return level.title
    test = level.describe()
    return test if test == level.label else f"{level.label} ({test})"


def _value(parameter: Parameter) -> str:
    origin = "" if parameter.origin == "estimated" else f" ({parameter.origin})"
    return f"{parameter.value:.3g}{origin}"


DESCRIBERS: dict[str, Callable[[Model], Iterator[TermDescription]]] = {
    "prior": _prior,
    "levels": _levels,
    "origins": _origins,
    "corrections": _corrections,
    "lookalikes": lambda model: _non_matches(
        model,
        model.lookalikes,
        "Look-alikes",
        "that share much, such as two people at one address,",
    ),
    "twins": lambda model: _non_matches(
        model, model.twins, "Twins", "that also share a birth date"
    ),
    "learned": _learned,
    "branches": lambda model: _non_matches(
        model, model.branches, "Branches", "that share a name but not an address"
    ),
    "unrivalled_bits": _rivals,
}
