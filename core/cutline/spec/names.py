"""Drafting for people's names: which column holds which part, and how each is compared.

A whole name is split, since relatives share one part of it and differ in the other.
"""

import re
from itertools import combinations

import pyarrow as pa

from cutline.records.clean import clean
from cutline.records.fields import Field, Key, Order, Part
from cutline.records.meanings import known_terms, meaning
from cutline.records.names import TITLES
from cutline.records.nicknames import given_names, standard_list
from cutline.spec.defaults import NICKNAME, SUFFIX_LEVELS, draft_comparison, kind_levels, with_swap
from cutline.spec.drafting import Drafting
from cutline.spec.kinds import MOST, ColumnSample
from cutline.spec.levels import Comparison, Condition, Level
from cutline.spec.redundancy import swap_score

KNOWN = 0.3
"""The share of a column's values that are well-known given names, if it holds people."""
SOME = 0.05

_WORD = re.compile(r"[^\W\d_]+")
_FEW_WORDS, _TWO_OR_THREE = (rf"[^\d\s,]+([ ,]+[^\d\s,]+){{1,{more}}}" for more in (5, 2))


def draft_names(draft: Drafting) -> None:
    """Give the name columns their parts and levels."""
    columns = _part_columns(draft)
    whole = _whole_name(draft, [*columns["given"], *columns["family"]])
    order = _order(draft, whole, columns) if whole else None
    if whole:
        draft.drop(whole)
    found: dict[Part, Field] = {}
    for part, own in columns.items():
        readings = [
            draft.field_of(*names, kind="name", part=part) for names in _layouts(draft, own)
        ]
        if whole and (part != "middle" or _has_middle_names(draft, whole)):
            readings.append(draft.field_of(whole, kind="name", part=part, whole=order))
        if readings and (
            part == "middle" or draft.is_shared(n for r in readings for n in r.inputs)
        ):
            name = None if own else draft.free_name(f"{whole}_{part}")
            found[part] = draft.first_of(readings, name)

    maiden = [
        draft.field_of(name, kind="name", part="family")
        for name in [*columns["family"], *draft.columns("maiden")]
        if "family" in found
        and name not in found["family"].all_inputs
        and _is_worded(draft.samples[name])
    ]
    middle = [found["middle"]] if "middle" in found else []
    for field in [*found.values(), *maiden]:
        values = _values(draft, field)
        if field.part == "given" and any(value in given_names() for value in values):
            field = field.model_copy(update={"nicknames": standard_list()})
        elsewhere = []
        if field == found.get("family"):
            elsewhere = maiden + middle * bool(whole)
        elif field.part == "given":
            elsewhere = [m for m in middle if any(len(value) > 2 for value in _values(draft, m))]
        shared = draft.is_shared(field.all_inputs)
        comparison = _comparison(field, values, elsewhere) if shared else None
        draft.put(field, comparison, personal=field.part == "given" and bool(whole))
    _draft_swap(draft, found.get("given"), found.get("family"))
    for name in draft.columns("sex"):
        if name in draft.fields and len(draft.samples[name].counts) <= 20:
            field = draft.field_of(name, kind="category", part="sex")
            draft.put(field, draft_comparison(field))
    if found:
        _draft_suffix(draft, list(dict.fromkeys(n for f in found.values() for n in f.all_inputs)))
    read = {name for comparison in draft.comparisons.values() for name in comparison.fields}
    for field in [*middle, *maiden]:
        if field.name not in read:
            draft.drop(field.name)


def _layouts(draft: Drafting, columns: list[str]) -> list[list[str]]:
    """The first column, unless one file has two surname columns where another has one."""
    alone = [name for name in columns if not draft.is_shared([name])]
    if len(alone) == len(columns) == 3:
        for pair in combinations(alone, 2):
            if not draft.is_shared(pair):
                return [[name for name in alone if name not in pair], list(pair)]
    return [[name] for name in columns[:1]]


def _is_worded(sample: ColumnSample) -> bool:
    return sample.share(r"[^\d@]{1,60}") >= MOST


def _known(sample: ColumnSample, place: int = 0) -> float:
    """The share of the values with a title, or with a well-known given name at this place."""

    def is_known(words: list[str]) -> bool:
        return bool(words) and (words[place] in given_names() or words[0] in TITLES)

    turned = (" ".join(reversed(value.split(",", 1))) for value in sample.values)
    return sum(is_known(_WORD.findall(value)) for value in turned) / len(sample.values)


def _part_columns(draft: Drafting) -> dict[Part, list[str]]:
    """By their headers, or else a column of well-known given names and the names beside it."""
    parts: tuple[Part, ...] = ("given", "middle", "family")
    found = {p: [n for n in draft.columns(p) if _is_worded(draft.samples[n])] for p in parts}
    others = [f.name for f in draft.fields.values() if f.kind == "name" and not f.without]
    others = [name for name in others if known_terms(name) <= {"name"}]
    if not found["given"]:
        personal = [name for name in others if draft.comparisons[name].personal]
        found["given"] = [name for name in personal if _known(draft.samples[name]) >= KNOWN]
    if found["given"] and not found["family"]:
        given = draft.samples[found["given"][0]]
        # Beside `Vorname`, a plain `Name` is the family name.
        others = [name for name in others if name != given.name]
        named = [n for n in others if meaning(n) == {"name"}]
        found["family"] = named or [n for n in others if swap_score(given, draft.samples[n])]
    if not (found["given"] and found["family"]):
        # Alone, `nom` or `nombre` may be a whole name, or a firm's.
        for part in ("given", "family"):
            found[part] = [n for n in found[part] if draft.samples[n].share(_FEW_WORDS) < MOST]
    return found


def _whole_name(draft: Drafting, parts: list[str]) -> str | None:
    """A column of people's whole names that the columns of parts do not already cover."""
    marked = [c.name for c in draft.comparisons.values() if c.personal and c.name in draft.samples]
    is_person = bool(parts or draft.columns("birth", "birthyear", "sex", "age"))
    for name in dict.fromkeys([*draft.columns("name"), *marked]):
        sample = draft.samples[name]
        is_firm = name in draft.fields and draft.fields[name].kind == "firm"
        if name in parts or is_firm or sample.share(_FEW_WORDS) < MOST:
            continue
        known = max(_known(sample), _known(sample, -1))
        if is_person or known >= KNOWN * 1.5 or sample.share(_TWO_OR_THREE) >= 0.95:
            filled = draft.records.filled([name])
            if (filled & ~draft.records.filled(parts)).sum() >= SOME * filled.sum():
                return name
    return None


def _order(draft: Drafting, whole: str, columns: dict[Part, list[str]]) -> Order:
    """Which end of the names looks more like given names: the other file's, or well-known ones."""
    given = {value for name in columns["given"] for value in draft.samples[name].values}
    family = {value for name in columns["family"] for value in draft.samples[name].values}
    given = set(given or given_names()) - family
    names = [_WORD.findall(value) for value in draft.samples[whole].values if "," not in value]
    names = [kept for words in names if (kept := [word for word in words if word not in TITLES])]
    first, last = (
        sum((words[a] in given) + (words[b] in family) for words in names)
        for a, b in ((0, -1), (-1, 0))
    )
    return "family first" if last > 2 * first + 0.1 * len(names) else "given first"


def _has_middle_names(draft: Drafting, whole: str) -> bool:
    middle = draft.field_of(whole, kind="name", part="middle", whole="given first")
    return len(_values(draft, middle)) >= 0.01 * len(draft.samples[whole].values)


def _values(draft: Drafting, field: Field) -> list[str]:
    """What the field makes of the samples."""
    cleaned = (
        clean(pa.array(draft.samples[each.inputs[0]].values), each).text.drop_null()
        for each in field.readings
    )
    return [value for values in cleaned for value in values.to_pylist()]


def _comparison(field: Field, values: list[str], elsewhere: list[Field]) -> Comparison:
    """`elsewhere` are fields in which the other record may have this name."""
    slip, *looser = kind_levels("name")
    levels = [slip]
    if field.nicknames:
        levels.append(NICKNAME)
    if any(" " in value for value in values):
        core = {"cut": 1, "steps": ("no_particles",)}
        levels.append(Level(metric="overlap", label="part of a double name", **core))
        looser.insert(2, Level(metric="shared", label="one name of two", **core))
    for other in elsewhere:
        sides = (field.name, other.name), (other.name, field.name)
        crossed = tuple(Condition(metric="exact", field=a, other=b) for a, b in sides)
        looser.append(Level(any=crossed, label=f"same as the other’s {other.name}"))
    comparison = draft_comparison(field, (*levels, *looser))
    needs = ((Key(field=field.name),),) if elsewhere else ()
    return comparison.model_copy(update={"needs": needs})


def _draft_swap(draft: Drafting, given: Field | None, family: Field | None) -> None:
    """Levels for two names that are typed in each other's place."""
    if given and family:
        first, second = given.name, family.name
    else:
        names = [f.name for f in draft.fields.values() if f.kind == "name" and not f.without]
        samples = [draft.samples[n] for n in names if n in draft.samples and n in draft.comparisons]
        scored = [(swap_score(a, b), a.name, b.name) for a, b in combinations(samples, 2)]
        score, first, second = max(scored, default=(0.0, "", ""))
        if not score:
            return
    draft.comparisons[first] = with_swap(draft.comparisons[first], second, both=False)
    draft.comparisons[second] = with_swap(draft.comparisons[second], first, both=True)


def _draft_suffix(draft: Drafting, columns: list[str]) -> None:
    """Jr against Sr, and twin A against twin B, from a column of its own or from the names."""
    own = [draft.field_of(name, kind="name", part="suffix") for name in draft.columns("suffix")]
    readings = own + [
        draft.field_of(name, kind="name", part="suffix", whole="given first") for name in columns
    ]
    # Too few may have one for a sample to show it.
    suffixes = {
        r: set(clean(draft.distinct(r.name), r).text.drop_null().to_pylist()) for r in readings
    }
    readings = [reading for reading in readings if suffixes[reading]]
    if len(set().union(*suffixes.values())) < 2:
        return
    field = draft.first_of(readings, None if readings[0] in own else draft.free_name("suffix"))
    draft.put(field, Comparison(name=field.name, levels=SUFFIX_LEVELS), personal=True)
