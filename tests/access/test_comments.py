import numpy as np
import pytest

from cutline.errors import InputError
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.review.comments import MISSING
from tests.support.confidential import files_holding
from tests.support.reviewing import adopt, colleague, records

NAMES = ["Zoë Okonkwo", "Zoe Okonkwo", "Ann Quarrie", *(f"Bo Lee{n}" for n in range(27))]


@pytest.fixture
def project(tmp_path):
    born = ["1961-03-04", "1961-04-03", "1977-12-30", *[None] * 27]
    data = records(NAMES, born=born, sex=["female"] * 30, status=["positive", *["negative"] * 29])
    with Project.create(tmp_path / "project", Identity.generate("Owner")) as project:
        adopt(project, data, {(0, 1): 1.0})
        yield project


@pytest.mark.parametrize(
    "comment", ["okonkwo twice", "ZOE, both", "born in 1961?", "sister has 1977-12-30"]
)
def test_a_comment_that_quotes_a_record_is_refused(project, comment):
    with pytest.raises(InputError, match="quotes"):
        project.review.decide(project.runs.current, 0, 1, "match", comment=comment)
    assert not len(project.review.log())


def test_a_comment_is_read_back_but_is_not_in_the_ledger(project):
    run, comment = project.runs.current, "Both female, with day and month of birth swapped"
    project.review.decide(run, 0, 1, "match", comment=comment)
    assert project.review.decisions(run)["comment"].to_pylist() == [comment]
    assert project.exports.log.table()["action"][-1].as_py().endswith(comment)
    (name,) = files_holding(project.folder, "swapped")
    (project.folder / "artifacts" / name).unlink()
    assert project.review.decisions(run)["comment"].to_pylist() == [MISSING]


def test_imported_comments_lose_their_quotes(project):
    run, sides = project.runs.current, (np.array([0, 0]), np.array([1, 2]))
    project.review.import_decisions(run, *sides, ["match", "unsure"], ["Zoë Okonkwo moved", ""])
    assert project.review.decisions(run)["comment"].to_pylist() == ["… … moved", ""]


def test_a_refusal_confirms_no_guess_at_a_restricted_value(project):
    project.restrict("status", reason="Health")
    with colleague(project, "Analyst") as analyst:
        for guess in ("Positive", "Negative"):
            with pytest.raises(InputError, match="quotes"):
                analyst.review.decide(analyst.runs.current, 0, 2, "match", comment=f"is {guess}")
