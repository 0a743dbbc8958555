import pytest

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.quality.truth import pairs_sharing
from cutline.spec.blocking import BlockingRule
from cutline.spec.draft import draft_spec
from cutline.spec.edits import revise
from cutline.synthetic.people import people
from tests.support.modelled import review_a_sample

DATA = people(2000, 1)
TIGHT = {"blocking": (BlockingRule.model_validate({"keys": ["surname", "dob", "postcode"]}),)}


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p", Identity.generate("Methodologist")) as made:
        yield made


def link(project, changes):
    records = DATA.records()
    return project.runs.link(records, spec=revise(draft_spec(records), **changes)).run


def estimate_and_truth(project):
    """Overall recall at 0 bits from a simulated review of a sample, and from the truth."""
    run, entities = project.runs.current, DATA.entities
    review_a_sample(project, entities, 300)
    accepted = run.pairs.take(slice(run.pairs.first_at(0), None))
    found = (entities[accepted.left] == entities[accepted.right]).sum()
    true = found / pairs_sharing(entities, run.records, True)
    return project.quality.assess(0).recall_overall, true


@pytest.mark.parametrize("changes", [TIGHT, {"floor": 20.0}])
def test_it_sees_what_one_tight_rule_or_a_high_floor_loses(project, changes):
    link(project, changes)
    found, true = estimate_and_truth(project)
    assert true < 0.6 and found.low is None
    assert found.estimate == pytest.approx(true, abs=0.08)


def test_matches_that_surprise_the_model_near_the_floor_count_as_lost_below_it(project):
    model = link(project, {}).model
    timid = revise(model.prior, value=model.prior.value / 2**22)
    project.runs.link(model=revise(model, prior=timid))
    review_a_sample(project, DATA.entities, 300)
    found, pairs = project.quality.assess(-10).recall_overall, project.runs.current.pairs
    kept = (DATA.entities[pairs.left] == DATA.entities[pairs.right]).sum()
    true = kept / pairs_sharing(DATA.entities, DATA.records(), True)
    assert true < 0.9 and found.estimate < 0.95
