"""Scoring one chunk of candidates: the unit of work for a thread or a cluster's worker."""

from dataclasses import dataclass

import numpy as np

from cutline.engine.blocking.blocks import Blocks
from cutline.engine.blocking.membership import Membership
from cutline.engine.compare.probes import Probes, Tile
from cutline.engine.compare.program import Program
from cutline.engine.scoring.ceilings import Ceilings
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.sieve import SLACK, Chunk, Space, Survivors, sieve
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


def score_chunk(job: ScoringJob, rule: int, blocks: Blocks) -> Scored:
    (weigher, lift), size = job.weigher.bound, blocks.size
    # Room for every candidate is only reserved: pages that no kept pair touches cost nothing.
    out = Survivors(
        np.empty((size, 2), np.int32), np.empty((size, len(weigher.names)), np.int8), np.empty(size)
    )
    ranges = blocks.members, blocks.lefts, blocks.starts, blocks.stops
    tile = Tile.of(job.program)
    found, candidates = sieve(
        job.program,
        job.probes,
        weigher.tables,
        weigher.rarity,
        job.ceilings,
        float(job.floor if weigher is job.weigher else job.floor - lift - SLACK),
        Chunk(*ranges, blocks.first, rule, job.membership),
        tile,
        Space.of(rule, len(weigher.term_names), tile),
        job.program.scratch(job.longest),
        out,
    )
    left, right = out.pairs[:found].T.copy()
    gammas = dict(zip(weigher.names, out.gammas[:found].T.copy(), strict=True))
    if weigher is job.weigher:
        return Scored(Pairs(left, right, out.weights[:found].copy(), gammas), candidates)
    pairs = Pairs(left, right, job.weigher.weights(left, right, gammas), gammas)
    return Scored(pairs.take(np.flatnonzero(pairs.weight >= job.floor)), candidates)
