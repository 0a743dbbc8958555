"""Scoring one chunk of candidates: the unit of work for a thread or a cluster's worker."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.blocking.blocks import Blocks
from cutline.compare.probes import Probes, Tile
from cutline.compare.program import Program
from cutline.scoring.pairs import Pairs
from cutline.scoring.sieve import Ceilings, Chunk, Space, sieve
from cutline.scoring.weigh import Weigher, base_bits


@dataclass(frozen=True)
class Scored:
    """The pairs that reached the floor, and the number of distinct candidates."""

    pairs: Pairs
    candidates: int


@dataclass(frozen=True, eq=False)
class Job:
    """Everything that all the chunks of a run share."""

    program: Program
    probes: Probes
    weigher: Weigher
    ceilings: Ceilings
    floor: float
    left_keys: Ints
    right_keys: Ints
    longest: int


def score_chunk(job: Job, rule: int, blocks: Blocks) -> Scored:
    names = [comparison.name for comparison in job.weigher.model.spec.comparisons]
    # Room for every candidate is only reserved: pages that no survivor touches cost nothing.
    pairs, gammas = (
        np.empty((blocks.size, 2), np.int32),
        np.empty((blocks.size, len(names)), np.int8),
    )
    ranges = blocks.members, blocks.lefts, blocks.starts, blocks.stops
    found, candidates = sieve(
        job.program,
        job.probes,
        job.ceilings,
        job.floor - base_bits(job.weigher.model),
        Chunk(*ranges, rule, job.left_keys, job.right_keys),
        Tile.of(job.program),
        Space.of(job.ceilings, rule),
        job.program.scratch(job.longest),
        pairs,
        gammas,
    )
    left, right = pairs[:found].T
    levels = dict(zip(names, gammas[:found].T.copy(), strict=True))
    weight = job.weigher.weights(left, right, levels)
    kept = Pairs(left, right, weight, levels).take(np.flatnonzero(weight >= job.floor))
    return Scored(kept, candidates)
