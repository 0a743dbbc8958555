"""Blocking rules, as a spec states them."""

from collections.abc import Callable
from typing import Self

from pydantic import model_validator

from cutline.document import Document
from cutline.records.fields import Key


class BlockingRule(Document):
    """Two records are candidates when they agree on every key. No keys means all pairs."""

    keys: tuple[Key, ...] = ()
    others: tuple[Key, ...] = ()
    """What the right record must agree on, key by key, when that differs: for swapped columns."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.others and len(self.others) != len(self.keys):
            raise ValueError("others needs one entry for each key")
        return self

    def __str__(self) -> str:
        return self._text(str)

    def in_words(self) -> str:
        """For people. `str` gives the steps as a spec writes them."""
        from cutline.records.steps import in_words

        def say(key: Key) -> str:
            steps = ", then ".join(map(in_words, key.steps))
            return f"{key.field} ({steps})" if steps else key.field

        return self._text(say)

    def _text(self, say: Callable[[Key], str]) -> str:
        sides = zip(self.keys, self.others or self.keys, strict=True)
        parts = (say(key) if key == other else f"{say(key)} ↔ {say(other)}" for key, other in sides)
        return " + ".join(parts) or "all pairs"
