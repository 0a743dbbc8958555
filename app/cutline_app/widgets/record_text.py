"""Records, fields and the lines of a pair in words."""

from collections.abc import Sequence

from cutline.review.sheet import Line
from cutline.runs.run import Run
from cutline_app import formatting

_RARE, _COMMON, _MOST_AS_ODDS = 1 / 1000, 1 / 100, 1 / 10


def record_name(run: Run, record: int) -> str:
    """`register · 10482`."""
    return " · ".join(run.records.key(record))


def field_title(name: str) -> str:
    """`first_name` as `First name`."""
    return name[:1].upper() + name[1:].replace("_", " ")


def level_note(line: Line) -> str:
    """The level in detail, and how rare the agreed value is."""
    rarity = ""
    if line.share and line.agreement in ("same", "similar"):
        word = "rare: " if line.share <= _RARE else "common: " if line.share >= _COMMON else ""
        rarity = f"{word}1 in {formatting.count(float(f'{1 / line.share:.2g}'))}"
        if line.share > _MOST_AS_ODDS:
            rarity = f"{word}{formatting.percent(line.share, 0)} of records"
    return " · ".join(filter(None, (line.detail, rarity)))


def spoken(line: Line, separator: str = "; ") -> str:
    texts = ["missing" if value is None else value.text for value in line.values]
    evidence = (
        [] if line.bits is None else [line.agreement, level_note(line), formatting.bits(line.bits)]
    )
    return separator.join(filter(None, (field_title(line.name), *texts, *evidence)))


def folded_text(lines: Sequence[Line], *, with_values: bool) -> str:
    """`Same: City “Leeds”.  Blank: Fax.`"""
    if not with_values:
        return "Folded away: " + ", ".join(field_title(line.name) for line in lines)
    parts: dict[str, list[str]] = {
        lead: [] for lead in ("Same", "Also", "Left only", "Right only", "Blank")
    }
    for line in lines:
        texts = [f"“{value.text}”" if value else "–" for value in line.values]
        if not any(line.values):
            parts["Blank"].append(field_title(line.name))
        elif len(set(texts)) == 1:
            parts["Same"].append(f"{field_title(line.name)} {texts[0]}")
        elif not all(line.values):
            lead, text = ("Left only", texts[0]) if line.values[0] else ("Right only", texts[1])
            parts[lead].append(f"{field_title(line.name)} {text}")
        else:
            parts["Also"].append(f"{field_title(line.name)} {' / '.join(texts)}")
    return ".   ".join(f"{lead}: {' · '.join(told)}" for lead, told in parts.items() if told)
