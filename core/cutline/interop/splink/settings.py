"""The parts of a Splink model file, version 4 or 5, that bear on its scores."""

from pathlib import Path
from typing import Literal, Self

import pydantic

from cutline.errors import InputError
from cutline.interop.elsewhere import MOST_LEVELS
from cutline.spec.spec import explain

DEFAULT_PRIOR = 0.0001


class _Part(pydantic.BaseModel):
    """Unlike Cutline's own documents, it passes over keys that it has no use for."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class SplinkLevel(_Part):
    sql_condition: str
    label_for_charts: str | None = None
    is_null_level: bool = False
    m_probability: float | None = pydantic.Field(default=None, gt=0)
    u_probability: float | None = pydantic.Field(default=None, gt=0, le=1)
    fix_m_probability: bool = False
    fix_u_probability: bool = False
    tf_adjustment_column: str | None = None
    tf_adjustment_weight: float = pydantic.Field(default=1.0, ge=0, le=1)
    tf_minimum_u_value: float = pydantic.Field(default=0.0, ge=0, le=1)
    disable_tf_exact_match_detection: bool = False

    @property
    def is_else(self) -> bool:
        return self.sql_condition.strip().upper() == "ELSE"


class SplinkComparison(_Part):
    output_column_name: str
    comparison_levels: tuple[SplinkLevel, ...]

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if not 2 <= len(self.levels) <= MOST_LEVELS:
            raise ValueError(f"a comparison needs 2 to {MOST_LEVELS} levels besides its null level")
        adjusted = [level for level in self.levels if level.tf_adjustment_column]
        own_u = adjusted and all(level.disable_tf_exact_match_detection for level in adjusted)
        # Only there does Cutline's own export put a constant into m.
        if not own_u and any((level.m_probability or 0) > 1 for level in self.levels):
            raise ValueError("an m_probability is over 1")
        return self

    @property
    def name(self) -> str:
        """What follows `gamma_` in a table of predictions."""
        return self.output_column_name.replace(" ", "_")

    @property
    def levels(self) -> list[SplinkLevel]:
        """The levels that have an m and a u, from the strongest down."""
        return [level for level in self.comparison_levels if not level.is_null_level]


class SplinkRule(_Part):
    blocking_rule: str
    arrays_to_explode: tuple[str, ...] = ()

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_sql(cls, data: object) -> object:
        return {"blocking_rule": data} if isinstance(data, str) else data


class SplinkSettings(_Part):
    link_type: Literal["dedupe_only", "link_only", "link_and_dedupe"]
    comparisons: tuple[SplinkComparison, ...] = pydantic.Field(min_length=1)
    blocking_rules_to_generate_predictions: tuple[SplinkRule, ...] = ()
    probability_two_random_records_match: float = pydantic.Field(default=DEFAULT_PRIOR, gt=0, lt=1)
    unique_id_column_name: str = "unique_id"
    source_dataset_column_name: str | None = "source_dataset"
    comparison_vector_value_column_prefix: str = "gamma_"
    sql_dialect: Literal["duckdb", "spark", "postgres", "sqlite", "athena", "presto"] = "duckdb"

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if len({comparison.name for comparison in self.comparisons}) < len(self.comparisons):
            raise ValueError("two comparisons have the same output_column_name")
        return self

    @classmethod
    def read(cls, path: Path) -> "SplinkSettings":
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except pydantic.ValidationError as error:
            raise InputError(
                f"{path.name} is not a Splink model: {explain(error)}. "
                "Use the file that linker.misc.save_model_to_json writes."
            ) from error
        except UnicodeDecodeError as error:
            raise InputError(
                f"{path.name} is not a Splink model, which is JSON text. "
                "Use the file that linker.misc.save_model_to_json writes."
            ) from error
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the Splink model {path}: {error}.") from error
