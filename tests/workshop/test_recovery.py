"""Estimation recovers known values, and the heat map finds the planted dependence."""

import pytest

from cutline.spec.edits import folded, with_correction
from tests.support.modelled import linked_project
from tests.support.planted import COPIES, FIELDS, PEOPLE, SPEC, planted


def flagged(project):
    couples = project.workshop.independence().couples
    return {
        (couple.first, couple.second, among)
        for couple in couples
        for among, found in (("matches", couple.matches), ("non-matches", couple.non_matches))
        if found.flagged
    }


@pytest.mark.parametrize("among", ["matches", "non-matches", "neither"])
def test_estimates_recover_the_truth_and_only_the_planted_pair_is_flagged(tmp_path, among):
    with linked_project(tmp_path / "p", spec=SPEC, dataset=planted(among)) as project:
        model, size = project.runs.current.model, PEOPLE + COPIES
        assert model.prior.value == pytest.approx(COPIES / (size * (size - 1) / 2), rel=0.05)
        for name, (m, values) in FIELDS.items():
            assert model.levels[name][1].m.value == pytest.approx(m, abs=0.035)
            assert model.levels[name][1].u.value == pytest.approx(1 / values, rel=0.05)
        assert flagged(project) == (set() if among == "neither" else {("d", "e", among)})


def test_both_remedies_discount_the_evidence_that_was_counted_twice(tmp_path):
    with linked_project(tmp_path / "p", spec=SPEC, dataset=planted("non-matches")) as project:
        levels = project.runs.current.model.levels
        twice = levels["d"][1].weight + levels["e"][1].weight
        joint = project.workshop.trial(folded(SPEC, "d", "e")).outcome.scorer.model
        assert joint.levels["d_and_e"][-1].weight < twice - 3

        run = project.workshop.adopt(project.workshop.trial(with_correction(SPEC, "d", "e")))
        terms = run.explain(int(run.pairs.left[-1]), int(run.pairs.right[-1]))
        assert {term.name: term.bits for term in terms}["d × e"] < -3
        assert project.workshop.independence().couples[0].corrected
