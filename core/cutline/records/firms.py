"""The names of firms and institutions: their legal forms and usual abbreviations."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.records import text
from cutline.records.wording import respell, rewrite, spellings

_USUAL = spellings(
    "ltd limited; inc incorporated; corp corporation corpn; co company; cie compagnie;"
    "pty proprietary; pvt private; ltda limitada; ag aktiengesellschaft;"
    "ab aktiebolag aktiebolaget;"
    "oy osakeyhtio; kg kommanditgesellschaft; bhd berhad; & and; bros brothers; st saint;"
    "international intl; national natl; manufacturing mfg; university univ; institute inst;"
    "department dept; center centre ctr; laboratory lab labs laboratories; association assn;"
    "services svcs; management mgmt; group grp; holdings hldgs; school sch; hospital hosp;"
    "2 ii; 3 iii; 4 iv; 6 vi; 7 vii; 8 viii; 9 ix"
)
_PHRASES = {
    "ltd liability co": "llc",
    "ltd liability partnership": "llp",
    "ltd partnership": "lp",
    "public ltd co": "plc",
    "gesellschaft mit beschrankter haftung": "gmbh",
    "societe anonyme": "sa",
    "sociedad anonima": "sa",
    "sociedad ltda": "sl",
    "societa per azioni": "spa",
    "naamloze vennootschap": "nv",
    "besloten vennootschap": "bv",
    "kabushiki kaisha": "kk",
    "sp zoo": "spzoo",
    "sp z oo": "spzoo",
    "sa de cv": "sadecv",
    "общество с ограниченной ответственностью": "ооо",
}
_LEADING = "ab oy kk pt uab sia ooo oao zao ооо оао зао пао ао тов"
LEGAL_FORMS = (
    f"{_LEADING} ltd inc corp co llc llp lllp lp plc pllc pc cic ulc pty pvt pte sdn bhd gmbh ag"
    " mbh kg kgaa ohg ug gbr ev se sa sas sasu sarl eurl snc cie sprl bvba nv bv vof spa srl sl slu"
    " sau sadecv ltda lda eireli as asa aps oyj ehf ou kft zrt nyrt sro spzoo doo jsc pjsc ojsc tbk"
).split()
"""As `clean_firms` spells them. Those of `_LEADING` may also come before the name."""


def clean_firms(values: pa.Array) -> pa.Array:
    """From folded text."""
    values = text.replace_each(text.replace_each(values, "'`", ""), '.,;:"()/-', " ")
    values = respell(pc.replace_substring(values, "&", " & "), _USUAL, initials=True)
    return text.change(values, text.matches(values, "|".join(_PHRASES)), _shorten)


def _shorten(values: pa.Array) -> pa.Array:
    for phrase, form in _PHRASES.items():
        values = rewrite(values, f"(^| ){phrase}( |$)", rf"\1{form}\2")
    return values


def without_legal_form(values: pa.Array) -> pa.Array:
    """Cleaned names less the legal forms at their ends. A name that is nothing else stays."""
    lists = pc.split_pattern(text.flat(values), " ")
    words, offsets = lists.flatten(), np.asarray(lists.offsets)
    leading, trailing = (
        text.flags(pc.is_in(words, value_set=pa.array(forms)))
        for forms in (["the", *_LEADING.split()], ["&", *LEGAL_FORMS])
    )
    keep, first, last = np.ones(len(words), bool), offsets[:-1], offsets[1:] - 1
    while (ends := trailing[last] & (last > first)).any():
        keep[last[ends]] = False
        last = last - ends
    keep[first[leading[first] & (last > first)]] = False
    offsets = np.append(0, np.cumsum(keep))[offsets].astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, words.filter(keep)), " ")
