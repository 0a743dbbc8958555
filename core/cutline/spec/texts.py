"""Columns of several words: whether they hold firms, addresses or other text, and their levels."""

import re
from statistics import fmean

import pyarrow as pa

from cutline.records.addresses import STREET_TYPES
from cutline.records.clean import clean
from cutline.records.fields import Field, Kind
from cutline.records.firms import LEGAL_FORMS
from cutline.spec.kinds import ColumnSample
from cutline.spec.levels import Condition, Level

PROSE = 120
"""Text that is longer than this on average is compared by its words, not their spelling."""
READ = 2_000
"""The characters of such a text that are compared."""

_FIRM_NAME = re.compile(
    r"compan|firm|business|employer|organi[sz]|institut|affiliat|supplier|vendor|manufacturer"
    r"|assignee|agency|trading|raison.?soc|razon.?soc|unternehmen|empresa|bedrijf"
)
_ADDRESS_NAME = re.compile(r"add?r(?!essee)|street|stra(ss|ß)e|direcci|indirizzo|адрес|地址|住所")
_STREET = rf"(?s)(?=.*\d)(.*\W)?({'|'.join(STREET_TYPES)})\b.*"

_SHARES = {0.9: 0.95, 0.8: 0.9, 0.7: 0.8, 0.6: 0.7, 0.5: 0.5, 0.4: 0.35, 0.3: 0.15, 0.2: 0.03}
"""For each cut of a cosine, the first guess at the share of its pairs that are matches."""


def text_kind(sample: ColumnSample, kind: Kind) -> Kind:
    """The kind of a column that is otherwise taken for `kind`."""
    name = sample.name.lower()
    if kind not in ("name", "text", "list"):
        return kind
    if fmean(map(len, sample.values)) > PROSE:
        return "list" if kind == "list" and sample.share(r"(?s)\[.*") > 0.5 else "text"
    if kind == "list":
        return kind
    if sample.share(_STREET) >= 0.5 or (
        _ADDRESS_NAME.search(name) and sample.share(r".*\d.*") > 0.3
    ):
        return "address"
    names = clean(pa.array(sample.values), Field(name=name, kind="firm")).text.drop_null()
    endings = [words[-1] for value in names.to_pylist() if len(words := value.split()) > 1]
    formed = sum(ending in LEGAL_FORMS for ending in endings) / len(sample.values)
    return "firm" if formed >= 0.1 or _FIRM_NAME.search(name) else kind


def is_description(sample: ColumnSample) -> bool:
    """Whether the values are too long, or have too many numbers, to be anybody's name."""
    return sample.share(r"(?s)(\S+\s+){6}.*|.*\d.*") > 0.4


def text_levels(kind: Kind, sample: ColumnSample | None = None) -> tuple[Level, ...]:
    """The levels below exact agreement."""
    if kind == "address":
        return (
            *(_alike("grams", cut, same_numbers=True) for cut in (0.8, 0.6, 0.4)),
            *(_alike("grams", cut, share=0.01) for cut in (0.5, 0.25)),
        )
    if sample and fmean(map(len, sample.values)) > PROSE:
        return tuple(_alike("words", cut, (f"prefix:{READ}",)) for cut in (0.8, 0.6, 0.4, 0.3, 0.2))
    if kind == "firm":
        bare = ("no_legal_form",)
        same = Level(
            metric="exact",
            steps=bare,
            label="same but for legal form",
            match_share=0.95,
            frequency_weight=0,
        )
        return (same, *(_alike("grams", cut, bare) for cut in _SHARES))
    return tuple(_alike("grams", cut) for cut in _SHARES)


def _alike(
    metric: str,
    cut: float,
    steps: tuple[str, ...] = (),
    same_numbers: bool = False,
    share: float | None = None,
) -> Level:
    """Rarity is part of a cosine, so its levels take no frequency adjustment."""
    label = f"{'words' if metric == 'words' else 'spelling'} {cut:.0%} alike"
    level = Level(label=label, match_share=share or _SHARES[cut], frequency_weight=0)
    if not same_numbers:
        return level.model_copy(update={"metric": metric, "cut": cut, "steps": steps})
    tests = Condition(metric=metric, cut=cut, steps=steps), Condition(metric="numerals", cut=0)
    return level.model_copy(update={"all": tests, "label": f"{label}, numbers agree"})
