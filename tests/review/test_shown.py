import pandas as pd
import pytest

from cutline.errors import InputError
from cutline.releases.export import Options
from cutline.review.filters import PairFilter
from cutline.review.search import Search
from cutline.review.sheet import subjects
from cutline.spec.levels import Comparison, Level
from cutline.thresholds import Thresholds
from tests.support.reviewing import adopt, colleague, records

BY_NAME = (Comparison(name="name", levels=(Level(metric="exact"),)),)


@pytest.fixture
def paid(project):
    data = records(["ann", "anne"], wages=["91234", "95678"], age=["30", "31"], street=["a", "b"])
    return adopt(project, data, {(0, 1): 1}, comparisons=BY_NAME)


def exported(project, what, path):
    options = Options(thresholds=Thresholds.of(2, -2), queue="borderline", overwrite=True)
    project.exports.write(what, path, options)
    return pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text()


@pytest.mark.parametrize("what", ["queue", "crow-pairs", "crow-clusters", "crow2"])
def test_wages_stay_out_of_a_queue_until_somebody_adds_them(project, paid, what, tmp_path):
    path = tmp_path / ("queue.parquet" if what == "crow2" else "queue.csv")
    text = exported(project, what, path)
    assert "anne" in text and "age_" in text and "91234" not in text
    project.review.change_context(paid, show=["wages"], hide=["age"])
    text = exported(project, what, path)
    assert "91234" in text and "age_" not in text


def test_what_is_not_shown_cannot_be_searched_or_filtered(project, paid):
    shown = project.review.shown(paid)
    assert [subject.name for subject in subjects(shown)] == ["name", "age", "street"]
    assert not Search(shown).find("91234").total
    with pytest.raises(InputError, match="no column 'wages'"):
        PairFilter(column="wages", text="9").rows(shown)


def test_the_context_is_the_projects_and_can_be_put_back(project, paid):
    project.review.change_context(paid, ["wages"], household=["age"])
    head = project.store.head
    project.review.change_context(paid, ["wages"], household=["age"])
    assert project.store.head == head
    with colleague(project, "Second analyst") as other:
        shown = other.review.shown(other.runs.current)
    assert (shown.context, shown.household) == (("wages", "age", "street"), ("age",))
    project.review.reset_context()
    assert project.review.shown(paid).household == ("street",)
    for wrong in ({"show": ["salary"]}, {"hide": ["name"]}):
        with pytest.raises(InputError):
            project.review.change_context(paid, **wrong)


@pytest.mark.parametrize(
    ("columns", "household"),
    [
        (["employer_street", "street_number", "street_name", "zip"], [1, 2, 3]),
        (["Address", "City", "Flat"], [0, 2, 1]),
        (["household_size", "household_id"], [1]),
        (["surname", "postcode"], [1, 0]),
        (["city", "employer_address"], []),
    ],
)
def test_a_household_is_the_records_own_address_or_a_number(project, columns, household):
    run = adopt(project, records(["a", "b"], **{name: ["1", "2"] for name in columns}), {(0, 1): 1})
    assert project.review.shown(run).household == tuple(columns[place] for place in household)
