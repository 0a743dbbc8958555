import csv

import pytest

from cutline.governance.identity import Identity
from cutline.spec.spec import Spec
from tests.support.modelled import CLUMSY, linked_project


@pytest.fixture
def folder(tmp_path):
    linked_project(tmp_path / "p", truth=True, identity=Identity.load()).close()
    return tmp_path / "p"


def test_levels_writes_a_spec_that_compare_reads(cli, folder, tmp_path):
    spec, moved = tmp_path / "new.toml", tmp_path / "moved.csv"
    placed = cli("levels", folder, "--out", spec, "--json").json
    assert Spec.model_validate(placed["spec"]) == Spec.read(spec) != CLUMSY
    assert {"before", "after", "gain", "grid", "m", "u"} <= set(placed["placements"][0])
    assert "surname, jaro_winkler" in cli("levels", folder, "--curves").out

    found = cli("compare", folder, spec, "--json", "--out", moved).json
    assert (
        found["other"]["accepted"] - found["current"]["accepted"] == found["gained"] - found["lost"]
    )
    assert (
        len(list(csv.DictReader(moved.read_text("utf-8-sig").splitlines())))
        == found["gained"] + found["lost"]
        > 0
    )
    assert "gains 0 pairs.\nIt loses 0 pairs" in cli("compare", folder, "--version", 1).out


def test_simplify_shows_every_column_and_writes_the_whole_spec(cli, folder, tmp_path):
    out = tmp_path / "simple.toml"
    result = cli("simplify", folder, "--min-gap", 1, "--alpha", 0.05, "--threads", 1, "--out", out)
    header = "Comparison Level Pairs m u Weight Stream G² p Gap Verdict"
    assert " ".join(result.out.splitlines()[0].split()) == header
    assert "never merges" in result.out and "bits before" in result.out
    assert "needs re-estimation" in result.err
    assert len(Spec.read(out).comparisons) == len(CLUMSY.comparisons)
    found = cli("simplify", folder, "--max-pairs", 1000, "--seed", 4, "--json").json
    assert found["sampled"] <= 1000 and found["criteria"] == {"alpha": 0.01, "min_gap": 0}
    assert {"g2", "p", "gap", "verdict"} <= set(found["levels"][0]["against_next"])


def test_independence_lists_each_couple_and_writes_remedies(cli, folder, tmp_path):
    out = tmp_path / "remedy.toml"
    remedies = ["--fold", "postcode", "city", "--correct", "first_name", "surname", "--drop", "dob"]
    assert len(cli("independence", folder, "--json", *remedies, "--out", out).json["couples"]) == 10
    spec = Spec.read(out)
    assert [c.name for c in spec.comparisons] == ["first_name", "surname", "postcode_and_city"]
    assert spec.interactions == (("first_name", "surname"),)
    assert "postcode and city" in cli("independence", folder).out


def test_bad_input_is_named_and_changes_nothing(cli, folder, tmp_path):
    taken = tmp_path / "taken.toml"
    taken.write_text("mine")
    for arguments, words in (
        (["simplify", "--out", taken], "already exists"),
        (["simplify", "--alpha", 5], "Alpha is a probability"),
        (["simplify", "--max-pairs", 0], "at least 1"),
        (["levels", "--out", tmp_path / "spec.csv"], ".toml"),
        (["levels", "--cuts", 0], "at least one cut"),
        (["independence", "--drop", "city"], "--out"),
        (["compare"], "Name one model"),
        (["compare", "--version", 7], "no version 7"),
        (["compare", taken], "Cannot read the spec"),
    ):
        result = cli(arguments[0], folder, *arguments[1:])
        assert (result.code, words in result.err) == (2, True), result.err
    assert taken.read_text() == "mine"
