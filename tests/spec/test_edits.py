import pytest

from cutline.errors import InputError
from cutline.spec import edits
from cutline.spec.blocking import BlockingRule
from cutline.spec.checks import problems
from cutline.spec.levels import Comparison, Level
from cutline.spec.priors import Priors
from cutline.spec.spec import Spec
from cutline.workshop.changes import spec_changes

EXACT, CLOSE = Level(metric="exact"), Level(metric="jaro_winkler", cut=0.9)
SPEC = Spec(
    comparisons=(
        Comparison(name="name", levels=(EXACT, CLOSE)),
        Comparison(name="town", levels=(EXACT,)),
    ),
    blocking=(BlockingRule(keys=("name",)), BlockingRule(keys=("town",))),
    interactions=(("name", "town"),),
)


def test_removing_a_field_removes_what_read_it():
    spec = edits.without_field(SPEC, "town")
    assert [c.name for c in spec.comparisons] == ["name"]
    assert (spec.blocking, spec.interactions) == (SPEC.blocking[:1], ())


def test_a_field_that_a_joint_comparison_reads_stays():
    with pytest.raises(InputError, match="Remove that comparison first"):
        edits.without_field(edits.folded(SPEC, "name", "town"), "town")


def test_folding_gives_a_level_for_each_combination():
    spec = edits.folded(SPEC, "name", "town")
    (joint,) = spec.comparisons
    assert (len(joint.levels), joint.fields) == (6, ("name", "town"))
    assert problems(spec, ["name", "town"]) == []


def test_an_invalid_edit_is_explained():
    with pytest.raises(InputError, match="prior"):
        edits.revise(SPEC, prior=1.5)
    with pytest.raises(InputError, match="already"):
        edits.with_correction(SPEC, "town", "name")


@pytest.mark.parametrize(
    ("levels", "words"),
    [
        ((CLOSE, EXACT), "no pair can reach “same”"),
        ((Level(metric="jaro", cut=88),), "between 0 and 1"),
        ((Level(metric="km", cut=5),), "cannot measure a text"),
        ((Level(metric="exact", m=1),), "leave nothing"),
        ((Level(),), "no test"),
    ],
)
def test_levels_that_cannot_work_are_named(levels, words):
    spec = edits.with_comparison(SPEC, Comparison(name="name", levels=levels))
    (problem,) = problems(spec, ["name", "town"])
    assert words in problem


def test_an_absent_column_is_named():
    assert "column town" in problems(SPEC, ["name"])[0]


def test_a_change_to_any_setting_of_a_spec_is_described():
    plain = {name: value for name, value in vars(SPEC).items() if not isinstance(value, tuple)}
    others = {"prior": 0.01, "floor": -5.0, "clustering": "components", "seed": 1}
    others |= {"priors": Priors(twins=0.01), "many_to_one": "people"}
    for name, value in plain.items():
        changed = edits.revise(SPEC, **{name: others.get(name, not value)})
        assert len(spec_changes(SPEC, changed)) == 1, name
