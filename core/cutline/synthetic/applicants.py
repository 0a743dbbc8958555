"""Invented applicants for patents. A few firms file most, and have hundreds of records each.

A firm files under several names and from several sites, with inventors and in classes of its own.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.synthetic import draws, noise
from cutline.synthetic.dataset import Dataset, shuffled

_TRADES = "Electronics Chemicals Foods Optics Marine Pharma Coatings Instruments Seeds Polymers"
_UNITS = "_ _ _ _ Holding International Research Intellectual_Property Europe Technologies"
_FORMS = "N.V. NV B.V. BV B.V. Ltd GmbH Inc. _"


def applicants(size: int = 1000, seed: int = 0) -> Dataset:
    """One file, whose largest firm has about a sixth of the records."""
    rng = np.random.default_rng(seed)
    firms = max(size // 8, 1)
    firm = draws.zipf(rng, firms, 0, size)
    names = draws.surnames(20_000)
    trades, trade = draws.words(_TRADES), rng.integers(10, size=firms)

    def own(choices: int) -> Ints:
        """For each record, one of its firm's few favourites."""
        return firm * choices + draws.zipf(rng, choices, 0, size)

    def listed(items: list[pa.Array]) -> pa.Array:
        return draws.listed([items[0], *(noise.blank(rng, each, 0.4) for each in items[1:])], "**")

    brand = names.take(rng.permutation(len(names))[firm % len(names)])
    brand = pc.if_else(
        (firm % 3 == 0) & (rng.random(size) < 0.6), draws.join("Royal ", brand), brand
    )
    parts = (
        brand,
        noise.blank(rng, trades.take(trade[firm]), 0.3),
        draws.words(_UNITS).take(own(5) * 7 % 10),
        draws.pick(rng, draws.words(_FORMS), size),
    )
    name = pc.utf8_trim_whitespace(draws.listed(parts))
    # Sites are in a few towns, which unrelated firms share.
    town = draws.zipf(rng, 150, 2, 4 * firms)[own(4)]
    located = rng.random(size) < 0.6
    latitude, longitude = (
        pa.array(np.where(located, rng.uniform(low, low + 2.5, 150)[town], 0).round(4)).cast(
            "string"
        )
        for low in (51, 4)
    )
    inventors = [names.take(own(60) * 37 % len(names)) for _ in range(3)]
    classes = [
        draws.join("C", draws.digits((trade[firm] * 9 + own(12) * 5 % 30) % 100, 2), "K")
        for _ in range(4)
    ]
    columns = {
        "name": pc.utf8_upper(noise.mistype(rng, name, 0.1)),
        "lat": latitude,
        "lng": longitude,
        "coauthors": noise.blank(rng, listed(inventors), 0.3),
        "classes": noise.blank(rng, listed(classes), 0.05),
    }
    return shuffled(rng, "applicants", pa.table(columns), firm)
