"""The ledger's record of truth, quality samples and acceptance tests."""

from typing import ClassVar, Literal

from cutline.store.events import Action, Role


class TruthSet(Action):
    """Known answers: an entity for each record, or a label for each pair."""

    kind: ClassVar[str] = "truth.set"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    truth: str
    records: str
    form: Literal["entities", "pairs"]
    size: int

    def sentence(self) -> str:
        what = "records" if self.form == "entities" else "pairs"
        return f"set the truth for {self.size:,} {what}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.truth,)


class TruthUndone(Action):
    """Truth is taken back, and any that it had replaced stands again."""

    kind: ClassVar[str] = "truth.undone"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    truth: int
    """The event that set it."""
    reason: str

    def sentence(self) -> str:
        return f"undid the truth of event {self.truth}: {self.reason}"


class SampleDrawn(Action):
    """One wave of a stratified sample of a run's kept pairs. Wave 1 starts a new sample."""

    kind: ClassVar[str] = "sample.drawn"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    run: int
    """The sequence number of the run's event."""
    wave: int
    size: int
    seed: int
    strata: str
    """A table with the stratum of every kept pair."""
    picks: str
    """A table of the pairs of all waves so far, in review order, with inclusion probabilities."""
    stratum_sizes: tuple[int, ...]
    stratum_picks: tuple[int, ...]
    stratum_claims: tuple[float, ...]
    """The share of matches that the model expected in each stratum."""
    listed: str | None = None
    """A table of further pairs, which follow the kept ones in `strata`."""

    def sentence(self) -> str:
        what = "a quality sample" if self.wave == 1 else f"wave {self.wave} of the quality sample"
        strata = len(self.stratum_sizes)
        return f"drew {what}: {self.size:,} pairs from {strata} strata, with seed {self.seed}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.strata, self.picks, *filter(None, [self.listed]))


class SearchDrawn(Action):
    """A stratified sample of records, each of whose matches a reviewer is to find."""

    kind: ClassVar[str] = "search.drawn"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    records: str
    size: int
    seed: int
    picks: str
    """A table of the records in review order, with their strata."""
    candidates: str
    """A table of the records that resemble each pick, in the order of asking."""
    stratum_sizes: tuple[int, ...]

    def sentence(self) -> str:
        return f"drew {self.size:,} records for clerical search, with seed {self.seed}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.picks, self.candidates)


class AcceptancePlanned(Action):
    """A rule, fixed before any pair is seen, that passes or fails a band of weights."""

    kind: ClassVar[str] = "acceptance.planned"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    run: int
    low: float
    high: float
    claim: Literal["match", "non-match"]
    tolerance: float
    """A band with this share of errors, or more, passes at most one time in twenty."""
    size: int
    allowed: int
    seed: int
    picks: str

    def sentence(self) -> str:
        return (
            f"planned to pass the pairs from {self.low:g} to {self.high:g} bits as {self.claim}es "
            f"if at most {self.allowed:,} of {self.size:,} are wrong, with seed {self.seed}"
        )

    def artifacts(self) -> tuple[str, ...]:
        return (self.picks,)
