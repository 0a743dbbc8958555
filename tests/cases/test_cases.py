"""Small files of invented people and firms, each with a situation that goes wrong in practice."""

from pathlib import Path

import pytest

from tests.benchmarks.accuracy import read_job
from tests.support.engine import link_unaided

FILES = Path(__file__).parent / "files"


@pytest.mark.parametrize("case", sorted(path.parent.name for path in FILES.glob("*/pairs.csv.gz")))
def test_at_most_one_named_pair_in_twenty_is_wrong(case):
    answers = FILES / case / "pairs.csv.gz"
    job = read_job(sorted(set((FILES / case).iterdir()) - {answers}), answers, False)
    left, right, is_match = job.named
    _, entities = link_unaided(job.records, False)
    assert (entities.together(left, right) != is_match).mean() <= 0.05
