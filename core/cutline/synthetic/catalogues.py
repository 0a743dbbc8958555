"""Two shops' catalogues of invented products, of which they have under half in common.

Products come in ranges, whose members differ in one word or number and share their description.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.synthetic import draws, noise
from cutline.synthetic.dataset import Dataset, shuffled

_EDITIONS = "standard deluxe pro premium home upgrade academic family_pack"
_FILLERS = "for_windows for_mac cd-rom boxed new complete_package 1_user retail"


def catalogues(size: int = 1000, seed: int = 0) -> Dataset:
    """Two files, of about `size` records together."""
    rng = np.random.default_rng(seed)
    count = size * 3 // 4
    words = pc.utf8_lower(draws.cities(3000))
    makers = draws.surnames(400)[60:]
    ranges = max(count // 3, 1)
    family = rng.integers(ranges, size=count)
    maker = makers.take(draws.zipf(rng, len(makers), 3, ranges)[family])
    theme = draws.zipf(rng, len(words), 20, 24 * ranges).reshape(24, ranges)[:, family]
    edition, version = draws.pick(rng, draws.words(_EDITIONS), count), rng.integers(1, 12, count)
    price = rng.lognormal(4, 1, ranges)[family] * rng.lognormal(0, 0.5, count)

    def shop(name: str, rows: Ints, terse: bool) -> Dataset:
        def some(values: pa.Array, gaps: float) -> pa.Array:
            return noise.blank(rng, values.take(rows), gaps)

        title = [
            some(maker, 0.6 if terse else 0.2),
            *(some(words.take(theme[k]), 0.15 * k) for k in range(3)),
            some(edition, 0.15),
            some(draws.digits(version), 0.15),
            some(draws.pick(rng, draws.words(_FILLERS), count), 0.7 if terse else 0.2),
        ]
        patter = (draws.popular(rng, words, 2, len(rows)) for _ in range(12))
        about = [*patter, *(some(words.take(word), 0.5) for word in theme)]
        asked = price[rows] * rng.lognormal(0, 0.12, len(rows))
        columns = {
            "title": noise.mistype(rng, draws.listed(title), 0.1),
            "description": noise.blank(rng, draws.listed(about), 0.15),
            "manufacturer": some(maker, 0.05 if terse else 0.85),
            "price": noise.blank(rng, pa.array(asked.round(2)).cast(pa.string()), 0.1),
        }
        return shuffled(rng, name, pa.table(columns), rows)

    first = shop("mail_order", np.arange(count // 2), True)
    second = shop("web_shop", np.arange(count // 6, count), False)
    return Dataset(first.tables | second.tables, np.append(first.entities, second.entities))
