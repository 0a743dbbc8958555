"""What differs between two values: a date by its parts, a number whole, and text by word."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from itertools import compress
from os.path import commonprefix

from cutline.records.dates import MONTHS
from cutline.records.fields import Kind

Span = tuple[int, int]
Spans = tuple[Span, ...]

LONGEST = 200
"""Characters shown of one value. A longer one is cut around its first difference."""
_LEAD = 12
_NEAR = 0.8
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PUNCTUATION = re.escape(".,;:/\\()[]{}'’\"“”-–_@|…↵")
_WORD = re.compile(rf"\d+(?:\.\d+)?|[{_UNSPACED}]|[^\s\d{_PUNCTUATION}{_UNSPACED}]+")
_DATE_PART = re.compile(r"^\d{4}(?=\d{4}$)|(?<=^\d{4})\d\d(?=\d\d$)|\d+|[^\W\d_]+")


@dataclass(frozen=True)
class Marked:
    """Text, and the spans of it that stand out."""

    text: str
    spans: Spans = ()
    letters: Spans = ()
    """Within a marked word that is only misspelt, the letters that differ."""

    def from_first_difference(self) -> "Marked":
        """Without a long common start, for a cell too narrow to show all."""
        cut = self.spans[0][0] - _LEAD if self.spans else 0
        if cut <= 1:
            return self
        spans, letters = (
            tuple((a - cut + 1, b - cut + 1) for a, b in own) for own in (self.spans, self.letters)
        )
        return Marked("…" + self.text[cut:], spans, letters)


def one_line(text: str) -> str:
    """Text for one cell: breaks and direction overrides, which could disguise it, are shown."""
    cut = unicodedata.normalize("NFC", text[:LONGEST]) + "…" * (len(text) > LONGEST)
    return cut if cut.isprintable() else "".join(map(_visible, cut))


def words(text: str) -> list[str]:
    """The words and numbers of a text, in lower case."""
    return [word.casefold() for word in _WORD.findall(text)]


def mark_words(text: str, stands_out: Callable[[str], bool]) -> Marked:
    """One value, with those of its `words` marked that pass a test."""
    text = one_line(text)
    return Marked(text, _spans(text, _WORD, list(map(stands_out, words(text)))))


def align(left: str, right: str, kind: Kind = "text") -> tuple[Marked, Marked]:
    """Both values with their differences marked. Letter case and punctuation are none."""
    if max(len(left), len(right)) > LONGEST and left != right:
        cut = len(commonprefix([left, right])) - _LEAD  # noqa: RUF071 (these are not paths)
        if cut > LONGEST // 2:
            left, right = "…" + left[cut:], "…" + right[cut:]
    left, right = one_line(left), one_line(right)
    first, second = words(left), words(right)
    if kind == "date":
        pattern, (ours, theirs) = _DATE_PART, _unlike_parts(left, right)
    elif kind in ("number", "point"):
        pattern, ours, theirs = re.compile(r"\S.*"), [left != right], [left != right]
    elif "".join(first) == "".join(second) and (
        kind == "code" or _numbers(first) == _numbers(second)
    ):
        return Marked(left), Marked(right)
    elif kind == "category":
        pattern, (ours, theirs) = _WORD, _unlike_words(first, second)
    else:
        ours, theirs = _unlike_words(first, second)
        return (
            _misspelt(left, ours, list(compress(second, theirs))),
            _misspelt(right, theirs, list(compress(first, ours))),
        )
    return Marked(left, _spans(left, pattern, ours)), Marked(right, _spans(right, pattern, theirs))


def _numbers(found: Sequence[str]) -> list[str]:
    return [word for word in found if word[0].isdigit()]


def _unlike_words(first: list[str], second: list[str]) -> tuple[list[bool], list[bool]]:
    """A word may move, as in `Nash, Henry`. A number that moves means something else."""
    ours, theirs = [True] * len(first), [True] * len(second)
    for a, b, size in SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks():
        ours[a : a + size] = theirs[b : b + size] = [False] * size
    for a, word in enumerate(first):
        free = (b for b, other in enumerate(second) if theirs[b] and other == word)
        if ours[a] and not word[0].isdigit() and (moved := next(free, None)) is not None:
            ours[a] = theirs[moved] = False
    return ours, theirs


def _misspelt(text: str, unlike: list[bool], others: list[str]) -> Marked:
    letters: list[Span] = []
    for found in compress(_WORD.finditer(text), unlike):
        word, start = found[0].casefold(), found.start()
        if word.isalpha() and len(word) == len(found[0]):
            for near in get_close_matches(word, others, 1, _NEAR):
                edits = SequenceMatcher(None, word, near).get_opcodes()
                letters += [
                    (start + a, start + b) for e, a, b, _, _ in edits if e != "equal" and a < b
                ]
    return Marked(text, _spans(text, _WORD, unlike), tuple(letters))


def _unlike_parts(left: str, right: str) -> tuple[list[bool], list[bool]]:
    """Dates of one spelling are read part by part, so that a swapped day and month show."""
    first, second = (list(map(_date_part, _DATE_PART.findall(text))) for text in (left, right))
    shapes = {re.sub(r"\d\d?", "", re.sub(r"\d{4}", "y", text)) for text in (left, right)}
    if len(shapes) == 1 and len(first) == len(second):
        unlike = [a != b for a, b in zip(first, second, strict=True)]
        return unlike, unlike
    return (
        [first.count(part) > second.count(part) for part in first],
        [second.count(part) > first.count(part) for part in second],
    )


def _date_part(part: str) -> str:
    month = part[:3].casefold()
    return str(MONTHS.index(month) + 1) if month in MONTHS else part.casefold().lstrip("0")


def _spans(text: str, pattern: re.Pattern[str], chosen: Sequence[bool]) -> Spans:
    """The chosen matches of a pattern. Neighbours with only spaces between them are one span."""
    spans: list[Span] = []
    for found, is_chosen in zip(pattern.finditer(text), chosen, strict=False):
        if is_chosen and spans and not text[spans[-1][1] : found.start()].strip():
            spans[-1] = spans[-1][0], found.end()
        elif is_chosen:
            spans.append(found.span())
    return tuple(spans)


def _visible(character: str) -> str:
    if character in "\n\r\u2028\u2029":
        return "↵"
    if unicodedata.bidirectional(character) in ("LRO", "RLO"):
        return "\ufffd"
    return " " if unicodedata.category(character) == "Cc" else character
