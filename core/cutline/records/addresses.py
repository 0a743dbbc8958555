"""Street addresses: street types, compass points, ordinals and flat numbers."""

import pyarrow as pa
import pyarrow.compute as pc

from cutline.records import text
from cutline.records.wording import respell, rewrite, spellings

_STREETS = (
    "st street saint; str strasse; rd road; ave avenue av avenida avda; blvd boulevard bd boul bvd;"
    "dr drive drv; ln lane; ct court crt; pl place; sq square; ter terrace tce terr; cl close;"
    "cres crescent cr; hwy highway; pkwy parkway pky; cir circle; cct circuit; gdns gardens;"
    "gr grove; pde parade; trl trail; plz plaza; expy expressway; rte route; way wy; aly alley;"
    "ul ulica; ул улица; пр проспект; пер переулок"
)
STREET_TYPES = (*_STREETS.replace(";", " ").split(), "rue", "via", "calle", "rua", "weg", "platz")
_USUAL = spellings(
    f"{_STREETS}; n north; s south; e east; w west; ne northeast; nw northwest; se southeast;"
    "sw southwest; mt mount; ft fort; bldg building; fl floor flr; 1st first; 2nd second;"
    "3rd third; 4th fourth; 5th fifth; 6th sixth; 7th seventh; 8th eighth; 9th ninth; 10th tenth;"
    "# apt apartment flat unit suite ste room rm appt кв"
)


def clean_addresses(values: pa.Array) -> pa.Array:
    """From folded text. Flat 2, Apt 2 and Suite #2 all become `#2`."""
    values = text.replace_each(text.replace_each(values, "'`", ""), '.,;:"()', " ")
    # German joins the street's type to its name.
    values = rewrite(values, r"([a-z]{3})-?(strasse|str)\b", r"\1 str")
    values = rewrite(respell(values, _USUAL), r"#[# ]+", "#")
    return rewrite(values, r"\bp o box\b", "po box")


def split_street_type(cleaned: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each address without its street's type, which people often leave out, and that type.

    The type follows a name, so the `st` of `12 st marys` is none.
    """
    pattern = rf"^(?P<name>.*\pL\S*) (?P<type>{'|'.join(STREET_TYPES)})(?P<rest> .*)?$"
    name, kind, rest = pc.extract_regex(cleaned, pattern).flatten()
    joined = pc.binary_join_element_wise(name, rest, pa.scalar("", name.type))
    return pc.coalesce(joined, cleaned), kind
