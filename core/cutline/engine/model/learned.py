"""What verdicts add to an unsupervised model, which stays as it was beneath them."""

import pydantic

from cutline.document import Document
from cutline.records.fields import Field
from cutline.spec.blocking import BlockingRule
from cutline.spec.levels import Comparison


class Joint(Document):
    """Bits added for two comparisons together, as `bits[gamma_first][gamma_second]`."""

    first: str
    second: str
    bits: tuple[tuple[float, ...], ...]


class Learned(Document):
    """Changes in bits. With all of them at zero, every weight is the unsupervised model's."""

    verdicts: int = 0
    shift: float = 0.0
    """Added to every pair."""
    fields: tuple[Field, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    """Further ways to compare the records, which have no m or u and weigh only as learned."""
    levels: dict[str, tuple[float, ...]] = pydantic.Field(default_factory=dict)
    """For each comparison, the change at each gamma, and last for a missing value."""
    frequency: dict[str, float] = pydantic.Field(default_factory=dict)
    """For each comparison, the factor on its frequency adjustment. It is above 0."""
    lookalikes: float = pydantic.Field(default=1.0, ge=0)
    """The factor on the look-alikes' term."""
    joints: tuple[Joint, ...] = ()
    blocking: tuple[BlockingRule, ...] = ()
    """The rules that were added to the model's own."""
    cohesion_before: float = 0.15
    """The unsupervised model's. The learned one is in the model's grouping."""
