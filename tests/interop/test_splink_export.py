"""Cutline's own models, scored by the real Splink."""

import json

import pyarrow.parquet as pq
import pytest

from cutline.engine.scoring.scorer import Scorer
from cutline.interop.splink.model import SplinkModel
from cutline.interop.splink.writing import prepared_records, to_splink
from cutline.project import Project
from cutline.records.fields import Key
from cutline.records.read import read_records
from cutline.runs.as_splink import as_splink_takes
from cutline.spec.blocking import BlockingRule
from cutline.spec.draft import draft_spec
from cutline.synthetic.cases import CASES
from cutline.synthetic.people import linked_people, people
from tests.support import splink


def expressible(spec, frequency):
    """The drafted spec without the terms that Splink has no form for."""

    def plain(comparison):
        exact, *others = comparison.levels
        levels = (exact, *(level.model_copy(update={"frequency_weight": 0.0}) for level in others))
        kind = "none" if comparison.frequency == "none" else frequency
        return comparison.model_copy(update={"levels": levels, "frequency": kind})

    comparisons = tuple(map(plain, spec.comparisons))
    without = dict.fromkeys(("refine", "lookalikes", "choose_partners"), False)
    return spec.model_copy(update={"comparisons": comparisons} | without)


def awkwardly_named(size, seed):
    names = {
        "first_name": "First name",
        "surname": "order",
        "city": "Ville (née)",
        "dob": "1st-day",
    }
    return people(size, seed).reshaped(lambda table: table.rename_columns(names))


@pytest.mark.parametrize(
    ("make", "frequency"),
    [(awkwardly_named, "full"), (linked_people, "sqrt"), (CASES["businesses"], "full")],
)
def test_an_exported_model_scores_alike_in_splink_and_when_read_back(make, frequency, tmp_path):
    records = make(150, 1).records()
    with Project.create(tmp_path / "project") as project:
        run = project.runs.link(records, spec=expressible(draft_spec(records), frequency)).run
        project.exports.write("splink-model", tmp_path / "model.json")
        project.exports.write("splink-records", tmp_path / "records.parquet")
    settings = json.loads((tmp_path / "model.json").read_text())
    name = records.sources[0].name
    theirs = splink.predict(settings, {name: pq.read_table(tmp_path / "records.parquet")})
    ours = splink.weights_of_cutline(records, run.pairs)
    assert len(ours) > 10
    theirs = splink.weights_of_splink(theirs, name, records.id_column)
    assert ours == pytest.approx(theirs, abs=1e-6)
    again = SplinkModel.read(tmp_path / "model.json")
    prepared = pq.read_table(tmp_path / "records.parquet")
    tables = {
        source.name: prepared.slice(start, source.size)
        for source, start in zip(records.sources, records.starts, strict=False)
    }
    reread = as_splink_takes(read_records(tables, again.id_column), again.model.spec)
    pairs = Scorer(reread, again.model).score().pairs
    assert ours == pytest.approx(splink.weights_of_cutline(reread, pairs), abs=1e-6)


@pytest.mark.parametrize("step", ["rare_words:1", "word_pairs:2", "rare_grams:2"])
def test_exported_rules_on_rare_tokens_find_the_same_pairs_in_splink(step, tmp_path):
    records = CASES["businesses"](150, 1).records()
    rule = BlockingRule(keys=(Key(field="business_name", steps=(step,)), "sector"))
    spec = expressible(draft_spec(records), "full")
    with Project.create(tmp_path / "project") as project:
        run = project.runs.link(records, spec=spec.model_copy(update={"blocking": (rule,)})).run
    translation, name = to_splink(run), records.sources[0].name
    theirs = splink.predict(translation.settings, {name: prepared_records(run)})
    ours = splink.weights_of_cutline(records, run.pairs)
    assert len(ours) > 10
    assert ours == pytest.approx(splink.weights_of_splink(theirs, name, records.id_column))


def test_the_export_names_what_splink_cannot_express(tmp_path):
    records = linked_people(400, 1).records()
    spec = draft_spec(records, one_to_one=True)
    names = tuple(comparison.name for comparison in spec.comparisons[:2])
    with Project.create(tmp_path / "project") as project:
        project.runs.link(records, spec=spec.model_copy(update={"interactions": (names,)}))
        notes = " ".join(project.exports.write("splink-model", tmp_path / "model.json").notes)
    for term in (
        "does not clean",
        "inexact levels",
        "two-way corrections",
        "rivals",
        "look-alikes",
    ):
        assert term in notes
