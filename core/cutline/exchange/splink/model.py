"""A Splink model as a Cutline model that gives the same pairs the same weights."""

from dataclasses import dataclass
from pathlib import Path

from cutline.errors import InputError
from cutline.exchange.splink.numbers import check_numbers
from cutline.exchange.splink.parameters import with_parameters
from cutline.exchange.splink.settings import Settings
from cutline.exchange.splink.sides import in_splink_order, is_one_sided
from cutline.exchange.splink.spec import described, translate
from cutline.model.model import Model
from cutline.records.records import Records


@dataclass(frozen=True)
class SplinkModel:
    """The model, and what its file says about the records that it is meant for."""

    model: Model
    settings: Settings

    @classmethod
    def read(cls, path: Path) -> "SplinkModel":
        settings = Settings.read(path)
        return cls(with_parameters(translate(settings), settings), settings)

    @property
    def id_column(self) -> str:
        return self.settings.unique_id_column_name

    def arrange(self, records: Records) -> Records:
        """The records as Splink would take them, refused if they do not suit the model."""
        if self.settings.link_type == "link_only" and len(records.sources) < 2:
            raise InputError(
                "The Splink model links files to each other (link_only), but there is only one. "
                "Give each source as a file of its own."
            )
        check_numbers(self.model.spec, records)
        return in_splink_order(records) if is_one_sided(self.model.spec) else records


def read_splink_model(path: Path) -> Model:
    return SplinkModel.read(path).model


def model_of_predictions(settings: Settings) -> tuple[Model, tuple[str, ...]]:
    """The model behind pairs that Splink has scored, and notes on it.

    Their levels are known already, so SQL that Cutline cannot follow is no obstacle here.
    """
    try:
        return with_parameters(translate(settings), settings), ()
    except InputError as error:
        note = f"This model can explain the pairs but not score others. {error}"
        return with_parameters(described(settings), settings), (note,)
