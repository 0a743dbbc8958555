"""How one analyst likes to review, kept in their own folder and never in the ledger."""

from collections.abc import Sequence
from pathlib import Path

import pydantic

from cutline.document import Document
from cutline.review.sheet import Subject
from cutline.store.atomic import atomic
from cutline.store.home import home
from cutline_app.widgets.pair_view import TEXT_SIZE

SMALLEST, LARGEST = 11, 32
MOST_PRESETS = 9


class Place(Document):
    """What is remembered of one project."""

    queue: str = ""
    samples: tuple[str, ...] = ()
    """The samples that the analyst has been shown. A new one comes before the last queue."""
    filter: str = ""
    """The last filter's artifact. It may quote a record, so it stays in the project's folder."""
    order: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()

    def arranged(self, subjects: Sequence[Subject]) -> list[Subject]:
        """Those with values that are not hidden, in the analyst's order or with context last."""
        rank = {name: place for place, name in enumerate(self.order)}
        shown = (each for each in subjects if each.columns and each.name not in self.hidden)
        return sorted(shown, key=lambda each: (rank.get(each.name, len(rank)), not each.comparison))


class ReviewPreferences(Document):
    text_size: int = pydantic.Field(default=TEXT_SIZE, ge=SMALLEST, le=LARGEST)
    presets: tuple[str, ...] = (
        "Typing error",
        "Changed name or address",
        "Relatives",
        "Too little information",
    )
    places: dict[str, Place] = pydantic.Field(default_factory=dict)

    @classmethod
    def load(cls) -> "ReviewPreferences":
        """The saved preferences. Unreadable ones are no reason to stop a review."""
        try:
            return cls.model_validate_json((home() / "review.json").read_bytes())
        except (OSError, ValueError):
            return cls()

    def save(self) -> None:
        home().mkdir(parents=True, exist_ok=True)
        with atomic(home() / "review.json") as scratch:
            scratch.write_text(self.model_dump_json(indent=2), encoding="utf-8")

    def place(self, folder: Path) -> Place:
        return self.places.get(str(folder), Place())

    def at(self, folder: Path, **changes: object) -> "ReviewPreferences":
        """With something changed for one project."""
        place = self.place(folder).model_copy(update=changes)
        return self.model_copy(update={"places": self.places | {str(folder): place}})
