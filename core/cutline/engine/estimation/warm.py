"""Compiling the kernels before anybody waits for them."""

import pyarrow as pa

from cutline.engine.estimation.fit import Estimator
from cutline.records.fields import Key
from cutline.records.records import Records, Source
from cutline.spec.blocking import BlockingRule
from cutline.spec.draft import draft_spec


def warm() -> None:
    """Link a few made-up records, which loads each kernel from the cache or compiles it."""
    table = pa.table({"a": ["ada", "ada", "ida", "eve"], "b": ["x y", "x z", "x y", "w v"]})
    records = Records((Source("warm", 4),), pa.array(["1", "2", "3", "4"]), table)
    rule = BlockingRule(keys=(Key(field="a"), Key(field="b")))
    spec = draft_spec(records, one_to_one=True).model_copy(update={"blocking": (rule,)})
    for one_to_one in (True, False):
        Estimator(records, spec.model_copy(update={"one_to_one": one_to_one})).run()
