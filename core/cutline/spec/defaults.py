"""The levels that each kind of field gets when nobody has chosen any."""

from cutline.records.fields import Field, Key, Kind
from cutline.spec.levels import Comparison, Condition, Level
from cutline.spec.texts import text_levels

NICKNAME = Level(metric="shared", cut=1, steps=("nickname",), label="nickname")
SUFFIX_LEVELS = Level(metric="overlap", cut=1, label="same"), Level(m=1e-6)
"""Jr against Sr. Estimation cannot learn that m, as it would take father and son for a match."""


def is_drafted_suffix(comparison: Comparison) -> bool:
    return comparison.levels == SUFFIX_LEVELS


def _test(metric: str, cut: float, label: str | None = None) -> Level:
    return Level(metric=metric, cut=cut, label=label)


def _same(step: str, label: str) -> Level:
    return Level(metric="exact", steps=(step,), label=label)


def kind_levels(kind: Kind) -> tuple[Level, ...]:
    one, two = _test("damerau", 1, "one edit"), _test("damerau", 2, "two edits")
    match kind:
        case "name":
            # Two initials are one edit apart too, but have nothing in common.
            slip = Condition(metric="damerau", cut=1), Condition(metric="jaro", cut=0.5)
            slips = Condition(metric="damerau", cut=2), Condition(metric="jaro", cut=0.6)
            return (
                Level(all=slip, label="one edit"),
                _test("start", 1, "shortened"),
                _test("jaro_winkler", 0.88, "very similar"),
                _same("phonetic", "sounds alike"),
                _test("jaro_winkler", 0.8, "similar"),
                Level(all=slips, label="two edits"),
            )
        case "text" | "firm" | "address" | "prose":
            return text_levels(kind)
        case "code":
            return (one, two)
        case "postcode":
            return (one, _same("drop_last:2", "same sector"), two, _same("prefix:2", "same area"))
        case "email":
            # Addresses are made of names, so looser levels would only count the names again.
            return (one, _same("user", "same user"), two, _test("damerau", 4, "a few edits"))
        case "date":
            return (
                one,
                _same("either_order", "day and month swapped"),
                _test("gap", 45, "within 45 days"),
                two,
                _test("gap", 410, "within about a year"),
            )
        case "number":
            cuts = (0.01, 0.03, 0.1, 0.3)
            return tuple(_test("relative_gap", cut, f"within {cut:.0%}") for cut in cuts)
        case "list":
            return (
                _test("words", 0.7, "most items, by rarity"),
                _test("words", 0.4, "some items, by rarity"),
                _test("shared", 1, "an item"),
            )
        case "point":
            return tuple(_test("km", cut, f"within {cut:g} km") for cut in (0.1, 1, 10, 100))
        case "category":
            return ()


def draft_comparison(field: Field, levels: tuple[Level, ...] | None = None) -> Comparison:
    """Exact agreement, then the usual levels of the field's kind unless others are given."""
    levels = kind_levels(field.kind) if levels is None else levels
    if field.synonyms:
        levels = (_same("synonym", "synonyms"), *levels)
    return Comparison(name=field.name, levels=(Level(metric="exact"), *levels), frequency="full")


def cut_off_levels() -> tuple[Level, ...]:
    """For short text whose end was cut off, so that its start says most."""
    return (
        _test("damerau", 2, "two edits"),
        _test("overlap", 1, "all words of one"),
        _test("jaro_winkler", 0.92, "very similar"),
        _test("jaro_winkler", 0.85, "similar"),
        _test("jaccard", 0.5, "most words"),
        _test("shared", 1, "a word"),
    )


def phone_levels() -> tuple[Level, ...]:
    """For numbers that are written with and without their country's code."""
    return (_same("suffix:8", "same last 8 digits"), *kind_levels("code"))


def close_levels(unit: str, directed: bool) -> tuple[Level, ...]:
    """For values packed so tightly that a typing error is no evidence, but being near is.

    Between two files, one may trail the other, so the two directions are told apart.
    """
    words = {"rise": "later by", "fall": "earlier by"} if directed else {"gap": "within"}
    return tuple(
        _test(metric, cut, f"{word} {cut} {unit}{'s' if cut > 1 else ''}")
        for cut in (1, 4, 10, 30)
        for metric, word in words.items()
    )


def with_swap(comparison: Comparison, other: str, both: bool) -> Comparison:
    """Add a weakest level for a value found in the other field: in `both` records, or either."""
    ours = comparison.subject
    crossed = tuple(
        Condition(metric="damerau", cut=1, field=a, other=b)
        for a, b in ((ours, other), (other, ours))
    )
    swap = (
        Level(all=crossed, label=f"swapped with {other}")
        if both
        else Level(any=crossed, label=f"found in {other}")
    )
    levels = (*comparison.levels[:-1], swap, comparison.levels[-1])
    return comparison.model_copy(update={"levels": levels, "needs": ((Key(field=ours),),)})
