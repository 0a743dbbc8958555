"""The spec: everything about a linkage that a person chooses."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Literal, Self

import pydantic
import tomli_w

from cutline.document import Document
from cutline.errors import InputError
from cutline.records.fields import Field
from cutline.records.steps import gives_several
from cutline.spec.blocking import BlockingRule
from cutline.spec.cardinality import Cardinality
from cutline.spec.golden import GoldenRule
from cutline.spec.levels import Comparison
from cutline.spec.priors import Priors


class Spec(Document):
    """Fields, comparisons and blocking. A field that is used but not listed is plain text."""

    fields: tuple[Field, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    blocking: tuple[BlockingRule, ...] = ()
    """Empty lets estimation choose the rules."""
    matchkeys: tuple[BlockingRule, ...] = ()
    """Deterministic passes, in order, before the probabilistic one."""
    interactions: tuple[tuple[str, str], ...] = ()
    """Pairs of comparisons whose dependence gets a two-way correction."""
    refine: bool = False
    """Let estimation correct any strong dependence."""
    classic_em: bool = False
    """The baseline: only matches and non-matches, and comparisons taken to be independent."""
    priors: Priors | None = None
    """None means the defaults. A fitted model's spec has those that were used."""
    lookalikes: bool = True
    """Allow for non-matches that share an address, if some comparison is personal."""
    prior: float | None = pydantic.Field(default=None, gt=0, lt=1)
    """Giving it fixes it."""
    weight_includes_prior: bool = True
    floor: float = -10.0
    one_to_one: bool = False
    many_to_one: str | None = None
    """The source whose records have one partner at most. Several of them may share it."""
    choose_partners: bool = False
    """With two sources and no limit, let estimation set the one that the evidence shows."""
    rivals: bool = True
    """Where a record has one partner at most, count its other candidates as evidence."""
    within_sources: bool = False
    """With several sources, also look for duplicates inside each."""
    as_splink: bool = False
    """Order and check the records as the Splink model that this spec came from needs."""
    clustering: Literal["average", "components"] = "average"
    golden: tuple[GoldenRule, ...] = ()
    """How an entity's best record is chosen. It bears on no weight."""
    seed: int = pydantic.Field(default=0, ge=0)

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        names = [comparison.name for comparison in self.comparisons]
        for group in (names, [field.name for field in self.fields]):
            for name, count in Counter(group).items():
                if count > 1:
                    raise ValueError(f"the name {name!r} is used twice")
        for first, second in self.interactions:
            if first == second or not {first, second} <= set(names):
                raise ValueError(f"{first!r} and {second!r} are not two of the comparisons")
        for rule in self.matchkeys:
            if not rule.keys or rule.others or any(map(gives_several, rule.keys)):
                raise ValueError("a matchkey needs one field or more, each with a single value")
        if self.one_to_one and self.many_to_one is not None:
            raise ValueError("a job is one to one or many to one, not both")
        return self

    @property
    def cardinality(self) -> Cardinality:
        stated = Cardinality(self.one_to_one, self.many_to_one)
        return stated if stated.limited else Cardinality(automatic=self.choose_partners)

    @property
    def priors_used(self) -> Priors:
        return self.priors or Priors()

    @property
    def has_rivals(self) -> bool:
        """Whether a pair's weight depends on its records' other candidates."""
        return self.rivals and self.cardinality.limited

    @property
    def rules(self) -> tuple[BlockingRule, ...]:
        return self.blocking + self.matchkeys

    def field(self, name: str) -> Field:
        return next((field for field in self.fields if field.name == name), Field(name=name))

    @property
    def compared_fields(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.comparisons for name in each.fields))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the comparisons or the rules read."""
        names = self.compared_fields
        names += [key.field for rule in self.rules for key in rule.keys + rule.others]
        fields = map(self.field, names)
        return tuple(dict.fromkeys(column for f in fields for column in f.needed))

    @property
    def compared_columns(self) -> tuple[str, ...]:
        return self.model_copy(update={"blocking": ()}).columns

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude_defaults=True))

    @classmethod
    def read(cls, path: Path | str) -> "Spec":
        path = Path(path)
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except pydantic.ValidationError as error:
            raise InputError(f"{path.name} is not a valid spec: {explain(error)}.") from error
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the spec {path}: {error}.") from error


def explain(error: pydantic.ValidationError) -> str:
    """What is wrong with a document and where, in one line."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}".lstrip(
            ": "
        )
        for fault in error.errors()
    )
