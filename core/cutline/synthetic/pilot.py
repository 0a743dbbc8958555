"""The pilot study: compared pairs drawn from known m and u, with known results.

threshold   linked   true   precision   recall
    0         505     392     0.776      0.980
    4         386     368     0.953      0.920
    8         338     335     0.991      0.838
"""

import random

import pyarrow as pa

PAIRS, MATCHES = 4000, 400
FIELDS = {"name": (0.95, 0.01), "postcode": (0.90, 0.05), "sector": (0.85, 0.20)}
"""Each field's m and u of agreement."""


def pilot_pairs() -> pa.Table:
    """`id_l, id_r, gamma_<field>..., is_match`, as `cutline import pairs` reads them."""
    rng = random.Random(9)
    return pa.Table.from_pylist(
        [
            {
                "id_l": f"L{pair:04}",
                "id_r": f"R{pair:04}",
                **{
                    f"gamma_{field}": int(rng.random() < (m if pair < MATCHES else u))
                    for field, (m, u) in FIELDS.items()
                },
                "is_match": int(pair < MATCHES),
            }
            for pair in range(PAIRS)
        ]
    )


def pilot_spec() -> str:
    """The study's spec as TOML. It fixes m and u, and leaves the prior out of the weight."""
    comparisons = "".join(
        f'\n[[comparisons]]\nname = "{field}"\n'
        f'levels = [{{ metric = "exact", m = {m}, u = {u} }}, {{ m = {1 - m:g}, u = {1 - u:g} }}]\n'
        for field, (m, u) in FIELDS.items()
    )
    return f"prior = {MATCHES / PAIRS}\nweight_includes_prior = false\n{comparisons}"
