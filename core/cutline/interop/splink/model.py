"""A Splink model as a Cutline model that gives the same pairs the same weights."""

from dataclasses import dataclass, replace
from pathlib import Path

from cutline.engine.model.model import Model
from cutline.errors import InputError
from cutline.interop.splink.parameters import with_parameters
from cutline.interop.splink.settings import SplinkSettings
from cutline.interop.splink.spec import described, translate
from cutline.records.stacked import SOURCE_COLUMN
from cutline.runs.job import LinkJob


@dataclass(frozen=True)
class SplinkModel:
    """The model, and what its file says about the records that it is meant for."""

    model: Model
    settings: SplinkSettings
    file: str

    @classmethod
    def read(cls, path: Path | str) -> "SplinkModel":
        settings = SplinkSettings.read(Path(path))
        return cls(with_parameters(translate(settings), settings), settings, Path(path).name)

    def applied_to(self, job: LinkJob) -> LinkJob:
        method = "" if job.re_estimate else f"imported from {self.file}"
        links = self.settings.link_type != "dedupe_only"
        column = (self.settings.source_dataset_column_name or SOURCE_COLUMN) if links else None
        id_column = job.id or self.id_column
        return replace(job, model=self.model, id=id_column, method=method, source_column=column)

    @property
    def id_column(self) -> str:
        return self.settings.unique_id_column_name


def model_of_predictions(settings: SplinkSettings) -> tuple[Model, tuple[str, ...]]:
    """The model behind pairs that Splink has scored, and notes on it.

    Their levels are known already, so SQL that Cutline cannot follow is no obstacle here.
    """
    try:
        return with_parameters(translate(settings), settings), ()
    except InputError as error:
        note = f"This model can explain the pairs but not score others. {error}"
        return with_parameters(described(settings), settings), (note,)
