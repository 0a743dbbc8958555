"""What a column's header says that it holds, in the common languages and abbreviations.

A meaning is a set of terms: `mailing_address_zipcode` and `Postcode` both mean {postcode}, and
`employer_city` means {employer, city}, which is another thing than {city}. A hint is weaker:
a piece of a header, as in `custfirstnam`, which counts only where the column's values suit it.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from cutline.records.fields import Field

Meaning = frozenset[str]

NAME_PARTS = frozenset({"given", "middle", "family"})

# In order: an earlier phrase takes its words from the later ones. A space in a phrase is optional.
_TERMS = {
    "maiden": r"(maiden|birth|former|previous|prev|prior|other) (last |sur|family )?(names?|nm)"
    r"|(last |sur|family )?name at birth|maiden|nee|geburts name|meisjes naam"
    r"|nom (de )?(naissance|jeune fille)",
    "middle": r"(middle|mid|m|second (fore|given |first )) ?(names?|nm|initials?|init)|middle|mi",
    "family": r"(last|family|sur|l|lst|married) (names?|nm)|name (last|family)|last$|family$"
    r"|(first|second|[pm]aternal|primer|segundo) (surname|apellido)|apellido [pm]aterno"
    r"|(nach|familien) name|nom( de famille| d usage)?|apellidos?|cognome|sobrenome|achternaam"
    r"|e[ft]ter(navn|namn)|sukunimi|nazwisko|фамилия",
    "given": r"(first|given|fore|christian|f|frst) (names?|nm)|name (first|given)|first|given"
    r"|(first )?initials?|vornamen?|prenoms?"
    r"|nombres?|voorna(am|men)|for(navn|namn)|etunimi|imie|имя",
    "suffix": r"(name |generational )?suffix|generation",
    "name": r"(full|whole|complete) name|name|nm|naam|navn|namn|nome|addressee|фио",
    "birthplace": r"(place|town|city) of birth|birth (place|town|city)|pob|geburts ort",
    "birthyear": r"year of birth|birth (year|yr)|yob|(dob|b) (year|yr)|year born|geburts jahr",
    "birth": r"date of birth|(birth|brth|b) (date|day|dt)|d o b|dob|born|birth$|geboren"
    r"|geb(urts|oorte)? datum|(date|fecha|data) (de |di )?(naissance|nacimiento|nascita)",
    "age": r"age( in)?( years| yrs)?|alter|edad|eta|leeftijd",
    "sex": r"sex|gender|geschlecht|sexe|sexo|sesso|geslacht",
    "nationality": r"nationality|citizenship|country of (birth|origin|citizenship)|birth country"
    r"|nationalite|nacionalidad|staatsangehorigkeit",
    "ethnicity": r"(race )?ethnic(ity| group)|race",
    "email": r"e mail( address)?",
    "postcode": r"(post|postal|zip) (code|cd)|zip ?5?|pcode|plz|postleitzahl|cod(e|igo) postal",
    "city": r"city|town|ort|wohnort|stadt|ville|ciudad|citta|woonplaats",
    "housenumber": r"(house|street|building|hse) (number|num|no|nr)|haus (nummer|nr)",
    "street": r"street( name)?(?! address)|strasse|rue|calle|straat",
    "address": r"(street )?(address|addr)( line)?( 1)?|adresse|anschrift|direccion",
    "phone": r"(tele)?phone|tel|telefono?",
    "ssn": r"ssn|soc(ial)? sec(urity)?( id)?",
    "firm": r"company|business|firm|firma|organi[sz]ation|org",
}
_SPACE = re.compile(r" (?!\?)")
_PHRASES = [
    (term, re.compile(rf"(?<!\S)(?:{_SPACE.sub(' ?', phrases)})(?!\S)"))
    for term, phrases in _TERMS.items()
]
_HINTS = {
    "given": r"first|given|fore|christian|vorname|pr[eé]nom|nombre|voornaam",
    "family": r"last|surn|family|nachname|^nom\b|apellido|cognome|achternaam",
    "name": r"name|naam|navn|namn|nazw|nome?(?![a-z])|company|firm|имя|фио|назван|姓名|氏名",
    "birth": r"^(?!.*(place|ort|lieu|lugar|name|country)).*(birth|dob|born|geb|nais|naci)",
    "date": r"(?<![a-z])(do[bd]|born|died)(?![a-z])|(?<!di)date|datum|fecha|birthday",
    "place": r"add?ress(?!ee)|street|city|town|suburb|county|region",
    "address": r"add?r(?!essee)|street|stra(ss|ß)e|direcci|indirizzo|адрес|地址|住所",
    "postcode": r"post.?(al)?.?code|zip|plz|postleitzahl|code.?postal|codigo.?postal",
    "firm": r"compan|firm|business|employer|organi[sz]|institut|affiliat|supplier|vendor"
    r"|manufacturer|assignee|agency|trading|raison.?soc|razon.?soc|unternehmen|empresa|bedrijf",
    "official number": r"(?<![a-z])(ssn|nino|nhs|vat|bsn|cpf|dni|pesel)(?![a-z])|soc\w*.?sec"
    r"|passport|personnummer|(tax|national|company).?(id|no|number)(?![a-z])|инн",
    "quantity": r"amount|price|total|value|income|salary|turnover|hours|age\b|year",
}
_EMPTY = re.compile(
    r"of|the|number|num|no|nr|code|cd|txt|str|value|std|clean|raw|mailing|mail|home|residential"
    r"|residence|res|current|usual|main|primary|legal|person|pers|patient|pat|pt|customer|cust"
    r"|client|member|applicant|respondent|resident|voter|student|employee|contact"
)
PLACES = frozenset({"housenumber", "street", "unit", "city", "state", "postcode", "country"})
_RELATED = {
    **{part: {"name"} for part in NAME_PARTS},
    **{other: {"name", "family"} for other in ("maiden", "suffix")},
    "name": set(NAME_PARTS),
    **{part: {"address"} for part in ("housenumber", "street")},
    "address": {"street"},
    "birth": {"age", "birthyear"},
    "birthyear": {"age", "birth"},
    "age": {"birth", "birthyear"},
}
"""Columns that a drafted spec compares with each other, though they are not the same."""


@lru_cache(maxsize=4096)
def meaning(header: str) -> Meaning:
    """The terms of a header, less the words that add nothing to them."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", header[:200])
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced).casefold())
    rest, terms = " ".join(re.findall(r"[^\W_]+", plain)), set[str]()
    for term, phrase in _PHRASES:
        rest, found = phrase.subn("|", rest)
        if found:
            terms.add(term)
    words = set(rest.split()) - {"|"}
    terms |= {word for word in words if not _EMPTY.fullmatch(word)}
    if terms & PLACES:
        terms.discard("address")
    if terms & {"firm", *PLACES}:
        terms.discard("name")
    return frozenset(terms or words)


def role(header: str) -> str | None:
    """The one known term that a header comes to, such as `given`, if it says nothing else."""
    terms = {term for term in meaning(header) if not term.isdigit()}
    return next(iter(terms)) if len(terms) == 1 and terms <= _TERMS.keys() else None


def known_terms(header: str) -> Meaning:
    return meaning(header).intersection(_TERMS)


def hints_at(header: str, what: str) -> bool:
    return re.search(_HINTS[what], header.lower()) is not None


def hinting_at(headers: Collection[str], what: str) -> list[str]:
    """Those that hint at it, or else those that have it as their role, as `fname` has `given`."""
    return [h for h in headers if hints_at(h, what)] or [h for h in headers if role(h) == what]


def unrelated(own: Collection[str], others: Collection[str]) -> list[str]:
    """The columns of one file that nothing in the others can be compared with."""
    roles = {role(name) for name in others}
    alone = [n for n in own if n not in others and not roles & _RELATED.get(role(n) or "", set())]
    surnames = sorted(sum(role(name) == "family" for name in side) for side in (own, others))
    return [name for name in alone if surnames != [1, 2] or role(name) != "family"]


def is_place(field: Field) -> bool:
    """Whether the field changes when someone moves."""
    terms = {"address", "street", "housenumber", "city", "postcode", "phone"}
    return field.kind in ("address", "postcode") or bool(known_terms(field.name) & terms)
