"""How a learned model differs from the unsupervised one beneath it, term by term."""

from dataclasses import dataclass

from cutline.engine.model.model import Model

SHOWN = 0.05
WHY_UNCHANGED = (
    "No weight has changed. Either the verdicts agree with the model, or they are too few to "
    "make a change safe. They are kept, and count again with further answers."
)


@dataclass(frozen=True)
class TermChange:
    """In bits. `before` is None for a term that the unsupervised model lacks."""

    subject: str
    what: str
    before: float | None
    change: float


def changes(model: Model) -> list[TermChange]:
    if (learned := model.learned) is None:
        return []
    prior = model.prior_bits if model.spec.weight_includes_prior else 0.0
    found = [TermChange("Prior", "every pair", prior, learned.shift)]
    for comparison in model.scored_spec.comparisons:
        name, fits = comparison.name, model.levels.get(comparison.name)
        if bits := learned.levels.get(name):
            for gamma in reversed(range(len(comparison.levels))):
                before = fits[gamma].weight if fits else None
                found.append(TermChange(name, comparison.level(gamma).title, before, bits[gamma]))
            found.append(TermChange(name, "missing", 0.0 if fits else None, bits[-1]))
    for joint in learned.joints:
        most = max((bits for row in joint.bits for bits in row), key=abs)
        found.append(TermChange(f"{joint.first} × {joint.second}", "both agree", None, most))
    return found


def other_changes(model: Model) -> list[str]:
    """Sentences on what is not a number of bits: factors, blocking and grouping."""
    if (learned := model.learned) is None:
        return []
    notes = []
    factors = [f"{name} by {by:.2f}" for name, by in learned.frequency.items() if round(by, 2) != 1]
    if factors:
        notes.append(f"Frequency adjustments are multiplied: {', '.join(factors)}.")
    if round(learned.lookalikes, 2) != 1:
        notes.append(f"The look-alikes’ term is multiplied by {learned.lookalikes:.2f}.")
    if learned.blocking:
        notes.append(f"Blocking also uses: {'; '.join(map(str, learned.blocking))}.")
    if (cohesion := model.grouping.cohesion) != learned.cohesion_before:
        notes.append(
            f"Two groups now need a mean match probability of {cohesion:g} to merge, where they "
            f"needed {learned.cohesion_before:g}."
        )
    return notes
