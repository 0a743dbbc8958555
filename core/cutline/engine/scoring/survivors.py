"""The kernel that measures the pairs that passed the sieve, and keeps those that reach the floor.

Metrics are run one comparison at a time, each replacing its share of the pair's bound, until the
pair drops out.
"""

from cutline.arrays import Floats
from cutline.engine.compare.program import AHEAD, Program, decide, look_ahead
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
    kept, last = 0, len(out.left) - 1
    for p in range(len(out.left)):
        for side in (out.left, out.right):
            look_ahead(program, side, p)
            prefetch(rarity.codes, side[min(p + 3 * AHEAD, last)])
        left, right = out.left[p], out.right[p]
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
            out.left[kept], out.right[kept] = left, right
            out.weights[kept] = weigh_pair(tables, rarity, left, right, gammas, terms)
            kept += out.weights[kept] >= floor
    return kept
