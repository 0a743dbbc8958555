"""What estimation believes before it sees the records."""

from typing import Annotated

import pydantic

from cutline.document import Document

Share = Annotated[float, pydantic.Field(ge=0, lt=1)]


class Priors(Document):
    """The manual's page on estimation shows where each enters the model."""

    pairs: float = pydantic.Field(default=5.0, gt=0)
    """The number of pairs that a default, or independence, counts for."""
    strangers: float = pydantic.Field(default=200.0, ge=0)
    """The non-matches that disagree on a field, before any are counted."""
    changed: float = pydantic.Field(default=0.1, gt=0, lt=1)
    """By default, the share of matches in which a field has changed, and agrees only by chance."""
    mistyped: Share = 0.2
    """By default, the share of the other matches in which it agrees only nearly."""
    matches: float = pydantic.Field(default=0.1, gt=0)
    """The matches for each record that EM starts from."""
    unfound: Share = 0.05
    """For each match found, the matches still to be found. They follow the defaults."""
    joined: Share = 0.5
    """In the last round, how far a pair counts as a match for being joined through others."""
    slips: Share = 0.05
    """The share of the matches found that may be false."""
    neighbours: float = pydantic.Field(default=2.0, gt=0)
    """The pairs of look-alikes for each record."""
    namesakes: Share = 0.02
    """The share of look-alikes that agree on a personal comparison as a match would."""
    twins: Share = 0.03
    """The share of people who have a twin."""
    branches: float = pydantic.Field(default=0.25, ge=0)
    """For places with a name and an address: pairs of branches for each match, at the start."""
    stated: Share = 0.5
    """Where one comparison leads, how much its levels' stated shares count beside EM's."""
    sharpness: float = pydantic.Field(default=1.5, ge=1)
    """The power that each pair's odds are raised to, so that doubtful pairs count for less."""
    dependence: float = pydantic.Field(default=0.3, ge=0)
    """The bits by which a correction must move a typical match to be worth having."""
