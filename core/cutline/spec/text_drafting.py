"""What the other columns of a job change about how its text is compared."""

from collections import Counter

from cutline.records.fields import Field
from cutline.records.meanings import PLACES, meaning
from cutline.spec.defaults import cut_off_levels, draft_comparison
from cutline.spec.drafting import Drafting
from cutline.spec.levels import Condition, Level
from cutline.spec.sites import names_sites
from cutline.spec.texts import same_street

CUT_OFF = 20
"""Text that is cut to this many characters or fewer keeps too few whole words for a cosine."""
WEAK = 0.4
"""Levels with a lower share of matches hold mostly chance neighbours, however large the entity."""

_PART = Level(
    # The cosine comes first because it rules out nearly every pair at no further cost.
    all=(
        Condition(metric="grams", cut=0.2),
        Condition(any=(Condition(metric="start", cut=1), Condition(metric="overlap", cut=1))),
    ),
    label="one is part of the other",
    match_share=0.9,
    frequency_weight=0,
)


def draft_texts(draft: Drafting) -> None:
    fields = [field for field in draft.fields.values() if field.name in draft.comparisons]
    addresses = [field for field in fields if field.kind == "address"]
    for field in fields if len(fields) > 1 else ():
        if field.kind == "text" and _is_cut_off(draft, field):
            draft.put(field, draft_comparison(field, cut_off_levels()))
        elif field.kind == "text":
            _weigh_by_frequency(draft, field, every_level=bool(addresses))
    if addresses:
        _draft_places(draft, fields, addresses)


def _is_cut_off(draft: Drafting, field: Field) -> bool:
    """Whether a source's values, of many lengths, pile up at one that few pass."""
    for sample in draft.by_source(draft.samples[field.inputs[0]]):
        if sample.share(r"(?s)\D*\d.*") > 0.5:  # Numbers have their own usual width.
            continue
        lengths = Counter(map(len, sample.counts))
        width, full = lengths.most_common(1)[0]
        piled = full >= max(lengths.total() / 4, 8 * lengths[width + 1], 30)
        if piled and width <= CUT_OFF and sum(length < width for length in lengths) >= 5:
            return True
    return False


def _weigh_by_frequency(draft: Drafting, field: Field, every_level: bool) -> None:
    """Many close neighbours may be one large entity, but beside an address they are a chain."""
    comparison = draft.comparisons[field.name]
    levels = list(comparison.levels)
    if any(level.match_share for level in levels):
        # It outranks a looser cosine, at which each may have a word that the other lacks.
        levels.insert(2, _PART)
    for place, level in enumerate(levels):
        if level.match_share and (every_level or level.match_share < WEAK):
            levels[place] = level.model_copy(update={"frequency_weight": 1.0})
    draft.put(field, comparison.model_copy(update={"levels": tuple(levels)}))


def _draft_places(draft: Drafting, fields: list[Field], addresses: list[Field]) -> None:
    """Where each record is a place, its address says which."""
    kinds = ("address", "postcode", "point", "category")
    if all(field.kind in kinds or meaning(field.name) & PLACES for field in fields):
        # Another number is then another place, however near.
        for field in addresses:
            comparison = draft.comparisons[field.name]
            levels = tuple(level for level in comparison.levels if level not in same_street())
            draft.put(field, comparison.model_copy(update={"levels": levels}))
    # The sites of one firm share its name and often its phone: they are the look-alikes.
    names = [f for f in fields if draft.is_personal(f) and not f.part]
    for field in names or [f for f in fields if f.kind == "text"][:1]:
        if names_sites(draft, field, addresses[0]):
            comparison = draft.comparisons[field.name]
            draft.comparisons[field.name] = comparison.model_copy(update={"personal": False})
            draft.put(addresses[0], draft.comparisons[addresses[0].name], personal=True)
