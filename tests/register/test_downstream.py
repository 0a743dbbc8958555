"""Golden records and the joined file."""

import json
from contextlib import closing

import pandas as pd
import pytest

from cutline.errors import InputError, Refused
from cutline.releases.export import Options
from cutline.spec.golden import GoldenRule
from cutline.spec.levels import Comparison, Level
from tests.support.register import Keeper, load

TAX = {
    "id": ["t1", "t2", "t3", "t4"],
    "name": ["Ann Lee", "ANN  LEE", "Annabel Lee", "Bo"],
    "town": ["unknown", "unknown", "York", None],
    "seen": ["2020-03-01", "2024-01-05", None, "2021-01-01"],
}
HEALTH = {"id": ["h1"], "name": ["A. Lee"], "town": ["Hull"], "seen": ["2023-12-31"]}
CHAIN = [("t1", "h1", 9), ("t2", "h1", 9), ("t3", "h1", 9)]


@pytest.fixture
def team(tmp_path):
    with closing(Keeper(tmp_path / "project")) as team:
        yield team


def rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def test_the_notes_of_a_release_are_about_its_file(keeper, tmp_path):
    def notes(what, **choices):
        options = Options(**choices, overwrite=True)
        return " ".join(keeper.owner.exports.write(what, tmp_path / "out.csv", options).notes)

    keeper.extract("abf cde gh")
    keeper.release()
    assert "No entity changed" in notes("entities")
    assert "No entity changed" not in notes("changes")
    assert "no column" in notes("joined") and "no column" not in notes("joined", columns=["name"])


def test_a_misspelt_column_of_stored_records_offers_no_mapping(keeper):
    with pytest.raises(InputError, match="Choose among “name”") as failure:
        keeper.owner.restrict("nmae", reason="Sensitive")
    assert not failure.value.settings


def test_the_commonest_real_value_is_the_default(team):
    load(team.owner, {"tax": TAX, "health": HEALTH}, CHAIN)
    assert rows(team.release("golden", columns=["name", "town"])) == [
        {"entity": 1, "records": 4, "name": "Ann Lee", "town": "York"},
        {"entity": 2, "records": 1, "name": "Bo", "town": None},
    ]


@pytest.mark.parametrize(
    ("rule", "value", "origin"),
    [
        ({"column": "name", "prefer": "longest"}, "Annabel Lee", "tax:t3"),
        ({"column": "name", "prefer": "latest", "by": "seen"}, "ANN  LEE", "tax:t2"),
        ({"column": "town", "prefer": "latest", "by": "seen"}, "Hull", "health:h1"),
        ({"column": "name", "prefer": "source", "by": "health"}, "A. Lee", "health:h1"),
    ],
)
def test_each_rule(team, rule, value, origin):
    load(team.owner, {"tax": TAX, "health": HEALTH}, CHAIN, golden=(GoldenRule(**rule),))
    best = rows(team.release("golden", origins=True))[0]
    assert (best[rule["column"]], best[rule["column"] + "_from"]) == (value, origin)
    assert "identically" in team.owner.exports.releases.rederive()


def test_rules_are_governed_with_the_spec(team):
    load(team.owner, {"tax": TAX, "health": HEALTH}, CHAIN)
    team.release("golden")
    golden, longest = team.owner.golden, GoldenRule(column="Name", prefer="longest")
    assert golden.preview([longest], team.owner.next_release())["name"].to_pylist() == [
        "Annabel Lee"
    ]
    for prefer, by, problem in (("latest", "town", "no dates"), ("source", "vat", "sources are")):
        with pytest.raises(InputError, match=problem):
            golden.adopt([GoldenRule(column="name", prefer=prefer, by=by)], reason="Wrong")
    assert team.status().state == "approved"
    golden.adopt([longest], reason="Full names")
    assert team.status().reasons == ("The spec has changed since the approval.",)
    with pytest.raises(Refused):
        team.owner.exports.frame("golden")
    assert team.release("golden")["name"][0] == "Annabel Lee"


def test_rules_on_the_command_line_outlast_a_new_estimate(linked, cli, tmp_path):
    shown = cli("golden", linked.folder, "--rule", "surname=longest", "--rule", "city=latest:dob")
    assert "latest by dob" in shown.out and not linked.store.refresh()
    assert cli("golden", linked.folder, "--rule", "city=newest").code == 2
    assert cli("golden", linked.folder, "--rule", "surname=longest", "--reason", "Full").code == 0
    linked.store.refresh()
    run = linked.runs.link(re_estimate=True).run
    assert run.model.spec.golden == (GoldenRule(column="surname", prefer="longest"),)
    out = tmp_path / "golden.csv"
    cli("export", linked.folder, "golden", "--out", out, "--draft", "--columns", "surname, city")
    assert list(pd.read_csv(out)) == ["entity", "records", "surname", "city", "draft"]


def payroll(project, **spec):
    size = 40
    forms = {
        "id": [f"w{n}" for n in range(size + 2)],
        "surname": [f"family{chr(97 + n % 26)}" for n in range(size + 2)],
        "ssn": [f"123-45-{6000 + n}" for n in range(size + 2)],
        "staff": [str(500_000 + 37 * n) for n in range(size + 2)],
        "wages": [str((n % 30 + 3) ** 3) for n in range(size + 2)],
        "year": ["2020"] * (size + 2),
    }
    census = {
        "id": [f"c{n}" for n in range(size)],
        "surname": forms["surname"][:size],
        "born": [f"19{50 + n}-02-13" for n in range(size)],
        "tenure": ["owns", "rents"] * (size // 2),
        "year": ["2021"] * size,
    }
    links = [(f"w{n}", f"c{n % size}", 5.123 + n) for n in range(size + 1)]
    compared = Comparison(name="surname", levels=(Level(metric="exact"), Level()))
    return load(project, {"forms": forms, "census": census}, links, comparisons=(compared,), **spec)


def test_a_row_for_each_record_of_the_many_side_and_no_identifier(team):
    run = payroll(team.owner, many_to_one="forms")
    team.owner.review.decide(run, 1, 43, "match")
    joined = rows(team.release("joined"))
    assert len(joined) == 42 and joined[0] == {
        "entity": 1,
        "wages": "27",
        "year_forms": "2020",
        "year_census": "2021",
        "tenure": "owns",
        "match_weight": 5.123,
        "basis": "threshold",
    }
    assert joined[1]["basis"] == "decision" and joined[40]["entity"] == 1
    assert [joined[41][name] for name in ("tenure", "match_weight", "basis")] == [None] * 3


def test_otherwise_a_row_for_each_link_with_the_chosen_columns(team):
    payroll(team.owner)
    joined = team.release("joined", columns=["id", "BORN"])
    assert len(joined) == 41
    assert rows(joined)[0] == {
        "entity": 1,
        "id_forms": "w40",
        "id_census": "c0",
        "born": "1950-02-13",
        "match_weight": 45.123,
        "basis": "threshold",
    }
    with pytest.raises(InputError, match="no column “height”"):
        team.release("joined", columns=["height"])
    with pytest.raises(InputError, match="no choice of study"):
        team.release("entities", study="Pay")
    team.extract("ab")
    assert list(team.release("joined", columns=["name"]))[1:3] == ["name_l", "name_r"]


def test_two_studies_cannot_be_joined_and_each_keeps_its_pseudonyms(team, tmp_path):
    payroll(team.owner, many_to_one="forms")
    pay, homes = (team.release("joined", study=name) for name in ("Pay", "Homes"))
    assert pay["entity"].nunique() == 41 and not set(pay["entity"]) & set(homes["entity"])
    assert not pay["wages"].equals(homes["wages"]) and (pay["match_weight"].dropna() % 1 == 0).all()
    assert team.release("joined", study=" Pay").equals(pay)
    assert not set(team.release("joined", study="Pay", draft=True)["entity"]) & set(pay["entity"])
    team.owner.exports.write("joined", tmp_path / "pay.csv", Options(study="Pay"))
    manifest = (tmp_path / "pay.csv.manifest.json").read_text()
    assert json.loads(manifest)["choices"]["study"] == "Pay"
    assert team.owner.register.find().action.key not in manifest
    assert "identically" in team.owner.exports.releases.rederive(file=tmp_path / "pay.csv")
