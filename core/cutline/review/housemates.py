"""The households of a pair, lined up so that each person faces their likeliest other record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, product, zip_longest
from typing import Literal, get_args

import numpy as np

from cutline.arrays import Ints
from cutline.review.candidates import Candidate, candidates_of
from cutline.review.households import Households
from cutline.review.review import Review
from cutline.review.sheet import Subject, identifying, values
from cutline.review.shown import RELATION, Shown, header_terms
from cutline.thresholds import Thresholds

_MOST = 12
"""Of one household in one source. More make an institution, whose residents say little."""
_OF_INSTITUTION = 2
Home = Literal["elsewhere", "left", "right", "both"]
_HOMES: tuple[Home, ...] = get_args(Home)


@dataclass(frozen=True)
class Housemate:
    record: int
    values: tuple[str | None, ...]
    home: Home
    """Whose household it is in."""
    is_duplicate: bool = False
    """It is linked to the record of the pair that heads its own side."""


@dataclass(frozen=True)
class HouseholdRow:
    left: Housemate | None
    right: Housemate | None
    link: Candidate | None = None
    """Between the two, or else from the one to a record that does not face it."""
    facing: bool = True
    """False for records without a counterpart, which share a row only to save room."""


@dataclass(frozen=True)
class Lineup:
    """The first row is the pair itself, unless one list holds everybody."""

    pair: tuple[int, int]
    subjects: list[Subject]
    rows: list[HouseholdRow]
    addresses: tuple[str, ...]
    """One, if the records share it."""
    two_sided: bool
    others: int
    """Records of the households besides the pair."""
    unlisted: int


def line_up(
    households: Households, review: Review, pair: tuple[int, int], thresholds: Thresholds | None
) -> Lineup:
    """Without thresholds it is blind: rows go by equal values, and nothing of the model is used."""
    shown, homes = households.shown, [households.of(record) for record in pair]
    listed = sorted({m for home in homes for m in _nearest(households, home, pair)})
    links = {} if thresholds is None else candidates_of(review, shown.run, listed, thresholds)
    partners = {record: [k for k in own if k.is_link] for record, own in links.items()}
    far = [own[0].other for own in partners.values() if own]
    wanted, mates = _housemates(shown, list(dict.fromkeys([*pair, *listed, *far])), homes)
    together = pair[1] in homes[0] and pair[0] in homes[1]
    sources = shown.records.source_of(np.array([*pair, *listed])).tolist()
    by_source = sources[0] != sources[1]
    rights = [
        record
        for record, source in zip(listed, sources[2:], strict=True)
        if (source == sources[1] if by_source and source in sources[:2] else record not in homes[0])
    ]
    lefts = [record for record in listed if record not in rights]
    facing = _alike(lefts, rights, mates) if thresholds is None else _linked(lefts, rights, links)
    two_sided, placed = by_source or not together, {r for a, b, _ in facing for r in (a, b)}
    rivals: list[HouseholdRow] = []
    rows = [HouseholdRow(mates[a], mates[b], link) for a, b, link in facing]
    alone: tuple[list[Housemate], list[Housemate]] = ([], [])
    for record in (each for each in listed if each not in placed):
        side, mate, own = int(record in rights), mates[record], partners.get(record, [])
        beside = {link.other: link for link in own if link.other in pair}
        if rival := beside.get(pair[1 - side]):
            rivals.append(_row(side, mate, None, rival))
        elif two_sided and beside:
            alone[side].insert(0, replace(mate, is_duplicate=True))
        elif own and not two_sided:
            rows.append(_row(side, mate, None, beside.get(pair[0], own[0])))
        elif own and own[0].other not in listed:
            rows.append(_row(side, mate, mates[own[0].other], own[0]))
        else:
            alone[side].append(mate)
    first = [HouseholdRow(mates[pair[0]], mates[pair[1]])] * two_sided
    rows = (
        first + rivals + rows + [HouseholdRow(a, b, facing=False) for a, b in zip_longest(*alone)]
    )
    addresses = tuple(map(households.address, pair[: 1 if together else 2]))
    others = len(np.setdiff1d(np.union1d(*homes), pair))
    return Lineup(pair, wanted, rows, addresses, two_sided, others, others - len(listed))


def _row(side: int, mate: Housemate, other: Housemate | None, link: Candidate) -> HouseholdRow:
    return HouseholdRow(other, mate, link) if side else HouseholdRow(mate, other, link)


def _housemates(
    shown: Shown, records: list[int], homes: list[Ints]
) -> tuple[list[Subject], dict[int, Housemate]]:
    """The subjects in which any of them has a value, and each record with those."""
    wanted = _personal(identifying(shown))
    columns = values(shown, np.array(records), wanted)
    filled, mates = list(map(any, columns)), {}
    left, right = (np.isin(records, home).tolist() for home in homes)
    for row, record in enumerate(records):
        texts = tuple(column[row] for column in compress(columns, filled))
        mates[record] = Housemate(record, texts, _HOMES[left[row] + 2 * right[row]])
    return list(compress(wanted, filled)), mates


def _personal(ranked: list[Subject]) -> list[Subject]:
    """Names, birth dates, sex and relationship, or else whatever says most."""
    personal = [
        subject
        for subject in ranked
        if subject.field.kind in ("name", "date")
        or subject.field.part
        or header_terms(subject.name) & {"sex", *RELATION}
    ]
    if not any(subject.field.kind == "name" for subject in personal):
        own = [subject for subject in ranked if not subject.is_place]
        codes = [subject for subject in own[1:] if subject.field.kind == "code"]
        return own[:1] + codes[:1] if codes else own[:5]
    return sorted(personal[:7], key=lambda subject: bool(header_terms(subject.name) & RELATION))


def _nearest(households: Households, home: Ints, pair: tuple[int, int]) -> list[int]:
    """Of each source a few: a family's records tend to be neighbours in its extract."""
    others = np.setdiff1d(home, pair)
    others = others[np.argsort(np.abs(others[:, None] - pair).min(axis=1), kind="stable")]
    source = households.shown.records.source_of(others)
    most = _MOST if np.bincount(source).max(initial=0) <= _MOST else _OF_INSTITUTION
    return [m for each in np.unique(source) for m in others[source == each][:most].tolist()]


_Facing = list[tuple[int, int, Candidate | None]]


def _linked(lefts: list[int], rights: list[int], links: dict[int, list[Candidate]]) -> _Facing:
    across = [link for record in lefts for link in links[record] if link.other in rights]
    across.sort(key=lambda link: (not link.is_link, -link.weight))
    linked = {record for record, own in links.items() if any(link.is_link for link in own)}
    return _each_once(
        [(k.own, k.other, k) for k in across if k.is_link or not {k.own, k.other} & linked]
    )


def _alike(lefts: list[int], rights: list[int], mates: dict[int, Housemate]) -> _Facing:
    def shared(pair: tuple[int, int]) -> int:
        both = zip(mates[pair[0]].values, mates[pair[1]].values, strict=True)
        return sum(bool(a and b and a.casefold() == b.casefold()) for a, b in both)

    ranked = sorted(product(lefts, rights), key=shared, reverse=True)
    return _each_once(
        [(a, b, None) for a, b in ranked if 2 * shared((a, b)) >= len(mates[a].values)]
    )


def _each_once(ranked: Sequence[tuple[int, int, Candidate | None]]) -> _Facing:
    found, taken = [], set[int]()
    for left, right, link in ranked:
        if not {left, right} & taken:
            found.append((left, right, link))
            taken |= {left, right}
    return found
