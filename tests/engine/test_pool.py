"""The weights of the pairs that learning looks at."""

import numpy as np
import pyarrow as pa

from cutline.engine.learning.pool import Pool
from cutline.engine.model.model import Model
from cutline.engine.scoring.learned import Unsupervised
from cutline.engine.scoring.pairs import pair_keys
from cutline.records.records import Records, Source
from cutline.spec.spec import Spec


def test_a_light_pair_has_rivals_only_on_the_side_that_has_one_partner() -> None:
    ids = pa.array(["1", "2", "1", "2"])
    records = Records((Source("visits", 2), Source("people", 2)), ids, pa.table({"name": ids}))
    # The first visit is the first person's. That bars it from the other person, but no other visit.
    keys = pair_keys(np.array([0, 0, 1]), np.array([2, 3, 2]))
    parts = Unsupervised(np.array([20.0, -12.0, -12.0]), {}, {}, np.zeros(3))
    pool = Pool(records, Model(spec=Spec(many_to_one="visits")), keys, parts)
    assert pool.weights(None).tolist() == [20, -32, -12]
