"""Why two records are in one entity: the shortest path of links, each with its evidence."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError, Refused
from cutline.governance.in_force import moment
from cutline.governance.state import State
from cutline.register.numbering import NumberedResult
from cutline.review.history import history
from cutline.review.log import MATCH, NON_MATCH
from cutline.review.result import Result
from cutline.review.search import Search
from cutline.review.sheet import Line, pair_lines
from cutline.review.shown import Shown
from cutline.review.state import DISPUTED, ReviewState
from cutline.runs.run import Run
from cutline.threads import beside

if TYPE_CHECKING:
    from cutline.review.review import Review


_MOST_DISSENT, _MOST_HITS = 50, 5


@dataclass(frozen=True)
class Said:
    """One verdict, whether or not it still stands."""

    pair: str
    decision: str
    reviewer: str
    time: datetime
    event: int
    state: str
    comment: str

    def __str__(self) -> str:
        said = f"{self.reviewer} decided “{self.decision}” on {moment(self.time)}"
        comment = f" Comment: {self.comment}" if self.comment else ""
        return f"{said} (event {self.event}, {self.state}).{comment}"


@dataclass(frozen=True)
class PathStep:
    """One pair: the records as `source:id`, what joins or parts them, and the weight's terms."""

    left: str
    right: str
    basis: str
    terms: tuple[tuple[str, float], ...]
    lines: tuple[Line, ...]
    verdicts: tuple[Said, ...]

    @property
    def values(self) -> list[list[str]]:
        """Each field's name, and its value in the two records."""
        return [[line.name, *(v.text if v else "" for v in line.values)] for line in self.lines]


@dataclass(frozen=True)
class Answer:
    linked: bool
    verdict: str
    authority: str
    """The approval under which the answer holds, or that there is none."""
    steps: tuple[PathStep, ...]
    dissent: tuple[Said, ...]
    """Non-matches between records of their entity that are on no step."""


def why(
    result: NumberedResult, first: str, second: str, state: State, review: Review, until: int | None
) -> Answer:
    """Records are named by id, as `source:id`, or by words that one alone holds.

    `until` is the last event that counts.
    """
    records = result.run.records
    start, end = (_number(review.shown(result.run), text) for text in (first, second))
    if start == end:
        raise InputError("That is one record twice. Name two different records.")
    # A run's first explanation builds its indexes, which takes as long as forming entities.
    labels = beside(lambda: result.entities.labels, lambda: result.run.explain(start, end))
    linked, sealed = bool(labels[start] == labels[end]), review.sealed(result.run)
    # An approved result obeys the sealed verdicts, so its entities would show them.
    obeyed = result.approval is not None and sealed.among(np.isin(labels, labels[[start, end]]))
    if obeyed or sealed.on(np.array([start]), np.array([end]))[0]:
        raise Refused(
            "The answer would show a verdict on which you may give a blind first or second "
            "opinion. Ask after that."
        )
    path = _path(result, start, end) if linked else []
    names = f"{records.label(start)} and {records.label(end)}"
    if not linked:
        verdict = f"{names} are not linked."
    elif not path:
        verdict = f"{names} are in one entity, because their groups agree on average."
    else:
        how = "directly" if len(path) == 2 else f"through a chain of {len(path) - 1} links"
        verdict = f"{names} are linked {how}, in entity {result.ids[start]}."
    said = sealed.rest if until is None else review.state(result.run, until)
    stops = path or [start, end]
    steps = tuple(_step(result, a, b, review, said) for a, b in pairwise(stops))
    inside = (said.left >= 0) & (labels[said.left] == labels[start]) & linked
    inside &= (labels[said.right] == labels[start]) & (said.log.verdict == NON_MATCH)
    inside &= ~np.isin(said.key, pair_keys(np.array(stops[:-1]), np.array(stops[1:])))
    dissent = _verdicts(result.run, review, said, np.flatnonzero(inside)[-_MOST_DISSENT:])
    return Answer(linked, verdict, _authority(result, state), steps, dissent)


def _number(shown: Shown, text: str) -> int:
    """Ids and sources may hold colons themselves, so each source is tried in turn."""
    records = shown.records
    sources = list(records.spans)

    def numbers(source: str, id_: str) -> list[int]:
        row = pc.index(records.ids[span := records.spans[source]], id_).as_py()
        return [span.start + row] * (row >= 0)

    prefixes = [name for name in sources if text.startswith(f"{name}:")]
    named = [n for name in prefixes for n in numbers(name, text.removeprefix(f"{name}:"))]
    found = named or [n for name in sources for n in numbers(name, text)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"Several sources have the id {text}. Write {sources[0]}:{text}.")
    # A single word may be a mistyped id, which must not find somebody's telephone number.
    if len(text.split()) > 1:
        search = Search(shown)
        if not (hits := search.find(text, limit=_MOST_HITS)).total:
            nearest = search.resembling(text, limit=_MOST_HITS).tolist()
            some = ", ".join(records.label(number) for number in nearest) or "none"
            raise InputError(f"No record holds every word of “{text}”. The nearest are: {some}.")
        if hits.total == 1:
            return int(hits.records[0])
        some = ", ".join(records.label(number) for number in hits.records.tolist())
        raise InputError(f"{hits.total:,} records hold “{text}”, such as {some}. Name one of them.")
    raise InputError(f"No record has the id {text} in {', '.join(sources)}. Check the id.")


def _path(result: Result, start: int, end: int) -> list[int]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import breadth_first_order

    links, labels = result.links, result.entities.labels
    inside = labels[links.left] == labels[start]
    edges = (np.ones(inside.sum()), (links.left[inside], links.right[inside]))
    graph = coo_array(edges, shape=(len(labels), len(labels))).tocsr()
    _, towards_end = breadth_first_order(graph, end, directed=False)
    path = [start]
    while path[-1] != end:
        if towards_end[path[-1]] < 0:
            return []
        path.append(int(towards_end[path[-1]]))
    return path


def _step(result: Result, left: int, right: int, review: Review, said: ReviewState) -> PathStep:
    run, sides = result.run, (np.array([left]), np.array([right]))
    row = int(run.rows_of(*sides)[0])
    if row < 0:
        basis = "The pair was not kept: blocking passed it over, or it weighs less than the floor."
    else:
        weight = float(run.pairs.weight[row])
        side = "at or above" if weight >= result.accept else "below"
        basis = f"It weighs {weight:.2f} bits, {side} the accept threshold of {result.accept:g}."
    key = pair_keys(*sides)[0]
    verdicts = _verdicts(run, review, said, np.flatnonzero(said.key == key))
    outcome = int(said.outcome(*sides)[0])
    standing = [verdict for verdict in verdicts if verdict.state == "stands"]
    basis += "".join(f" {each.reviewer} decided “{each.decision}”." for each in standing)
    if outcome == DISPUTED:
        basis += " Its reviewers disagree, so it counts as undecided."
    bound = key in result.verdicts.keys
    if bound and outcome not in (MATCH, NON_MATCH):
        basis += " A non-match that has lapsed keeps it apart until it is reviewed again."
    apart = not result.entities.together(*sides)[0]
    if apart and row >= 0 and run.pairs.weight[row] >= result.accept and not bound:
        basis += (
            " It is left out because of the other records in the two entities: a non-match "
            "between them, the limit on partners, or too little agreement on average."
        )
    terms = run.explain(left, right)
    return PathStep(
        run.records.label(left),
        run.records.label(right),
        basis,
        tuple((term.name, term.bits) for term in terms),
        tuple(pair_lines(review.shown(run), np.array([left, right]), [])),
        verdicts,
    )


def _verdicts(run: Run, review: Review, said: ReviewState, rows: Ints) -> tuple[Said, ...]:
    records, rows = run.records, review.sealed(run).others(rows)
    names = [review.name_of(who) for who in said.log.reviewers]
    return tuple(
        Said(
            f"{records.label(row['left'])} and {records.label(row['right'])}",
            *(row[key] for key in ("decision", "reviewer", "time", "sequence", "state", "comment")),
        )
        for row in history(said, rows, names, review.comments).to_pylist()
    )


def _authority(result: Result, state: State) -> str:
    for approval in state.approvals:
        if approval.id == result.approval:
            signed = f"signed by {approval.approved_by} on {moment(approval.approved_at)}"
            return " ".join((f"Under approval {approval.id}, {signed}.", *approval.caveats))
    return f"No valid approval is in force. This is a draft at {result.accept:g} bits."
