"""Makes what is left to chance the same in every run. `CUTLINE_CHANCE` names another draw."""

import os
import random
from contextlib import contextmanager

import pytest
from hypothesis.internal.conjecture import providers


@contextmanager
def seeded(name):
    """Keys, salts, seeds that nobody gave, skipped ids and the turns of known answers."""
    chance, before = random.Random(name + os.environ.get("CUTLINE_CHANCE", "")), random.getstate()
    random.seed(chance.random())
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("secrets.token_bytes", lambda size=None: chance.randbytes(size or 32))
            patch.setattr("secrets.randbelow", chance.randrange)
            yield
    finally:
        random.setstate(before)


def fix_examples():
    """Hypothesis also tries the literals of the modules that happen to be loaded, so its examples
    would depend on the tests that ran before. It has no setting for that."""
    providers.is_local_module_file = lambda _: False
