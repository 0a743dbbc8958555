"""Steps that derive a key from a value, written `name` or `name:argument`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import InputError
from cutline.records.clean import clean
from cutline.records.fields import Field, Key
from cutline.records.firms import without_legal_form
from cutline.records.names import without_particles
from cutline.records.nicknames import formal_names, groups_in
from cutline.records.partial import complete, visible
from cutline.records.text import empty_to_missing, flat, spelling


@dataclass(frozen=True)
class Derivation:
    """`apply` maps distinct values to derived ones; null means that there is none."""

    example: str
    meaning: str
    """With a place for each argument, or `{all}` for the whole of them."""
    apply: Callable[[pa.Array, str, Field], pa.Array]


def _slice(text: pa.Array, argument: str, field: Field) -> pa.Array:
    start, length = map(int, argument.split(":"))
    if start < 1 or length < 0:
        raise ValueError("positions count from 1")
    return pc.utf8_slice_codeunits(text, start - 1, start - 1 + length)


def _extract(pattern: str) -> Callable[[pa.Array, str, Field], pa.Array]:
    return lambda text, argument, field: pc.struct_field(pc.extract_regex(text, pattern), "key")


def _regex(text: pa.Array, argument: str, field: Field) -> pa.Array:
    # Arrow's engine takes linear time whatever the pattern, but wants every group named.
    pattern, group = argument, 0
    if numbered := re.fullmatch(r"(.*)\[(\d)\]", argument, re.DOTALL):
        pattern, group = numbered[1], int(numbered[2])
    tokens = r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\((?!\?)"
    named = re.sub(tokens, lambda t: f"(?P<g{t.start()}>" if t[0] == "(" else t[0], pattern)
    found = pc.struct_field(pc.extract_regex(text, f"(?P<all>{named})"), [group])
    return empty_to_missing(found)


def _each(derive: Callable[[str], str | None]) -> Callable[[pa.Array, str, Field], pa.Array]:
    return lambda text, argument, field: pa.array(map(derive, text.to_pylist()), pa.string())


def _sound(text: pa.Array, argument: str, field: Field) -> pa.Array:
    import jellyfish

    # Metaphone knows only Latin letters; any other value keeps its spelling.
    sounds = pa.array(list(map(jellyfish.metaphone, text.to_pylist())), text.type)
    return pc.if_else(pc.and_(pc.string_is_ascii(text), pc.not_equal(sounds, "")), sounds, text)


def _user(text: pa.Array, argument: str, field: Field) -> pa.Array:
    # Cutting each value in two where it lies takes a fraction of the time of a pattern.
    text = flat(text)
    edges, at = spelling(text).edges, np.asarray(pc.find_substring(text, "@"))
    cuts = np.repeat(edges, 2)[1:]
    np.add(edges[:-1], at, out=cuts[1::2], where=at >= 0)
    halves = pa.StringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), text.buffers()[2])
    return empty_to_missing(halves.take(np.arange(0, len(halves), 2, dtype=np.int32)))


def _letters(value: str) -> str:
    # Code points in hexadecimal, so that a space counts as a word like any other character.
    return " ".join(f"{ord(letter):x}" for letter in sorted(set(value)))


def _synonym(text: pa.Array, argument: str, field: Field) -> pa.Array:
    words = pa.array([word for group in field.synonyms for word in group], pa.string())
    heads = pa.array([group[0] for group in field.synonyms for _ in group], pa.string())
    listed = pc.index_in(text, value_set=clean(words, field).text.cast(text.type))
    return pc.coalesce(clean(heads, field).text.cast(text.type).take(listed), text)


def _nickname(text: pa.Array, argument: str, field: Field) -> pa.Array:
    names, meanings = _nicknames_of(field)
    return meanings.cast(text.type).take(pc.index_in(text, value_set=names.cast(text.type)))


@lru_cache(maxsize=8)
def _nicknames_of(field: Field) -> tuple[pa.Array, pa.Array]:
    plain = Field(name=field.name, kind="name")
    own = (clean(pa.array(group, pa.string()), plain).text.drop_null() for group in field.synonyms)
    return formal_names([*groups_in(field.nicknames), *(g.to_pylist() for g in own)])


def _unordered_date(text: pa.Array, argument: str, field: Field) -> pa.Array:
    year, month, day = (pc.utf8_slice_codeunits(text, a, b) for a, b in ((0, 4), (5, 7), (8, 10)))
    parts = pc.min_element_wise(month, day), pc.max_element_wise(month, day)
    return pc.binary_join_element_wise(year, *parts, pa.scalar("-", text.type))


def _counted(least: int) -> Callable[[pa.Array, str, Field], pa.Array]:
    def check(text: pa.Array, argument: str, field: Field) -> pa.Array:
        if not least <= int(argument) <= 16:
            raise ValueError(f"the number must be from {least} to 16")
        return text

    return check


STEPS = {
    "prefix": Derivation(
        "prefix:3",
        "the first {0} characters",
        lambda t, n, _: pc.utf8_slice_codeunits(t, 0, int(n)),
    ),
    "suffix": Derivation(
        "suffix:3", "the last {0} characters", lambda t, n, _: pc.utf8_slice_codeunits(t, -int(n))
    ),
    "drop_last": Derivation(
        "drop_last:2",
        "all but the last {0} characters",
        lambda t, n, _: pc.utf8_slice_codeunits(t, 0, -int(n)),
    ),
    "slice": Derivation("slice:2:3", "{1} characters from position {0}", _slice),
    "regex": Derivation("regex:^[a-z]+", "the first match of {all}", _regex),
    "lower": Derivation("lower", "in lower case", lambda t, a, f: pc.utf8_lower(t)),
    "upper": Derivation("upper", "in upper case", lambda t, a, f: pc.utf8_upper(t)),
    "trim": Derivation("trim", "without outer spaces", lambda t, a, f: pc.utf8_trim(t, " ")),
    "not_empty": Derivation(
        "not_empty", "missing if it is empty", lambda t, a, f: empty_to_missing(t)
    ),
    "first_word": Derivation("first_word", "the first word", _extract(r"^(?P<key>[^ \x1f]+)")),
    "last_word": Derivation("last_word", "the last word", _extract(r"(?P<key>[^ \x1f]+)$")),
    "sorted_words": Derivation(
        "sorted_words", "the words in order", _each(lambda value: " ".join(sorted(value.split())))
    ),
    "no_legal_form": Derivation(
        "no_legal_form", "a firm's name without Ltd or GmbH", lambda t, a, f: without_legal_form(t)
    ),
    "letters": Derivation("letters", "its distinct characters, each as a word", _each(_letters)),
    "phonetic": Derivation("phonetic", "how it sounds in English (Metaphone)", _sound),
    "synonym": Derivation("synonym", "the first value of its synonym group", _synonym),
    "nickname": Derivation("nickname", "the names that it can be short for, as words", _nickname),
    "no_particles": Derivation(
        "no_particles", "a name without van, de or initials", lambda t, a, f: without_particles(t)
    ),
    "complete": Derivation(
        "complete", "missing if partial or masked", lambda t, a, f: complete(t, f)
    ),
    "visible": Derivation(
        "visible", "what the field's mask would show", lambda t, a, f: visible(t, f)
    ),
    "user": Derivation("user", "an email address before the @", _user),
    "year": Derivation("year", "the year", lambda t, a, f: pc.utf8_slice_codeunits(t, 0, 4)),
    "month_day": Derivation(
        "month_day", "the month and day", lambda t, a, f: pc.utf8_slice_codeunits(t, -5)
    ),
    "either_order": Derivation(
        "either_order", "a date with day and month unordered", _unordered_date
    ),
    "any_word": Derivation("any_word", "any of its words or items", lambda t, a, f: t),
    "rare_words": Derivation("rare_words:2", "any of its {0} rarest words", _counted(1)),
    "word_pairs": Derivation("word_pairs:3", "any two of its {0} rarest words", _counted(2)),
    "rare_grams": Derivation("rare_grams:3", "any of its {0} rarest trigrams", _counted(1)),
}
SEVERAL = ("any_word", "rare_words", "word_pairs", "rare_grams")
"""As a key's last step, these leave the value as it is, and `Values.key_lists` splits it."""


def gives_several(key: Key) -> bool:
    return bool(key.steps) and key.steps[-1].partition(":")[0] in SEVERAL


def in_words(step: str) -> str:
    """Such as `the first 3 characters`. A step that cannot be read stays as it was written."""
    name, _, argument = step.partition(":")
    try:
        meaning = STEPS[name].meaning.format(*argument.split(":"), all=argument)
    except LookupError:
        return step
    return meaning.replace("st 1 characters", "st character")


def derive(text: pa.Array, step: str, field: Field) -> pa.Array:
    """Apply one step to values that are all present."""
    name, _, argument = step.partition(":")
    if name not in STEPS:
        raise InputError(f"Unknown step {step!r} on {field.name}; use one of {', '.join(STEPS)}.")
    try:
        return STEPS[name].apply(text, argument, field)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"Cannot apply {step!r} to {field.name} ({error}); write it as {STEPS[name].example}."
        ) from error
