"""Deterministic passes before the probabilistic one."""

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.engine.scoring.matchkeys import key_passes
from cutline.quality.truth import EntityTruth
from cutline.records.read import read_records
from cutline.records.values import Values
from cutline.spec.matchkeys import with_keys_of
from cutline.synthetic.people import people

DATA = people(600, seed=3)


def passes(tables, keys, **job):
    records = read_records({name: pd.DataFrame(table) for name, table in tables.items()}, "")
    spec = with_keys_of(cutline.Spec(**job), records, keys)
    found = list(key_passes(Values(records, spec.fields), spec))
    return [sorted(zip(p.left.tolist(), p.right.tolist(), strict=True)) for p in found], found


TWO = {
    "a": {"code": ["x", "y", "y", None], "name": ["Ann", "Bo", "Cy", "Di"]},
    "b": {"code": ["X ", "y", None, None], "name": ["Al", "Bo", "Di", "Ann"]},
}


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        ({}, [[(0, 4), (1, 5), (2, 5)], [(0, 7), (3, 6)]]),
        ({"one_to_one": True}, [[(0, 4)], [(1, 5), (3, 6)]]),
        ({"many_to_one": "a"}, [[(0, 4), (1, 5), (2, 5)], [(3, 6)]]),
        ({"many_to_one": "b"}, [[(0, 4)], [(0, 7), (1, 5), (3, 6)]]),
    ],
)
def test_passes_run_in_order_and_keep_to_the_jobs_cardinality(job, expected):
    pairs, found = passes(TWO, ["code", "name"], **job)
    assert pairs == expected
    assert [(each.complete, each.unique) for each in found] == [(5, 3), (8, 8)]


def test_a_placeholder_links_nobody_and_a_key_that_identifies_nobody_is_refused():
    table = {"code": ["unknown"] * 30 + ["7", "7"] + [*map(str, range(8, 400))], "sex": "f"}
    assert passes({"a": table}, ["code"])[0] == [[(30, 31)]]
    with pytest.raises(cutline.InputError, match="does not identify"):
        passes({"a": table}, ["sex"])
    with pytest.raises(cutline.InputError, match="no column “cod”"):
        passes({"a": table}, ["code+cod"])


@pytest.fixture
def project(tmp_path, cli):
    """An official number that a quarter of the records have, and that two strangers share."""
    frame = DATA.table.to_pandas()
    number = pd.Series(DATA.entities).map("N{}".format)
    frame["number"] = number.where(DATA.entities % 4 == 0)
    frame.loc[STRANGERS, "number"] = "N-shared"
    frame.to_csv(tmp_path / "people.csv", index=False)
    keys = ("--matchkey", "number", "--matchkey", "surname+dob")
    linked = cli("link", tmp_path / "people.csv", "--project", tmp_path / "p", *keys)
    assert linked.code == 0, linked.err
    with cutline.Project.open(tmp_path / "p") as opened:
        passes = opened.exports.frame("links", draft=True)["pass"].value_counts()
        assert f"Matchkey 1, number, linked {passes['matchkey 1: number']} pairs." in linked.out
        yield opened


STRANGERS = np.flatnonzero(np.bincount(DATA.entities)[DATA.entities] == 1)[:2].tolist()


def test_a_key_links_whatever_the_weight_until_a_reviewer_says_no(project):
    run = project.runs.current
    links = project.exports.frame("links", draft=True, accept=60)
    assert {"matchkey 1: number", "matchkey 2: surname + dob"} <= set(links["pass"])
    assert "probabilistic" in set(project.exports.frame("links", draft=True)["pass"])
    terms = run.explain(*STRANGERS)
    assert terms[-1].name == "matchkey 1" and terms[-1].bits > 100
    assert 101 < sum(term.bits for term in terms) < 102
    assert project.exports.draft().entities.together(*STRANGERS)
    project.review.decide(run, *STRANGERS, "non-match")
    assert not project.exports.draft().entities.together(*STRANGERS)


def test_each_pass_has_its_precision_and_its_share_of_the_sample(project, tmp_path):
    project.quality.draw_sample(60, 1)
    sampled = project.quality.sample_queue()
    weights = project.runs.current.pairs.weight
    bands = np.floor(weights[project.runs.current.rows_of(sampled.left, sampled.right)])
    assert min((bands == 101).sum(), (bands == 100).sum()) >= 5

    project.quality.set_truth(EntityTruth(DATA.entities))
    first, second, rest = project.quality.assess_entities(0).passes
    assert first.precision.estimate == pytest.approx(1 - 1 / first.pairs)
    assert (second.name, rest.name) == ("matchkey 2: surname + dob", "probabilistic")
    project.exports.write("report", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Precision of pass “matchkey 1: number”" in report and "2. surname + dob" in report


def test_keys_are_governed_with_the_spec(project):
    before = project.governance.state.version.spec
    project.runs.link(matchkeys=["number"])
    assert project.governance.state.version.spec != before
    assert [str(key) for key in project.runs.link().run.spec.matchkeys] == ["number"]
