"""Which characters of two values differ, for showing them side by side."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix

Span = tuple[int, int]

LONGEST = 200
"""Characters shown of one value. A longer one is cut around its first difference."""
_LEAD = 12
_ALIKE = 0.5
_NUMBER = re.compile(r"[0-9]+")


@dataclass(frozen=True)
class Marked:
    """One line of text, and the spans of it that the other value lacks."""

    text: str
    spans: tuple[Span, ...] = ()
    anchored: bool = False
    """True when the start matters most, and must never be cut."""

    def from_first_difference(self) -> "Marked":
        """Without a long common start, for a cell too narrow to show all."""
        cut = self.spans[0][0] - _LEAD if self.spans else 0
        if cut <= 1 or self.anchored:
            return self
        return Marked(
            "…" + self.text[cut:], tuple((a - cut + 1, b - cut + 1) for a, b in self.spans)
        )


def one_line(text: str) -> str:
    """Text for one cell: breaks and direction overrides, which could disguise it, are shown."""
    cut = unicodedata.normalize("NFC", text[:LONGEST]) + "…" * (len(text) > LONGEST)
    return "".join(map(_visible, cut))


def align(left: str, right: str) -> tuple[Marked, Marked]:
    """Both values with their differences marked. Letter case is no difference.

    Values that are mostly unlike are marked whole: stray shared letters would only distract.
    """
    if max(len(left), len(right)) > LONGEST and left != right:
        cut = len(commonprefix([left, right])) - _LEAD  # noqa: RUF071 (these are not paths)
        if cut > LONGEST // 2:
            left, right = "…" + left[cut:], "…" + right[cut:]
    left, right = one_line(left), one_line(right)
    matcher = SequenceMatcher(None, _folded(left), _folded(right), autojunk=False)
    short, long = sorted((left.casefold(), right.casefold()), key=len)
    if matcher.ratio() < _ALIKE and not _abbreviates(short, long):
        return Marked(left, ((0, len(left)),)), Marked(right, ((0, len(right)),))
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    return (
        Marked(left, tuple(_at_word(left, a, b, c == d) for _, a, b, c, d in edits if a < b)),
        Marked(right, tuple(_at_word(right, c, d, a == b) for _, a, b, c, d in edits if c < d)),
    )


def align_dates(left: str, right: str) -> tuple[Marked, Marked]:
    """Dates that are spelt in two ways differ only in the numbers that the other lacks."""
    left, right = one_line(left), one_line(right)
    parts = [list(_NUMBER.finditer(text)) for text in (left, right)]
    shapes = {
        (_NUMBER.sub("", t), len(p[0][0]) == 4)
        for t, p in zip((left, right), parts, strict=True)
        if p
    }
    if len(shapes) < 2 or any(len(numbers) != 3 for numbers in parts):
        return align(left, right)
    values = [[int(part[0]) for part in numbers] for numbers in parts]
    first, second = (
        tuple(
            part.span() for part in numbers if own.count(int(part[0])) > other.count(int(part[0]))
        )
        for numbers, own, other in zip(parts, values, values[::-1], strict=True)
    )
    return Marked(left, first), Marked(right, second)


def _abbreviates(short: str, long: str) -> bool:
    """`T.` does `Thomas`, and `Acme` does `The Acme Trading Company`."""
    start = short.rstrip(".")
    return bool(start) and (long.startswith(start) or f" {short} " in f" {long} ")


def _at_word(text: str, start: int, end: int, inserted: bool) -> Span:
    """An insertion moved back to the start of its word, where that says the same.

    In `henry falkland fenton` the extra text is `falkland `, not `alkland f`.
    """
    back = start - text.rfind(" ", 0, start) - 1
    if inserted and " " in text[start:end] and text[start - back : start] == text[end - back : end]:
        return start - back, end - back
    return start, end


def _folded(text: str) -> list[str]:
    return [character.casefold() for character in text]


def _visible(character: str) -> str:
    if character in "\n\r\u2028\u2029":
        return "↵"
    if unicodedata.bidirectional(character) in ("LRO", "RLO"):
        return "\ufffd"
    return " " if unicodedata.category(character) == "Cc" else character
