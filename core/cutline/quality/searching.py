"""Drawing a project's clerical search, and reading it back from the ledger."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints, firsts, marked
from cutline.engine.scoring.pairs import sides
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.quality.checking import Inquiry
from cutline.quality.events import SearchDrawn
from cutline.quality.moves import NO_PAIRS
from cutline.quality.opinions import Opinions, Questions
from cutline.quality.partners import Partners
from cutline.quality.sampling import choose_seed, decisions_used, unchanged_numbers
from cutline.quality.search_design import (
    FEWEST_RECORDS,
    MOST_RECORDS,
    UNRANKED,
    SearchCandidates,
    pick_records,
    rankings,
)
from cutline.quality.slips import Slips, to_check
from cutline.review.log import MATCH
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.review.state import UNDECIDED, ReviewState
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.store import Store

QUEUE = "search"


@dataclass(frozen=True, eq=False)
class ClericalSearch:
    """The drawn records, their candidates, and how far the search has come."""

    run: Run
    picks: Ints
    stratum: Ints
    sizes: Ints
    candidates: SearchCandidates
    opinions: Opinions
    """On each row of `candidates`."""

    @cached_property
    def keys(self) -> Ints:
        return self.candidates.keys(self.picks)

    @cached_property
    def due(self) -> Bools:
        """By first opinions, so that checking a finished search does not open it again."""
        return self.candidates.due(self.opinions.first == MATCH)

    @cached_property
    def open(self) -> Bools:
        """The rows that await a verdict."""
        return np.asarray(self.due & (self.opinions.first == UNDECIDED))

    @cached_property
    def waiting(self) -> Ints:
        """The places of the picks that are not finished."""
        return np.unique(self.candidates.owner[self.open])

    @property
    def done(self) -> int:
        return len(self.picks) - len(self.waiting)

    @cached_property
    def partners(self) -> Partners | None:
        """Of the picks before the first unfinished one: a record with matches takes longer."""
        count = int(self.waiting.min(initial=len(self.picks)))
        drawn, reached = (
            np.bincount(self.stratum[:n], minlength=len(self.sizes)) for n in (None, count)
        )
        if count < min(FEWEST_RECORDS, len(self.picks)) or (reached < drawn.clip(1, 2)).any():
            return None
        verdicts, candidates = self.opinions.final, self.candidates
        rows = np.flatnonzero((verdicts != UNDECIDED) & (candidates.owner < count))
        return Partners(
            records=self.picks[:count],
            stratum=self.stratum[:count],
            sizes=self.sizes,
            owner=candidates.owner[rows],
            other=candidates.other[rows],
            verdicts=verdicts[rows],
            rows=self.run.rows_of(*sides(self.keys[rows])),
            late=candidates.late(verdicts == MATCH)[rows],
            slips=Slips.of(self.opinions, (candidates.entity < 0) * 1, np.array([False, True])),
        )

    def to_check(self, luck: Floats) -> Bools:
        """The verdicts that go against the entities, and enough others to count slips."""
        first, candidates = self.opinions.first, self.candidates
        given = first != UNDECIDED
        exception = ((first == MATCH) != (candidates.entity < 0))[given]
        budget = min(3 * int(exception.sum()), len(self.picks))
        chosen = np.zeros(len(first), bool)
        chosen[given] = to_check(exception, candidates.owner[given], luck[given], budget)
        return chosen


class Searching:
    """A project has one search at a time. It holds until a record is added, changed or removed."""

    def __init__(self, store: Store, runs: Runs, review: Review) -> None:
        self._store = store
        self._runs = runs
        self._review = review
        self._design = lru_cache(maxsize=1)(self._load)
        self._read = lru_cache(maxsize=1)(self._read_replies)

    @property
    def drawn(self) -> int | None:
        return event.sequence if (event := self._store.latest(SearchDrawn)) else None

    def search(self, run: Run) -> ClericalSearch | None:
        return found[0] if (found := self._current(run)) else None

    def inquiry(self, run: Run) -> Inquiry | None:
        return found[1] if (found := self._current(run)) else None

    def queue(self, run: Run) -> Queue | None:
        """The pairs that are due now. Matches among them can bring more."""
        if not (found := self._current(run)):
            return None
        search, questions = found[0], found[1].questions
        # An order by rank would show what the model thinks.
        order = np.lexsort((search.candidates.other, search.candidates.owner))
        places = questions.find(search.keys[order[search.due[order]]])
        return questions.blind(run, "Clerical search", places[firsts(places)])

    def draw(
        self, run: Run, accept: float, size: int, seed: int | None, progress: Progress = silent
    ) -> SearchDrawn:
        if not run.records.columns:
            raise InputError("A search needs the records’ values. Import the pairs with them.")
        if not (fewest := min(FEWEST_RECORDS, len(run.records))) <= size <= MOST_RECORDS:
            raise InputError(f"A search takes {fewest} to {MOST_RECORDS:,} records, not {size:,}.")
        seed, entities = choose_seed(seed), run.entities(accept, self._review.verdicts(run))
        strata, picks = pick_records(run, entities, size, np.random.default_rng(seed))
        found = SearchCandidates.of(run, entities, picks, rankings(run, picks, progress))
        put = self._store.artifacts.put_table
        action = SearchDrawn(
            records=run.scored.records,
            size=len(picks),
            seed=seed,
            picks=put(pa.table({"record": picks, "stratum": strata.of_row[picks]})),
            candidates=put(pa.table(vars(found))),
            stratum_sizes=strata.sizes.tolist(),
        )
        self._store.record(action)
        return action

    def _current(self, run: Run) -> tuple[ClericalSearch, Inquiry] | None:
        event = self._store.latest(SearchDrawn)
        if event is None or event.sequence < decisions_used(self._runs, run):
            return None
        return self._read(run, self._review.state(run), event.sequence, event.action)

    def _read_replies(
        self, run: Run, state: ReviewState, drawn: int, action: SearchDrawn
    ) -> tuple[ClericalSearch, Inquiry] | None:
        if (design := self._design(run, action)) is None:
            return None
        picks, stratum, candidates = design
        candidates = _with_finds(candidates, picks, state, drawn)
        keys = candidates.keys(picks)
        questions = Questions.of(QUEUE, keys, drawn)
        replies, places = questions.replies(state), questions.find(keys)
        sizes, opinions = np.array(action.stratum_sizes), replies.opinions.take(places)
        search = ClericalSearch(run, picks, stratum, sizes, candidates, opinions)
        planned = marked(len(questions), places[search.to_check(replies.luck[places])])
        return search, Inquiry(
            questions, replies, planned, marked(len(questions), places[search.due])
        )

    def _load(self, run: Run, action: SearchDrawn) -> tuple[Ints, Ints, SearchCandidates] | None:
        numbers = unchanged_numbers(run, action.records)
        if len(numbers) != run.scored.size or (numbers < 0).any():
            return None
        picks, table = map(self._store.artifacts.table, (action.picks, action.candidates))
        owner, other, rank, entity = map(np.asarray, table.columns)
        candidates = SearchCandidates(owner, numbers[other], rank, entity)
        return numbers[np.asarray(picks["record"])], np.asarray(picks["stratum"]), candidates


def _with_finds(
    candidates: SearchCandidates, picks: Ints, state: ReviewState, drawn: int
) -> SearchCandidates:
    """With the records that reviewers looked up for themselves."""
    log, keys = state.log, NO_PAIRS
    if len(log):
        rows = np.asarray(pc.equal(log.table["queue"], QUEUE)) & (log.sequence > drawn)
        keys = np.unique(state.key[rows & state.intact & ~log.undone])
    ends = np.stack(sides(keys))
    place = np.full(len(state.group), -1)
    place[picks] = np.arange(len(picks))
    owner, other = place[ends].ravel(), ends[::-1].ravel()
    new = (owner >= 0) & ~np.isin(owner << 32 | other, candidates.owner << 32 | candidates.other)
    if not new.any():
        return candidates
    alone = len(place) + other[new]
    added = np.stack([owner[new], other[new], np.full(len(alone), UNRANKED), alone])
    stored = [candidates.owner, candidates.other, candidates.rank, candidates.entity]
    return SearchCandidates(*np.hstack([stored, added]))
