"""Scoring one chunk of candidates: the unit of work for a thread or a cluster's worker."""

from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.blocks import Blocks
from cutline.engine.blocking.membership import Membership
from cutline.engine.compare.probes import Probes, Tile
from cutline.engine.compare.program import Program
from cutline.engine.scoring.ceilings import Ceilings
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.sieve import SLACK, Chunk, Space, Survivors, sieve
from cutline.engine.scoring.survivors import measure_survivors
from cutline.engine.scoring.weigh import Weigher


@dataclass(frozen=True)
class Scored:
    """The pairs that reached the floor, and the number of distinct candidates."""

    pairs: Pairs
    candidates: int
    sifted: Pairs | None = None
    """Where weights depend on other pairs: all those that had a say, kept or not, unweighed."""


@dataclass(frozen=True, eq=False)
class ScoringJob:
    """Everything that all the chunks of a run share."""

    program: Program
    probes: Probes
    weigher: Weigher
    ceilings: Ceilings
    floor: float
    membership: Membership
    longest: int
    records: Ints | None = None
    """Of a job that holds only some records: the number of each in the snapshot."""


RuleChunk = tuple[int, Blocks]
"""A rule's place among the rules, and some of its blocks."""


def score_chunk(job: ScoringJob, part: RuleChunk) -> Scored:
    rule, blocks = part
    (weigher, lift), size = job.weigher.bound, blocks.size
    # Room for every candidate is only reserved: pages that no kept pair touches cost nothing.
    left, right = np.empty((2, size), np.int32)
    out = Survivors(left, right, np.empty((size, len(weigher.names)), np.int8), np.empty(size))
    ranges = blocks.members, blocks.lefts, blocks.starts, blocks.stops
    chunk, tile = Chunk(*ranges, blocks.first, rule, job.membership), Tile.of(job.program)
    floor = float(job.floor if weigher is job.weigher else job.floor - lift - SLACK)
    bounds = weigher.rarity, job.ceilings, floor - weigher.tables.base - SLACK
    space = tile, Space.of(rule, tile)
    found, candidates = sieve(job.program, job.probes, *bounds, chunk, *space, out)
    passed = Survivors._make(each[:found] for each in out)
    room = job.program.scratch(job.longest), np.empty(len(weigher.term_names))
    found = measure_survivors(job.program, weigher.tables, *bounds, floor, passed, *room)
    left, right = left[:found].copy(), right[:found].copy()
    gammas = dict(zip(weigher.names, out.gammas[:found].T.copy(), strict=True))
    pairs = Pairs(left, right, out.weights[:found].copy(), gammas)
    if weigher is not job.weigher:
        pairs = replace(pairs, weight=job.weigher.weights(left, right, gammas))
        pairs = pairs.take(np.flatnonzero(pairs.weight >= job.floor))
    if job.records is not None:
        pairs = replace(pairs, left=job.records[pairs.left], right=job.records[pairs.right])
    return Scored(pairs, candidates)
