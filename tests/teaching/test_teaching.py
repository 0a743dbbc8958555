"""Teaching a project's model, with a simulated reviewer."""

import csv
from itertools import combinations, product

import numpy as np
import pytest

from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning import reach
from cutline.engine.learning.lesson import Lesson
from cutline.engine.learning.pool import Pool
from cutline.engine.learning.posterior import Posterior
from cutline.engine.learning.stakes import find_stakes
from cutline.engine.model.description import describe_terms
from cutline.engine.model.learned import Learned
from cutline.engine.model.model import Model
from cutline.engine.scoring.learned import Unsupervised
from cutline.engine.scoring.matchkeys import pass_numbers
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError
from cutline.project import Project
from cutline.records.fields import Key
from cutline.spec.blocking import BlockingRule
from cutline.spec.draft import draft_spec
from cutline.synthetic.people import linked_people, people
from tests.support.engine import every_pair
from tests.support.teaching import answer, f1_of

TRUTH = np.asarray(people().entities)


def keys_of(pairs):
    return pair_keys(pairs.left, pairs.right)


def taught(project, truth=TRUTH, size=40):
    project.teaching.ask(size)
    answer(project, truth)
    return project.teaching.learn("To test")


def test_a_learned_model_is_a_new_version_that_names_its_teachers(linked):
    before, f1 = linked.runs.current, f1_of(linked, TRUTH)
    run = taught(linked)
    action = run.model_event.action
    assert [(t.claimed, t.verdicts) for t in action.taught_by] == [("", 40)]
    assert (action.reason, action.estimated, action.carried_over) == ("To test", False, True)
    assert run.model.unsupervised == before.model and run.spec == before.spec
    assert f1_of(linked, TRUTH) >= f1
    assert "Learned terms" in [term.name for term in describe_terms(run.model)]
    with Project.open(linked.folder) as again:
        assert again.runs.current.model == run.model


def test_learning_again_from_the_same_verdicts_keeps_the_model(linked, cli):
    run = taught(linked, size=10)
    assert "already learned" in cli("learn", linked.folder, "--reason", "Again").out
    assert linked.teaching.learn("Again").id == run.id
    asked = linked.teaching.queue()
    left, right = int(asked.left[0]), int(asked.right[0])
    linked.review.decide(run, left, right, "non-match" if TRUTH[left] == TRUTH[right] else "match")
    assert linked.teaching.learn("One is reversed").id != run.id


def test_learning_corrects_a_wrong_model_for_pairs_that_nobody_judged(linked):
    model = linked.runs.current.model
    prior = model.prior.model_copy(update={"value": model.prior.value / 2**14})
    linked.runs.link(model=model.model_copy(update={"prior": prior}))
    before = f1_of(linked, TRUTH)
    linked.teaching.ask(20)
    answer(linked, TRUTH)
    outlook = linked.teaching.outlook()
    linked.teaching.learn("The prior was too low")
    assert 1 - f1_of(linked, TRUTH, decisions=False) < (1 - before) / 2
    assert outlook.gained > outlook.lost and not outlook.settled


@pytest.mark.parametrize("case", [people, linked_people])
def test_pruned_scoring_of_a_learned_model_equals_plain_scoring(case, tmp_path):
    data = case(400, 2)
    records, truth = data.records(), np.asarray(data.entities)
    with Project.create(tmp_path / "p") as project:
        project.runs.link(records, one_to_one=case is linked_people)
        project.teaching.ask(40)
        # Wild answers make large terms of every kind.
        answer(project, truth, 0.4, np.random.default_rng(0))
        run = project.teaching.learn("To test")
    left, right = every_pair(records)
    if case is linked_people:
        left, right = (
            s[records.source_of(left) != records.source_of(right)] for s in (left, right)
        )
    plain, floor = run.scorer.score_pairs(left, right), -12.0
    pruned = run.scorer.sift(floor).pairs
    assert set(keys_of(pruned)) == set(keys_of(plain)[plain.weight >= floor]) != set()
    assert (
        np.abs(
            plain.weight - run.scorer.weigher.unsupervised(left, right, plain.gammas).weight
        ).max()
        > 1
    )
    for row in (0, len(run.pairs) // 2, -1):
        terms = run.explain(run.pairs.left[row], run.pairs.right[row])
        assert sum(term.bits for term in terms) == pytest.approx(run.pairs.weight[row])


def test_a_learned_model_weighs_other_records_as_it_weighed_its_own(linked):
    run = taught(linked)
    some = np.arange(500)
    pairs = run.pairs.take(np.flatnonzero(run.pairs.right < len(some)))
    again = run.scorer_for(run.records.take(some)).score_pairs(pairs.left, pairs.right)
    assert len(pairs) and again.weight == pytest.approx(pairs.weight)
    assert linked.runs.link(people(300, 5).records()).run.model == run.model


def test_look_up_and_update_use_the_learned_terms(linked):
    run = taught(linked)
    left, right = int(run.pairs.left[-1]), int(run.pairs.right[-1])
    copy = people().table.take([left]).set_column(0, "id", [["N1"]])
    found = linked.lookup().find(copy.to_pandas()).table
    updated = linked.runs.update(copy).run
    weight = updated.pairs.weight[updated.rows_of(np.array([right]), np.array([len(TRUTH)]))[0]]
    assert updated.model == run.model and weight == pytest.approx(run.pairs.weight[-1])
    assert found["match_weight"][0].as_py() >= weight - 0.01


def test_what_a_matchkey_links_is_neither_asked_nor_counted_as_changing(tmp_path):
    records, key = people().records(), BlockingRule(keys=(Key(field="postcode"),))
    with Project.create(tmp_path / "p") as project:
        spec = draft_spec(records).model_copy(update={"matchkeys": (key,)})
        project.runs.link(records, spec=spec)
        queue = project.teaching.ask(30)
        assert project.teaching.outlook().lost == 0
        kept = queue.run.weigh(queue.left, queue.right)
        assert not pass_numbers(queue.run.model, kept.weight).any()


def test_teaching_finds_and_recovers_the_matches_that_blocking_dropped(tmp_path):
    records = people().records()
    rule = BlockingRule(keys=(Key(field="email"),))
    with Project.create(tmp_path / "p") as project:
        spec = draft_spec(records).model_copy(update={"blocking": (rule,)})
        run, before = project.runs.link(records, spec=spec).run, f1_of(project, TRUTH)
        queue = project.teaching.ask(40)
        assert (
            (run.rows_of(queue.left, queue.right) < 0) & (TRUTH[queue.left] == TRUTH[queue.right])
        ).any()
        assert taught(project).model.learned.blocking
        assert before < 0.9 and f1_of(project, TRUTH, decisions=False) > 0.95


def test_no_rule_is_added_that_costs_far_more_than_it_finds(tmp_path, monkeypatch):
    def is_dear(rule):
        return any(key.field == "surname" for key in rule.keys)

    def cheap_and_dear(_chooser, _matches):
        return tuple(BlockingRule(keys=(Key(field=name),)) for name in ("surname", "postcode"))

    monkeypatch.setattr(reach, "cost", lambda _values, rule, _within: 10**12 * is_dear(rule))
    records, rule = people().records(), BlockingRule(keys=(Key(field="email"),))
    with Project.create(tmp_path / "p") as project:
        spec = draft_spec(records).model_copy(update={"blocking": (rule,)})
        project.runs.link(records, spec=spec)
        monkeypatch.setattr(reach.RuleChooser, "choose", cheap_and_dear)
        assert list(map(str, taught(project).model.learned.blocking)) == ["postcode"]


def test_a_live_sample_is_neither_asked_nor_learned_from_and_stays_evidence(linked):
    run = linked.runs.current
    linked.quality.draw_sample(60, seed=1)
    sample = linked.quality.sample_queue()
    assert not np.isin(keys_of(linked.teaching.ask(100)), keys_of(sample)).any()
    verdicts = np.where(TRUTH[sample.left] == TRUTH[sample.right], "match", "non-match").tolist()
    linked.review.import_decisions(run, sample.left, sample.right, verdicts)
    with pytest.raises(InputError, match="no verdicts to learn from"):
        linked.teaching.learn("Too soon")
    given = answer(linked, TRUTH)
    assert linked.teaching.learn("To test").model.learned.verdicts == given
    assert linked.quality.sample() is not None


def test_a_few_wrong_answers_move_few_links(linked):
    linked.teaching.ask(5)
    answer(linked, TRUTH, 1.0, np.random.default_rng(0))
    outlook = linked.teaching.outlook()
    assert outlook.verdicts == 5 and outlook.gained + outlook.lost < 0.05 * outlook.linked


def test_bulk_and_unsure_verdicts_teach_nothing(linked):
    run = linked.runs.current
    linked.review.decide(run, run.pairs.left[-5:], run.pairs.right[-5:], "match", how="bulk")
    linked.review.decide(run, run.pairs.left[0], run.pairs.right[0], "unsure")
    linked.review.decide(run, run.pairs.left[1], run.pairs.right[1], "non-match", queue="listed")
    assert linked.teaching.outlook().verdicts == 1


def test_a_slip_is_doubted_and_asked_once_more(linked):
    run = linked.runs.current
    linked.teaching.ask(40)
    answer(linked, TRUTH)
    slip = int(run.pairs.left[-1]), int(run.pairs.right[-1])
    linked.review.decide(run, *slip, "non-match")
    assert slip in zip(*linked.teaching.outlook().doubted, strict=True)
    queue = linked.teaching.ask(10)
    assert (queue.left[0], queue.right[0]) == slip and queue.waiting(linked.review.state(run)) == 10
    linked.review.decide(run, *slip, "non-match")
    assert slip not in zip(*linked.teaching.doubted(), strict=True)


def test_it_says_when_answers_have_stopped_helping(linked):
    notices = []
    for _ in range(4):
        linked.teaching.ask(50)
        answer(linked, TRUTH)
        notices.append(linked.teaching.outlook().settled)
    assert not notices[0] and notices[-1]


def test_the_commands_teach_through_a_file(linked, cli, tmp_path):
    folder, file = linked.folder, tmp_path / "teach.csv"

    def exported():
        assert cli("export", folder, "queue", "--queue", "teach", "--out", file).code == 0
        with file.open(encoding="utf-8-sig") as opened:
            rows = list(csv.DictReader(opened))
        file.unlink()
        return rows

    assert exported() == []
    assert cli("teach", folder, "--size", "0").code != 0
    assert cli("teach", folder, "--size", "25").code == 0
    rows, entity = (
        exported(),
        dict(zip(linked.runs.current.records.ids.to_pylist(), TRUTH, strict=True)),
    )
    with (answers := tmp_path / "answers.csv").open("w", encoding="utf-8", newline="") as opened:
        writer = csv.DictWriter(opened, rows[0])
        writer.writeheader()
        for row in rows:
            said = "match" if entity[row["id_l"]] == entity[row["id_r"]] else "non-match"
            writer.writerow(row | {"decision": said, "reviewer": "Ann"})
    assert cli("import", folder, "decisions", answers).code == 0
    assert len(rows) == 25 and exported() == []
    assert "learned from 25 verdicts" in cli("learn", folder, "--reason", "First round").out
    for what, name in (("report", "r.html"), ("pairs", "p.csv"), ("model", "m.json")):
        assert cli("export", folder, what, "--out", tmp_path / name).code == 0
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Learned terms" in report and "Ann (claimed): 25" in report
    assert cli("verify", folder).code == 0


def test_an_imported_answer_that_repeats_the_first_confirms_it(linked, tmp_path):
    run, file = linked.runs.current, tmp_path / "answers.csv"
    linked.teaching.ask(40)
    answer(linked, TRUTH)
    slip = run.pairs.left[-1:], run.pairs.right[-1:]
    linked.review.import_decisions(run, *slip, ["non-match"], reviewers=["Ann"])
    queue, ids = linked.teaching.ask(10), run.records.ids.to_pylist()
    assert pair_keys(*slip)[0] in keys_of(queue)
    rows = (f"{ids[a]},{ids[b]},non-match\n" for a, b in zip(queue.left, queue.right, strict=True))
    file.write_text("id_l,id_r,decision\n" + "".join(rows), encoding="utf-8")
    linked.imports.decisions(file, "Ann")
    assert queue.waiting(linked.review.state(run)) == 0
    assert pair_keys(*slip)[0] not in keys_of(linked.teaching.ask(10))


def test_a_verdict_that_a_second_look_reverses_gets_a_third(linked):
    run = linked.runs.current
    linked.teaching.ask(40)
    answer(linked, TRUTH)
    pair = run.pairs.left[-1:], run.pairs.right[-1:]
    for verdict, again in (("match", False), ("non-match", True), ("non-match", False)):
        linked.review.decide(run, *pair, verdict)
        assert (pair_keys(*pair)[0] in keys_of(linked.teaching.ask(10))) == again


def test_large_groups_have_most_at_stake():
    # Two groups of ten that might be one, among fifty pairs that are each more doubtful.
    weights = {pair: 9.0 for at in (0, 10) for pair in combinations(range(at, at + 10), 2)}
    weights |= dict.fromkeys(product(range(10), range(10, 20)), -5.0)
    weights |= {(at, at + 1): -0.5 for at in range(20, 120, 2)}
    keys = np.array(sorted(left << 32 | right for left, right in weights))
    bits = np.array([weights[pair] for pair in sorted(weights)])
    given = people(120, 1).records()
    model = Model(spec=draft_spec(given))
    pool = Pool(given, model, keys, Unsupervised(bits + model.even_odds, {}, {}, 0 * bits))
    lesson = Lesson(Learned(), 0.15, Posterior(bits[:0], bits[:0], 1.0, 1.0), bits[:0])
    stakes = find_stakes(pool, lesson, pool.entities(bits), Verdicts.none(), bits < 99)
    assert bits[stakes.rows[stakes.stake.argmax()]] == -5 and stakes.stake.max() == pytest.approx(
        100 / 33
    )
