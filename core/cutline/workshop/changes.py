"""What differs between two specs, and between two versions of m and u."""

from dataclasses import dataclass

from cutline.engine.model.model import LevelFit, Model
from cutline.spec.edits import all_fields, fixed_values, revise, unfixed
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec

_SETTINGS = {
    "weight_includes_prior": "Prior counted in the weight",
    "refine": "Refined by estimation",
    "lookalikes": "Look-alikes allowed for",
    "classic_em": "Estimated by classic EM",
    "rivals": "Rivals as evidence",
    "within_sources": "Duplicates within each file",
}
"""The settings whose own names say too little."""


@dataclass(frozen=True)
class LevelChange:
    """One level in two models. None means that the model lacks it."""

    comparison: str
    level: str
    before: LevelFit | None
    after: LevelFit | None

    @property
    def bits(self) -> float | None:
        return self.after.weight - self.before.weight if self.before and self.after else None


def titles(comparison: Comparison) -> list[str]:
    """The levels' titles, the strongest first. One that is repeated gets its position."""
    plain = [level.title for level in comparison.levels]
    return [f"{t} ({n + 1})" if t in plain[:n] else t for n, t in enumerate(plain)]


def level_fits(model: Model) -> dict[tuple[str, str], LevelFit]:
    """Every level under its comparison's name and its own title, the strongest first."""
    return {
        (comparison.name, title): fit
        for comparison in model.spec.comparisons
        if comparison.name in model.levels
        for title, fit in zip(titles(comparison), model.levels[comparison.name][::-1], strict=True)
    }


def level_changes(before: Model, after: Model) -> list[LevelChange]:
    old, new = level_fits(before), level_fits(after)
    keys = list(new | old)
    names = [name for name, _ in keys]
    keys.sort(key=lambda key: names.index(key[0]))
    return [LevelChange(*key, old.get(key), new.get(key)) for key in keys]


def spec_changes(before: Spec, after: Spec) -> list[str]:
    """A line for each difference."""
    lines = []
    old_fields, new_fields = ({f.name: f for f in all_fields(spec)} for spec in (before, after))
    for name in old_fields | new_fields:
        if old_fields.get(name) != new_fields.get(name):
            lines.append(f"Field {name} {_verb(name in old_fields, name in new_fields)}")
    old, new = ({c.name: c for c in spec.comparisons} for spec in (before, after))
    for name in old | new:
        if name not in old or name not in new:
            lines.append(f"Comparison {name} {_verb(name in old, name in new)}")
        elif old[name] != new[name]:
            lines += _comparison_changes(old[name], new[name])
    old_fixed, new_fixed = fixed_values(before), fixed_values(after)
    lines += [f"Fixed {k} at {v:g}" for k, v in new_fixed.items() if old_fixed.get(k) != v]
    lines += [f"No longer fixed: {name}" for name in old_fixed if name not in new_fixed]
    for pair in dict.fromkeys((*before.interactions, *after.interactions)):
        was, now = pair in before.interactions, pair in after.interactions
        if was != now:
            lines.append(f"Two-way correction of {' and '.join(pair)} {_verb(was, now)}")
    if before.blocking != after.blocking:
        lines.append(f"Blocking: {'; '.join(map(str, after.blocking)) or 'chosen automatically'}")
    if before.matchkeys != after.matchkeys:
        lines.append(f"Matchkeys: {'; '.join(map(str, after.matchkeys)) or 'none'}")
    for name, value in after:
        earlier = getattr(before, name)
        if value != earlier and name != "prior" and not isinstance(value, tuple):
            title = _SETTINGS.get(name, name.replace("_", " ").capitalize())
            lines.append(f"{title}: {_word(earlier)} → {_word(value)}")
    return lines


def _comparison_changes(before: Comparison, after: Comparison) -> list[str]:
    lines = []
    old, new = ([level.describe() for level in each.levels] for each in (before, after))
    gone, added = ([test for test in a if test not in b] for a, b in ((old, new), (new, old)))
    if gone and added:
        lines.append(f"{after.name}: {', '.join(gone)} → {', '.join(added)}")
    elif gone or added:
        lines.append(f"{after.name}: {', '.join(gone or added)} {_verb(bool(gone), bool(added))}")
    elif old != new:
        lines.append(f"{after.name}: levels reordered")
    if before.frequency != after.frequency:
        lines.append(f"{after.name}: frequency {before.frequency} → {after.frequency}")
    if before.personal != after.personal:
        lines.append(f"{after.name}: {'now' if after.personal else 'no longer'} personal")
    # Fixed values have lines of their own.
    bare = (revise(each, levels=unfixed(each.levels)) for each in (before, after))
    return lines or ([f"Comparison {after.name} changed"] if len(set(bare)) > 1 else [])


def _verb(was: bool, now: bool) -> str:
    return "changed" if was and now else "added" if now else "removed"


def _word(value: object) -> str:
    return "yes" if value is True else "no" if value is False else str(value)
