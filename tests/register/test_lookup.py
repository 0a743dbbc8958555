import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from cutline.errors import InputError
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.records.fields import Key
from cutline.records.records import Source
from cutline.register import enquiries
from cutline.spec.blocking import BlockingRule
from cutline.spec.draft import draft_spec
from cutline.spec.levels import Comparison
from cutline.synthetic.businesses import businesses
from cutline.synthetic.nationalities import nationalities
from cutline.synthetic.people import linked_people, people

COLUMNS = ["id", "rank", "entity", "source_r", "id_r", "match_weight", "outcome"]


def hold_out(dataset):
    """Six records that have a match, and one that has none."""
    records, sizes = dataset.records(), np.bincount(dataset.entities)[dataset.entities]
    matched = np.flatnonzero(sizes > 1)
    held = np.union1d(matched[:: len(matched) // 6 + 1], np.flatnonzero(sizes == 1)[:1])
    return records, held, np.setdiff1d(np.arange(len(records)), held)


def by_a_full_run(run, records, kept, one):
    """The kept pairs of one record, when it is added last to its source and all is scored."""
    source = records.source_of(np.array([one]))[0]
    place = run.records.starts[source + 1]
    sources = [Source(s.name, s.size + (n == source)) for n, s in enumerate(run.records.sources)]
    whole = records.rearranged(np.insert(kept, place, one), tuple(sources))
    pairs = run.scorer_for(whole).score().pairs
    rows = np.flatnonzero((pairs.left == place) | (pairs.right == place))
    others = pairs.left[rows] + pairs.right[rows] - place
    return dict(zip((others - (others > place)).tolist(), pairs.weight[rows], strict=True))


def rule(*keys, others=()):
    def key(text):
        field, *steps = text.split()
        return Key(field=field, steps=tuple(steps))

    return BlockingRule(keys=tuple(map(key, keys)), others=tuple(map(key, others)))


def blocked(dataset, *rules):
    return {"spec": draft_spec(dataset.records()).model_copy(update={"blocking": rules})}


def comparison(*levels):
    return Comparison(name="extra", field="dob", levels=[*levels, {}])


def directed(dataset):
    """With a heavy level that holds in one direction only."""
    spec = draft_spec(dataset.records())
    rise = {"metric": "rise", "cut": 9000, "m": 0.99, "u": 0.01}
    return {"spec": spec.model_copy(update={"comparisons": (*spec.comparisons, comparison(rise))})}


JOBS = {
    "directed": (people, directed),
    "people": (people, lambda _: {}),
    "firms": (businesses, lambda _: {}),
    "rare tokens": (
        businesses,
        lambda d: blocked(
            d, rule("business_name word_pairs:3"), rule("business_name rare_grams:3", "city")
        ),
    ),
    "swapped names": (
        linked_people,
        lambda d: blocked(d, rule("first_name", others=["surname"]), rule("dob")),
    ),
    "one to one": (linked_people, lambda _: {"one_to_one": True}),
    "matchkeys": (people, lambda _: {"matchkeys": ["email", "surname+dob"]}),
    "contested keys": (
        linked_people,
        lambda _: {"many_to_one": "survey", "matchkeys": ["surname+dob", "first_name"]},
    ),
    "origins": (lambda size: nationalities(3 * size), lambda _: {}),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_record_weighs_what_a_full_run_would_give_it(job, tmp_path, monkeypatch):
    make, choices = JOBS[job]
    records, held, kept = hold_out(dataset := make(400))
    with Project.create(tmp_path / "project") as project:
        run = project.runs.link(records.take(kept), **choices(dataset)).run
        matcher, compared = project.lookup().matcher, 0
        values = matcher.clean(records.take(held))
        for row, one in enumerate(held):
            source = int(records.source_of(held)[row])
            matches = matcher.match(values, np.array([row]), source)
            found = dict(zip(matches.old.tolist(), matches.pairs.weight, strict=True))
            full = by_a_full_run(run, records, kept, one)
            assert job in ("firms", "rare tokens") or found.keys() == full.keys()
            tolerance = 0.01 if run.model.spec.has_rivals else 1e-9
            assert {old: found.get(old) for old in full} == pytest.approx(full, abs=tolerance)
            compared += len(full)
        assert compared > 1
        everyone = np.arange(len(held))
        plain = matcher.match(values, everyone, 0)
        for module in ("matcher", "gathered"):
            monkeypatch.setattr(f"cutline.register.{module}.MANY", 0)
        sifted = matcher.match(values, everyone, 0)
        assert np.array_equal([sifted.new, sifted.old], [plain.new, plain.old])
        assert sifted.pairs.weight == pytest.approx(plain.pairs.weight, abs=1e-9)


def test_a_comparison_is_symmetric_unless_a_level_has_a_direction():
    there = {"metric": "exact", "field": "first_name", "other": "surname"}
    back = {"metric": "exact", "field": "surname", "other": "first_name"}
    assert comparison({"metric": "gap", "cut": 1}, {"all": [there, back]}).is_symmetric
    assert not comparison(there, back).is_symmetric
    assert not comparison({"any": [{"metric": "fall", "cut": 1}, there, back]}).is_symmetric


def test_a_file_gives_the_best_entities_and_changes_nothing(linked, cli, tmp_path):
    run, ids = linked.runs.current, linked.next_release().ids
    frame = people().table.to_pandas().head(30)
    frame.loc[len(frame)] = {"id": "stranger", "first_name": "Qwxz", "surname": "Zzyzx"}
    frame.rename(columns=str.upper).to_csv(tmp_path / "new.csv", index=False)
    out = tmp_path / "found.csv"
    result = cli("lookup", linked.folder, tmp_path / "new.csv", "--out", out, "--top", 2)
    assert result.code == 0 and "No valid approval" in result.err
    found = pd.read_csv(out, dtype={"id": str, "id_r": str})
    assert list(found.columns) == COLUMNS and found["rank"].max() == 2
    assert not found.duplicated(["id", "entity"]).any()
    best = found[found["rank"] == 1]
    assert best.id.tolist() == frame.id.tolist()
    assert best.entity[:30].tolist() == ids[:30].tolist()
    assert set(best.outcome[:30]) == {"accept"}
    assert pd.isna(best.id_r.iloc[-1]) and best.outcome.iloc[-1] == "reject"
    linked.store.refresh()
    assert linked.runs.current.id == run.id
    assert cli("lookup", linked.folder, tmp_path / "new.csv", "--out", out).code != 0


def test_many_records_get_what_each_gets_alone_and_the_terms_add_up(linked):
    lookup, records = linked.lookup(), linked.runs.current.records
    together = lookup.find(people().table)
    for number in (3, 700):
        alone, rows = lookup.find(records.row(number)), np.flatnonzero(together.asked == number)
        assert alone.table.drop_columns("id") == together.table.take(rows).drop_columns("id")
        terms = lookup.explain(together, rows[0])
        assert sum(t.bits for t in terms) == pytest.approx(alone.table["match_weight"][0].as_py())


def test_outcomes_follow_the_approved_thresholds_and_not_a_proposal(linked):
    signoff = linked.signoff
    approver = Identity.generate("Approver")
    linked.governance.grant(approver.public_key, "Approver", "approver")
    signoff.propose(500, 5, reason="Strict")
    with Project.open(linked.folder, approver) as theirs:
        theirs.signoff.approve(reason="Checked", acknowledge=True)
    signoff.propose(1, reason="Lax")
    lookup = linked.lookup()
    assert lookup.find(lookup.shown.records.row(0)).table["outcome"][0].as_py() == "review"
    assert not lookup.caveat


def test_pairs_from_elsewhere_cannot_weigh_a_new_record(keeper):
    with pytest.raises(InputError, match="scored elsewhere"):
        keeper.owner.lookup()


def test_one_date_is_read_in_the_order_of_the_registers_column(tmp_path):
    frame = people(300).table.to_pandas()
    days = pd.to_datetime(frame.dob, format="%Y-%m-%d", errors="coerce")
    frame["dob"] = days.dt.strftime("%m/%d/%Y")
    number = int(np.flatnonzero((days.dt.day < 13) & (days.dt.day != days.dt.month))[0])
    with Project.create(tmp_path / "project") as project:
        records = project.runs.link(frame).run.records
        lookup, row = project.lookup(), records.row(number)
        iso = row | {"dob": f"{days[number]:%Y-%m-%d}"}
        assert lookup.find(row).table == lookup.find(iso).table


def test_pasted_rows_go_by_header_or_by_position(linked):
    shown = linked.lookup().shown
    row = {name: value or "" for name, value in shown.run.records.row(5).items()}
    cells = "\t".join(row.values())
    backwards = "\n".join(",".join(reversed(part)) for part in (row, row.values()))
    for clip in (cells, f"x7\t{cells}\r\n", backwards):
        assert enquiries.pasted(shown, clip).records.row(0) == shown.run.records.row(5)
    for clip, cause in (("", "nothing"), ("a\tb", "2 cells"), (f"{cells}\nshort", "each have")):
        with pytest.raises(InputError, match=cause):
            enquiries.pasted(shown, clip)


def test_bad_input_is_refused_with_its_cause(linked):
    lookup = linked.lookup()
    for records, choices, cause in (
        ({"shoe": "9"}, {}, "no column “shoe”"),
        (pa.table({"shoe": ["9"], "hat": ["7"]}), {}, "the model compares"),
        ({"surname": "Lee"}, {"top": 0}, "one entity or more"),
        ({"surname": "Lee"}, {"source": "other"}, "no source “other”"),
    ):
        with pytest.raises(InputError, match=cause):
            lookup.find(records, **choices)
    assert lookup.find({}).table["id_r"].to_pylist() == [None]
