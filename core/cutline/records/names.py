"""People's names as they are recorded, reduced to one part: given, middle, family or suffix.

Titles and honours go. So does a stand-in for a given name, such as `Baby Girl`. The suffix is what
tells relatives of one name apart: a generation such as `Jr`, or a newborn's sex and birth order.
All values are worked on at once, as one array of words.

Stored models clean by these lists, so a change to one changes what those models mean.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.records import text
from cutline.records.fields import Field
from cutline.records.words import split_words


def _listed(words: str) -> tuple[str, ...]:
    return tuple(words.split())


TITLES = _listed(
    "mr mrs ms miss mx mister master mstr dr doctor prof professor rev revd reverend fr sir dame "
    "lord lady hon capt col lt sgt rabbi herr frau dipl ing mme mlle madame monsieur sra srta "
    "dott dhr mevr smt shri"
)
_PARTICLES = _listed(
    "van von der den de del della di da do dos das du la las le los el al bin binti ibn ter ten "
    "te st mc mac y"
)
_HONOURS = _listed("phd md dds dvm esq esquire obe mbe cbe rn cpa jd nee geb")
_NEWBORN = _listed("baby babygirl babyboy girl boy bg infant newborn twin twina twinb triplet")
_NO_GIVEN = _NEWBORN + _listed(
    "mr mrs ms miss and & male female child adult daughter mother father mom dad wife husband "
    "unknown unnamed unidentified anonymous refused fnu nfn nmn nmi"
)
_NO_NAME = r"(^| )(of( |$)|the (house|home)|in the|do ?n[o ]?t know|no name)|^(lnu|nln|refused)$"


def _spelt(**spellings: str) -> dict[str, str]:
    return {word: meant for meant, words in spellings.items() for word in words.split()}


_GENERATIONS = _spelt(
    sr="sr snr senior", jr="jr jnr junior ii 2nd filho", iii="iii 3rd", iv="iv 4th"
)
_BIRTHS = _spelt(
    girl="girl babygirl bg female", boy="boy babyboy male", a="a twina 1 one i",
    b="b twinb 2 two ii", c="c 3 three iii",
)  # fmt: skip
_SEXES = _spelt(
    m="male man boy 1 masculin masculino maschio homme hombre mannlich",
    f="female woman girl 2 w feminin femenino femmina femme mujer weiblich vrouw",
)


class _Words:
    """The words of many values, end to end, each with the number of the value that owns it."""

    def __init__(self, words: pa.Array, owners: Ints, size: int) -> None:
        self.words, self.owners, self.size = words, owners, size
        lengths = np.bincount(owners, minlength=size)
        self.place: Ints = np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]
        self.after: Ints = lengths[owners] - 1 - self.place

    @classmethod
    def of(cls, values: pa.Array) -> "_Words":
        lists = split_words(pc.fill_null(values, ""))
        return cls(lists.flatten(), np.asarray(pc.list_parent_indices(lists)), len(values))

    def only(self, keep: Bools) -> "_Words":
        if keep.all():
            return self
        return _Words(self.words.filter(pa.array(keep)), self.owners[keep], self.size)

    def among(self, words: Iterable[str]) -> Bools:
        return text.flags(pc.is_in(self.words, pa.array(list(words))))

    def count(self, flags: Bools) -> Ints:
        """For each word, how many of its value's words are flagged."""
        return np.bincount(self.owners[flags], minlength=self.size)[self.owners]

    def first(self, flags: Bools) -> Ints:
        """For each word, the place of its value's first flagged word, or -1."""
        places = np.full(self.size, -1)
        places[self.owners[flags][::-1]] = self.place[flags][::-1]
        return places[self.owners]

    def last(self, flags: Bools) -> Ints:
        places = np.full(self.size, -1)
        places[self.owners[flags]] = self.place[flags]
        return places[self.owners]

    def joined(self, keep: Bools, spellings: Mapping[str, str] | None = None) -> pa.Array:
        words = self.words.filter(pa.array(keep))
        lists = text.regroup(text.respelt(words, spellings or {}), self.owners[keep], self.size)
        return text.empty_to_missing(pc.binary_join(lists, " "))


def name_part(values: pa.Array, field: Field) -> pa.Array:
    """The field's part of each value. The values are folded and squeezed."""
    if field.part != "suffix":
        return _part(values, field)
    # Few names have a suffix, and one search spares splitting the rest.
    hinted = text.matches(values, rf"\b({'|'.join((*_GENERATIONS, *_NEWBORN))})\b")
    return text.change(text.without(values, ~hinted), hinted, lambda some: _part(some, field))


def _part(values: pa.Array, field: Field) -> pa.Array:
    values = text.replace_each(text.replace_each(values, "'`", ""), '._/()[]";:*?!#', " ")
    if text.may_hold(values, ","):
        values = pc.replace_substring(values, ",", " , ")
    words = _Words.of(values)
    comma = words.among([","])
    # Lord and Master are surnames too, at the end of a name or before its comma.
    ends = (words.after == 0) | np.roll(comma, -1)
    is_given = field.part in ("given", "middle") and not field.whole
    words = words.only(~(words.among(TITLES) & (is_given | ~ends)))

    comma, generation = words.among([","]), words.among(_GENERATIONS)
    if field.part == "suffix":
        newborn = words.count(words.among(_NEWBORN)) > 0
        generation &= (words.place > 0) | (field.whole is None)
        births = words.joined(newborn & words.among(_BIRTHS), _BIRTHS)
        return pc.coalesce(births, words.joined(generation & ~newborn, _GENERATIONS))
    extra = (generation | words.among(_HONOURS)) & (words.place > 0)
    words = words.only(~(extra & (words.count(~extra & ~comma) > bool(field.whole))))

    comma = words.among([","])
    given, family = ~comma, ~comma & (field.part == "family")
    if field.whole:
        family = _family(words, comma, field.whole == "family first")
        given = ~comma & ~family
    opening = words.place == words.first(given)
    if field.part == "family":
        keep = family
    else:
        keep = given & (words.count(opening & words.among(_NO_GIVEN)) == 0)
        if field.whole:
            keep &= opening == (field.part == "given")
    names = text.squeeze(text.replace_each(words.joined(keep), "-", " "))
    return text.empty_to_missing(
        names if field.whole else text.without(names, text.matches(names, _NO_NAME))
    )


def _family(words: _Words, comma: Bools, family_first: bool) -> Bools:
    """What stands before a comma, or else the word at one end with the particles before it."""
    named = ~words.among(_PARTICLES) & ~comma
    end = words.last(~comma)
    if family_first:
        plain = words.place <= words.first(named)
    else:
        plain = words.place > words.last((named | (words.place == 0)) & (words.place < end))
    mark = words.first(comma & (words.place > 0) & (words.place < end))
    return np.asarray(np.where(mark >= 0, words.place < mark, plain) & ~comma)


def without_particles(values: pa.Array) -> pa.Array:
    """`berg` for `van der berg`, and without initials."""
    words = _Words.of(values)
    initial = np.asarray(pc.binary_length(words.words)) < 2
    return words.joined(~((words.among(_PARTICLES) | initial) & (words.after > 0)) & ~initial)


def sex(values: pa.Array) -> pa.Array:
    """`m` and `f` for their usual spellings, and for 1 and 2 as in ISO 5218."""
    return text.without(text.respelt(values, _SEXES), text.matches(values, "^(u|9)?$"))
