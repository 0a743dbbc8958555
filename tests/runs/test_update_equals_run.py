"""An update gives what a full run would, with the same model and frequency tables."""

from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import count
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.engine.entities.grouping import find_entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.project import Project
from cutline.records.fields import Key
from cutline.register.regrouping import result_at
from cutline.review.result import Result
from cutline.runs.job import LinkJob
from cutline.spec.blocking import BlockingRule
from cutline.synthetic.businesses import businesses
from cutline.synthetic.people import linked_people, people
from tests.formats.support import unpack
from tests.support.register import Keeper

FOLDERS = count()
KINDS = ["dedupe", "copies", "two files", "one to one", "many to one", "matchkeys", "tokens"]


def rule(field, step, other=None):
    keys, others = ([Key(field=name, steps=(step,))] if name else [] for name in (field, other))
    return BlockingRule(keys=keys, others=others)


@cache
def fitted(kind):
    """Some tables, and a model for them."""
    data, choices = {
        "dedupe": (people(300), {}),
        "copies": (people(300), {}),
        "two files": (linked_people(150), {}),
        "one to one": (linked_people(150), {"one_to_one": True}),
        "many to one": (linked_people(150), {"many_to_one": "survey"}),
        "matchkeys": (linked_people(150), {"one_to_one": True}),
        "tokens": (businesses(300), {}),
    }[kind]
    tables, model = dict(data.tables), LinkJob(data.records(), **choices).score().scorer.model
    if kind == "tokens":
        steps = (rule("business_name", step) for step in ("rare_words:1", "word_pairs:2"))
        blocking = (
            *steps,
            rule("business_name", "rare_grams:1"),
            rule("business_name", "rare_words:1", "city"),
        )
        model = model.model_copy(
            update={"spec": model.spec.model_copy(update={"blocking": blocking})}
        )
    if kind == "matchkeys":
        keys = {"matchkeys": (BlockingRule(keys=["dob"]), BlockingRule(keys=["surname"]))}
        model = model.model_copy(update={"spec": model.spec.model_copy(update=keys)})
    if kind == "copies":
        table = tables["register"]
        copied = table.take([*range(60), *[0] * 21, *[1] * 19])
        tables["register"] = copied.set_column(0, "id", table["id"][:100])
    return tables, model


def edited(rows, rng, serial):
    """Some of a source's rows copied, changed and removed, by id."""
    ids, changes = list(rows), {}
    for _ in range(rng.integers(8)):
        changes[new] = rows[rng.choice(ids)] | {"id": (new := f"new{next(serial)}")}
    for id_ in [*rng.choice(ids, rng.integers(8)).tolist(), *list(changes)[::2]]:
        row, donor = changes.get(id_) or rows[id_], rows[rng.choice(ids)]
        column = rng.choice(list(row)[1:])
        changes[id_] = row | {column: donor[column] if rng.random() < 0.8 else None}
    removed = {*rng.choice(ids, rng.integers(6)).tolist()} - set(changes)
    return changes, sorted(removed)


def weights(pairs):
    columns = zip(pairs.left.tolist(), pairs.right.tolist(), *pairs.gammas.values(), strict=True)
    return dict(zip(columns, pairs.weight.tolist(), strict=True))


def assert_as_a_full_run(run, first):
    full = first.scorer_for(run.records).score().pairs
    assert weights(run.pairs) == pytest.approx(weights(full), abs=1e-9)
    assert (np.diff(run.pairs.weight) >= 0).all()
    expected = find_entities(run.records, run.model, full, run.suggested)
    assert np.array_equal(run.entities(run.suggested).labels, expected.labels)


def update_at_random(project, tables, held, rng, serial):
    source = str(rng.choice(list(held)))
    changes, removed = edited(held[source], rng, serial)
    rows = pa.Table.from_pylist(list(changes.values()), tables[source].schema)
    remove = pa.table({"id": pa.array(removed, pa.string())})
    held[source] = {i: r for i, r in (held[source] | changes).items() if i not in removed}
    return project.runs.update(rows, source=source, remove=remove, ids_reused=True).run


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
def test_any_updates_equal_a_full_run(tmp_path, kind, seed):
    (tables, model), rng, serial = fitted(kind), np.random.default_rng(seed), count()
    held = {name: {row["id"]: row for row in table.to_pylist()} for name, table in tables.items()}
    with Project.create(tmp_path / str(next(FOLDERS))) as project:
        first = project.runs.link(tables, model=model).run
        for _ in range(3):
            run = update_at_random(project, tables, held, rng, serial)
            assert_as_a_full_run(run, first)
            assert kind == "copies" or run.scored.update.scored < first.scored.candidates / 2
    with Project.open(project.folder) as project:
        stored = project.runs.current
        table = stored.records.table.add_column(0, "id", stored.records.ids)
        assert table.to_pylist() == [row for rows in held.values() for row in rows.values()]
        assert stored.records.sources == run.records.sources
        assert stored.pairs.to_table().equals(run.pairs.to_table())


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=2)
@given(seed=st.integers(0, 1000))
def test_regrouping_what_updates_touch_equals_grouping_all(tmp_path, kind, seed):
    (tables, model), rng, serial = fitted(kind), np.random.default_rng(seed), count()
    held = {name: {row["id"]: row for row in table.to_pylist()} for name, table in tables.items()}
    with closing(Keeper(tmp_path / str(next(FOLDERS)))) as team:
        project = team.owner
        run = project.runs.link(tables, model=model).run
        decided = run.pairs.take(rng.choice(len(run.pairs), 3, replace=False))
        project.review.decide(run, decided.left, decided.right, "non-match", how="bulk")
        for updates in (1, 2):
            team.sign_off(accept := float(rng.integers(-2, 6)))
            team.release()
            for _ in range(updates):
                run = update_at_random(project, tables, held, rng, serial)
            decided = run.pairs.take(rng.choice(len(run.pairs), 2, replace=False))
            project.review.decide(run, decided.left, decided.right, "non-match", how="bulk")
            result = result_at(project.review, run, accept, project.store.head.sequence)
            assert (result.back >= 0).any()
            for changes in ({}, {"verdicts": Verdicts.none()}, {"accept": accept + 9}):
                part = replace(result, **changes)
                assert part.digest == Result(run, part.accept, part.verdicts, None).digest


def test_churn_is_measured_from_few_pairs_until_the_records_are_linked_again(tmp_path):
    tables, model = fitted("dedupe")
    with closing(Keeper(tmp_path / "project")) as team:
        run = team.owner.runs.link(tables, model=model).run
        team.release()
        gone = pa.table({"id": run.records.ids.take(run.pairs.left[-1:])})
        with patch("cutline.register.regrouping.find_entities", wraps=find_entities) as grouped:
            team.owner.runs.update(remove=gone)
            team.owner.runs.link(tables, model=model)
        grouped.assert_called_once()
        assert len(grouped.call_args.args[2]) < len(run.pairs) / 4


def test_a_word_becomes_a_key_of_an_untouched_record_and_stops_being_one(tmp_path):
    """Once a second record has Zyx, it displaces the word by which the first found its twin."""
    tables, model = fitted("tokens")
    spec = model.spec.model_copy(update={"blocking": (rule("business_name", "rare_words:1"),)})
    (name, table), firm = *tables.items(), next(iter(tables.values())).to_pylist()[0]

    def firms(**names):
        rows = [firm | {"id": id_, "business_name": text} for id_, text in names.items()]
        return pa.Table.from_pylist(rows, table.schema)

    with Project.create(tmp_path / "project") as project:
        whole = pa.concat_tables([firms(a="Quorn Zyx", b="Quorn"), table[1:]])
        first = project.runs.link({name: whole}, model=model.model_copy(update={"spec": spec})).run
        runs = [first, project.runs.update(firms(c="Zyx")).run]
        runs.append(project.runs.update(remove=pa.table({"id": ["c"]})).run)
        for run in runs:
            assert_as_a_full_run(run, first)
        assert [run.rows_of([0], [1])[0] >= 0 for run in runs] == [True, False, True]


def test_a_project_of_format_1_can_be_updated(tmp_path):
    with unpack("deduplication", tmp_path).open() as project:
        first = project.runs.current
        for id_ in first.records.ids[:2].to_pylist():
            run = project.runs.update(remove=pa.table({"id": [id_]})).run
            assert_as_a_full_run(run, first)
        assert run.scored.update.scored < first.scored.candidates / 10
