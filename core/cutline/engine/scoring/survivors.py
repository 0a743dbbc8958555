"""The kernel that measures the pairs that passed the sieve, and keeps those that reach the floor.

Metrics are run one comparison at a time, each replacing its share of the pair's bound, until the
pair drops out.
"""

from cutline.arrays import Floats
from cutline.engine.compare.program import AHEAD, Program, decide, prefetch_values
from cutline.engine.compare.strings import Scratch
from cutline.engine.scoring.ceilings import Ceilings
from cutline.engine.scoring.sieve import Survivors, reach_row
from cutline.engine.scoring.terms import Rarity, Tables, rarity_bits, weigh_pair
from cutline.jit import kernel, prefetch


@kernel
def measure_survivors(
    program: Program,
    tables: Tables,
    rarity: Rarity,
    ceilings: Ceilings,
    needed: float,
    floor: float,
    out: Survivors,
    scratch: Scratch,
    terms: Floats,
) -> int:
    """Move the kept pairs to the front, with their true levels and weights, and count them."""
    kept, last = 0, len(out.pairs) - 1
    for p in range(len(out.pairs)):
        later, nearer = min(p + AHEAD, last), min(p + AHEAD // 2, last)
        for side in range(2):
            if side or out.pairs[later, 0] != out.pairs[later - 1, 0]:
                prefetch(program.codes, out.pairs[later, side])
                prefetch(rarity.codes, out.pairs[later, side])
            if side or out.pairs[nearer, 0] != out.pairs[nearer - 1, 0]:
                prefetch_values(program, out.pairs[nearer, side])
        left, right = out.pairs[p, 0], out.pairs[p, 1]
        total, gammas = out.weights[p], out.gammas[kept]
        for c in range(len(gammas)):
            gamma = out.gammas[p, c]
            if gamma > 0:
                total -= ceilings.reach[reach_row(ceilings, rarity, c, left), gamma]
                gamma = decide(program, program.entries[c, gamma], left, right, scratch)
                total += ceilings.bits[c, gamma] + rarity_bits(rarity, c, gamma, left, right)
                if total < needed:
                    break
            gammas[c] = gamma
        if total >= needed:
            out.pairs[kept, 0], out.pairs[kept, 1] = left, right
            out.weights[kept] = weigh_pair(tables, rarity, left, right, gammas, terms)
            kept += out.weights[kept] >= floor
    return kept
