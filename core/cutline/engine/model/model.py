"""The model: a spec with its m, u and prior."""

from math import log2
from typing import Any, ClassVar, Literal

import pydantic

from cutline.document import Document, RevisedDocument
from cutline.engine.model.doubts import ModelDoubt
from cutline.engine.model.learned import Learned
from cutline.spec.spec import Spec

Origin = Literal["estimated", "fixed", "default"]


class Parameter(Document):
    """A probability, where it came from, and the number of pairs behind an estimate."""

    value: float = pydantic.Field(gt=0, le=1)
    origin: Origin = "estimated"
    count: float | None = None


class LevelFit(Document):
    """A level's probability among matches and among non-matches."""

    m: Parameter
    u: Parameter

    @property
    def weight(self) -> float:
        return log2(self.m.value / self.u.value)


class Correction(Document):
    """Bits added for the dependence of two comparisons, as `bits[gamma_first][gamma_second]`.

    Nothing is added when either is missing.
    """

    first: str
    second: str
    bits: tuple[tuple[float, ...], ...]
    absorbed: tuple[tuple[float, ...], ...] = ()
    """The share of the second's frequency adjustment to take back, as agreement on the first
    explains it: a rare town is no news between two records with one postcode."""
    among_matches: tuple[tuple[float, ...], ...] = ()
    """The part of `bits` that comes from the matches. It counts against look-alikes too."""

    @property
    def names(self) -> tuple[str, str]:
        return self.first, self.second


class Lookalikes(Document):
    """Non-matches that share much, such as an address: their share of all pairs, and their h."""

    share: float
    count: float
    levels: dict[str, tuple[float, ...]]
    """For each comparison, the probability of each gamma among look-alikes."""


class Origins(Document):
    """A comparison, such as a nationality, within whose values names are common or rare."""

    comparison: str
    explained: dict[str, float]
    """For each name, how far namesakes agree on the origin beyond chance, from 0 to 1."""


class Round(Document):
    """One round of estimation: the matches that it expects, and how far any weight moved."""

    matches: float
    change: float


class Grouping(Document):
    """How pairs become entities. A model keeps its own, so that its releases can be rebuilt."""

    cohesion: float = 0.15
    """The mean match probability that two groups need."""
    faint: float = 6.0
    """Pairs this many bits below even odds add too little to be worth visiting."""
    passes: int = 2
    """How often each record may move to the group that it fits best."""
    hashes: int = 16
    """The size of the MinHash that orders links by the neighbours that they share."""
    by_lot: bool = True
    """Break ties by the records' contents, and average over only the pairs that are compared.
    Otherwise ties go by position, and the average is over all pairs."""


class Model(RevisedDocument):
    """All that scoring needs besides the records. Its spec has the blocking rules in use.

    Weights that were scored elsewhere have a model with no comparisons and no prior.
    """

    earlier: ClassVar[dict[str, Any]] = {
        "grouping": {"cohesion": 0.15, "faint": 6.0, "passes": 2, "hashes": 8, "by_lot": False}
    }

    spec: Spec
    prior: Parameter | None = None
    levels: dict[str, tuple[LevelFit, ...]] = pydantic.Field(default_factory=dict)
    """For each comparison, its levels indexed by gamma: the last level comes first."""
    origins: Origins | None = None
    corrections: tuple[Correction, ...] = ()
    lookalikes: Lookalikes | None = None
    twins: Lookalikes | None = None
    branches: Lookalikes | None = None
    unrivalled_bits: float = 0.0
    """Where partners are limited, what a pair gains when neither record has another candidate."""
    leniency: float = 0.0
    """The bits below even odds at which the expected F1 is highest."""
    missed: float | None = None
    """The share of the matches found in estimation that the blocking rules or the floor miss."""
    doubts: tuple[ModelDoubt | str, ...] = ()
    """What an approver must acknowledge. Format 1 stored sentences."""
    notes: tuple[ModelDoubt, ...] = ()
    """Defaults that matter too little to trouble an approver."""
    by_lot: bool = False
    """Whether frequencies are sampled by lot, and spare copies of a row are set aside."""
    rounds: tuple[Round, ...] = ()
    grouping: Grouping = pydantic.Field(default_factory=Grouping)
    learned: Learned | None = None

    @property
    def prior_bits(self) -> float:
        return 0.0 if self.prior is None else log2(self.prior.value / (1 - self.prior.value))

    @property
    def alike_classes(self) -> list[Lookalikes]:
        """Every class of non-matches besides the unrelated pairs."""
        return [each for each in (self.lookalikes, self.twins, self.branches) if each is not None]

    def with_only(self, **classes: Lookalikes | None) -> "Model":
        """Without the classes of look-alikes, but for those given."""
        return self.model_copy(update=dict.fromkeys(("lookalikes", "twins", "branches")) | classes)

    @property
    def doubt_keys(self) -> tuple[str, ...]:
        return tuple(each if isinstance(each, str) else each.key for each in self.doubts)

    @property
    def scored_spec(self) -> Spec:
        """The spec, with the fields and comparisons that only learned terms use."""
        spec, learned = self.spec, self.learned or Learned()
        fields, comparisons = spec.fields + learned.fields, spec.comparisons + learned.comparisons
        return spec.model_copy(update={"fields": fields, "comparisons": comparisons})

    @property
    def telling_spec(self) -> Spec:
        """What a verdict rests on: the matchkeys, and each comparison with a level that weighs a
        bit or more either way. Past releases are rebuilt by this rule."""
        changes = (self.learned or Learned()).levels

        def tells(name: str) -> bool:
            weights = [*(fit.weight for fit in self.levels.get(name, ())), *changes.get(name, ())]
            return max(map(abs, weights), default=1) >= 1

        telling = tuple(each for each in self.spec.comparisons if tells(each.name))
        return self.spec.model_copy(update={"comparisons": telling, "blocking": ()})

    @property
    def unsupervised(self) -> "Model":
        """The model before any verdict changed its weights or its grouping."""
        if self.learned is None:
            return self
        grouping = self.grouping.model_copy(update={"cohesion": self.learned.cohesion_before})
        return self.model_copy(update={"learned": None, "grouping": grouping})

    @property
    def suggested(self) -> float:
        """The accept threshold to use when nothing better is known."""
        return round(self.even_odds - self.leniency, 1)

    @property
    def even_odds(self) -> float:
        """The weight at which the model holds a match as likely as not."""
        return 0.0 if self.spec.weight_includes_prior else -self.prior_bits
