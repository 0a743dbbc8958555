"""Statistical disclosure control for documents that leave the linkage team.

A count from 1 to 9 is suppressed. In a breakdown every other count is rounded to the nearest 5,
so that a suppressed one cannot be had by subtraction, and rates come from the rounded counts.
"""

SMALLEST = 10
BASE = 5
HIDDEN = f"<{SMALLEST}"
WITHHELD = "*"

RULE = (
    f"Counts from 1 to {SMALLEST - 1} are shown as {HIDDEN}, and a figure that would reveal one "
    f"as {WITHHELD}. Counts in breakdowns and charts are rounded to the nearest {BASE}, and their "
    f"rates come from the rounded counts. Groups of fewer than {SMALLEST} entities are not named."
)


def is_small(count: int) -> bool:
    return 0 < count < SMALLEST


def rounded(count: int) -> int:
    return BASE * round(count / BASE)


def total(count: int) -> str:
    """A count that is no part of a breakdown."""
    return HIDDEN if is_small(count) else f"{count:,}"


def cell(count: int) -> str:
    return HIDDEN if is_small(count) else f"{rounded(count):,}"


def part(count: int, whole: int) -> str:
    """A count beside its whole, which must not reveal a small remainder."""
    return WITHHELD if is_small(whole - count) and not is_small(count) else cell(count)


def rate(count: int, whole: int) -> str:
    if not whole:
        return "–"
    if is_small(count) or is_small(whole - count):
        return WITHHELD
    return f"{rounded(count) / rounded(whole):.1%}"
