"""The manual's glossary, for explaining a term where it appears."""

import re
from functools import cache, lru_cache
from importlib.resources import files

_ROW = re.compile(r"^\| \*\*(.+?)\*\* \| (.+?) \|$", re.MULTILINE)


@cache
def terms() -> dict[str, tuple[re.Pattern[str], str]]:
    """Each term with the pattern that finds it, and its meaning."""
    page = (files("cutline_resources") / "manual" / "glossary.md").read_text(encoding="utf-8")
    return {term: (_pattern(term), meaning) for term, meaning in _ROW.findall(page)}


@lru_cache(maxsize=512)
def explain(text: str) -> str:
    """A paragraph for each term that a text uses."""
    found = (f"{term}: {told}" for term, (finder, told) in terms().items() if finder.search(text))
    return "\n\n".join(found)


def _pattern(term: str) -> re.Pattern[str]:
    """`m and u` is also found by either letter alone, in lower case."""
    if term == "m and u":
        return re.compile(r"(?<![\w'’])[mu](?!\w)")
    return re.compile(rf"\b{re.escape(term.removesuffix('s'))}s?\b", re.IGNORECASE)
