"""Records drawn from known m, u and prior, in which two fields depend on each other."""

import numpy as np
import pyarrow as pa

from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec
from cutline.synthetic.dataset import Dataset

PEOPLE, COPIES = 2500, 1200
FIELDS = {
    "a": (0.9, 300),
    "b": (0.85, 200),
    "c": (0.9, 100),
    "d": (0.8, 150),
    "e": (0.8, 50),
    "f": (0.95, 20),
}
"""Each field's m of agreement, and its number of equally likely values, which is 1/u."""
SPEC = Spec(comparisons=tuple(Comparison(name=n, levels=(Level(metric="exact"),)) for n in FIELDS))


def planted(among: str, seed: int = 0) -> Dataset:
    """Among `matches`, d and e tend to go wrong together. Among `non-matches`, e follows from d
    in most people, as a town does from a postcode."""
    rng = np.random.default_rng(seed)
    people = {name: rng.integers(size, size=PEOPLE) for name, (_, size) in FIELDS.items()}
    luck = {name: rng.random(COPIES) for name in FIELDS}
    if among == "matches":
        luck["e"] = np.where(rng.random(COPIES) < 0.6, luck["d"], luck["e"])
    elif among == "non-matches":
        people["e"] = np.where(rng.random(PEOPLE) < 0.8, people["d"] % 50, people["e"])
    columns = {"id": np.arange(PEOPLE + COPIES)}
    for name, (m, size) in FIELDS.items():
        error = np.where(luck[name] < m, 0, rng.integers(1, size, size=COPIES))
        columns[name] = np.append(people[name], (people[name][:COPIES] + error) % size)
    table = pa.table({name: values.astype(str) for name, values in columns.items()})
    return Dataset({"planted": table}, np.append(np.arange(PEOPLE), np.arange(COPIES)))
