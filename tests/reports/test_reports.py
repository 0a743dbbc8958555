import html
import re
from contextlib import closing
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.engine.model.description import DESCRIBERS
from cutline.engine.model.model import Model
from cutline.errors import InputError, Refused
from cutline.governance.identity import Identity
from cutline.governance.verification import verify
from cutline.project import Project
from cutline.quality.truth import EntityTruth
from cutline.records.records import Source
from cutline.releases.export import Options
from cutline.reports import disclosure
from cutline.reports.typeface import markup
from cutline.store.chain import Head
from cutline.synthetic.people import linked_people
from tests.support.releasing import approved_team
from tests.support.signoff import SIZE, adopt_pairs

AWKWARD = "<b>x</b> & 李雷 Зоя محمد 🙂"


@pytest.fixture
def team(tmp_path):
    with closing(approved_team(tmp_path / "project")) as team:
        yield team


@pytest.fixture
def read(tmp_path):
    def read(project, what, **options):
        project.exports.write(what, tmp_path / "page.html", Options(overwrite=True, **options))
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        return html.unescape(re.sub(r"(<[^>]*>|\s)+", " ", page.partition("<body>")[2]))

    return read


def test_a_certificate_names_the_signers_and_carries_a_head_that_verifies(team, read):
    text = read(team.owner, "certificate")
    assert "is in force" in text and "Self-approved No." in text
    assert "Approver" in text and "It suits the purpose" in text and "No owner is named" in text
    verify(team.folder, heads=[Head.parse(re.search(r"Head (\S+)", text)[1])])


def test_a_certificate_says_when_its_approval_no_longer_holds(team, read):
    first = team.owner.governance.in_force().id
    team.sign_off(5.0)
    assert "no longer in force" in read(team.owner, "certificate", approval=first)
    adopt_pairs(team.owner, version=1)
    assert "is stale" in read(team.owner, "certificate")
    team.owner.signoff.revoke(reason="A mistake")
    assert "was revoked" in read(team.owner, "certificate")


def test_self_approval_is_stated_and_any_name_stays_text(tmp_path, read):
    with Project.create(tmp_path / "alone", Identity.generate(AWKWARD)) as project:
        adopt_pairs(project)
        with pytest.raises(Refused, match="nothing to certify"):
            read(project, "certificate")
        project.governance.allow_self_approval(reason="Alone")
        project.signoff.propose(3.0, reason=AWKWARD + " long" * 3000)
        project.signoff.approve(reason=AWKWARD, acknowledge=True)
        for what in ("certificate", "report", "audit"):
            assert AWKWARD in read(project, what)
            project.exports.write(what, tmp_path / f"{what}.pdf")
            assert (tmp_path / f"{what}.pdf").read_bytes().startswith(b"%PDF")
        assert all("Self-approved Yes." in read(project, w) for w in ("certificate", "report"))


def test_a_pdf_spells_what_it_cannot_draw():
    assert markup("<b>éم") == "&lt;b&gt;é[U+0645]"


def test_a_pdf_has_a_typeface_for_chinese_and_korean():
    assert markup("李 김") == (
        '<font face="STSong-Light">李</font> <font face="HYSMyeongJo-Medium">김</font>'
    )


def test_a_report_holds_no_identifier_and_no_comment(linked, read):
    run = linked.runs.current
    linked.review.decide(run, 0, 1, "match", comment="Her sister told me")
    text = read(linked, "report")
    assert "Draft" in text and "Her sister" not in text
    private = {*run.records.ids.to_pylist(), *run.records.table["email"].to_pylist()}
    private |= {*run.records.table["surname"].to_pylist(), *run.records.table["dob"].to_pylist()}
    assert not private & set(text.split())
    with pytest.raises(InputError, match="identifies people"):
        read(linked, "report", by="surname")


def test_a_report_neither_names_nor_counts_a_small_group(team, read):
    run = team.owner.runs.current
    region = np.array(["Mainland"] * (SIZE - 3) + ["Islet"] * 3)
    records = replace(run.records, table=pa.table({"region": region}))
    team.owner.runs.adopt(records, run.model, run.pairs, method="imported")
    text = read(team.owner, "report", by="region")
    assert "Islet" not in text and "(small groups) <10 <10 *" in text
    # As a number of its own: the head's hash holds any three digits now and then.
    assert "Mainland 395" in text and not re.search(r"\b397\b", text)


@given(st.integers(0, 60), st.integers(0, 60))
def test_no_small_count_or_small_remainder_is_shown(linked_count, rest):
    whole = linked_count + rest
    shown = disclosure.part(linked_count, whole), disclosure.rate(linked_count, whole)
    if 0 < linked_count < 10 or 0 < rest < 10:
        assert set(shown) <= {"<10", "*"}
    else:
        assert int(shown[0]) % 5 == 0 and abs(int(shown[0]) - linked_count) <= 2


@pytest.mark.parametrize("kept", [0, 3, 12])
def test_a_run_with_hardly_any_pairs_still_has_a_report(team, tmp_path, kept):
    run = team.owner.runs.current
    team.owner.runs.adopt(run.records, run.model, run.pairs.take(slice(kept)), method="imported")
    assert team.owner.exports.write("report", tmp_path / "report.pdf").files[0].stat().st_size
    assert team.owner.exports.write("links", tmp_path / "a.csv", Options(draft=True)).rows <= 2


def with_columns(team, sources=None, **columns):
    run = team.owner.runs.current
    table = pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()})
    records = replace(run.records, table=table, sources=sources or run.records.sources)
    team.owner.runs.adopt(records, run.model, run.pairs, method="imported")


@pytest.mark.parametrize(
    "values",
    [
        [f"{n % 4 + 1} Mill Lane" for n in range(SIZE)],
        [f"user{n % 4}@example.org" for n in range(SIZE)],
        ["Mary", "John Smith"] * (SIZE // 2),
        [f"020 7946 000{n % 4}" for n in range(SIZE)],
        [f"Zhu Lee{'abcdefghij'[n % 10]}{'abcdefghij'[n // 40]}" for n in range(SIZE)],
    ],
)
def test_identifying_values_are_refused_under_any_header(team, read, values):
    with_columns(team, v1=values)
    with pytest.raises(InputError, match="identifies people"):
        read(team.owner, "report", by="v1")


def test_dates_years_and_ages_are_printed_in_bands(team, read):
    years = [1930 + n % 80 for n in range(SIZE)]
    with_columns(
        team,
        dob=[f"24/03/{year}" for year in years],
        born=list(map(str, years)),
        age=[str(2020 - year) for year in years],
    )
    assert all("1980 to 1989 50" in read(team.owner, "report", by=by) for by in ("dob", "born"))
    assert "24/03" not in read(team.owner, "report", by="dob:1")
    assert "40 to 44 25" in read(team.owner, "report", by="age:5")
    with pytest.raises(InputError, match="cannot be '0' wide"):
        read(team.owner, "report", by="age:0")


def test_a_column_that_one_source_lacks_is_not_missing_there(team, read):
    half = SIZE // 2
    sources = (Source("census", half), Source("payroll", half))
    with_columns(team, sources, sex=["F", "M"] * half, form=[None] * half + ["W2"] * half)
    census, payroll = read(team.owner, "report", by="form").split("who is not, in ")[1:]
    assert "form" not in census and "W2 200" in payroll and "(missing)" not in payroll


def test_the_headline_is_the_file_after_decisions(team, read):
    run, review = team.owner.runs.current, team.owner.review
    team.owner.quality.set_truth(EntityTruth(team.owner.exports.draft(3.0).entities.labels))
    review.decide(run, np.full(9, 100), np.arange(110, 200, 10), "match", how="bulk")
    precision = team.owner.quality.released(team.owner.exports.draft(3.0)).precision
    assert precision.estimate < 0.9
    assert f"The file Precision {precision}" in read(team.owner, "report")


def test_the_report_gives_every_term_and_each_levels_test(linked, read):
    run, text = linked.runs.current, read(linked, "report")
    assert run.model.lookalikes and "Look-alikes Non-matches" in text
    tests = (level.describe() for each in run.model.spec.comparisons for level in each.levels[:-1])
    assert all(test in text for test in tests)
    linked.runs.link(linked_people(300).records(), one_to_one=True)
    assert "Rivals An entity has" in read(linked, "report")


def test_no_part_of_a_model_goes_undescribed():
    no_terms = {"spec", "missed", "doubts", "notes", "by_lot", "leniency", "rounds", "grouping"}
    assert set(Model.model_fields) - no_terms == set(DESCRIBERS)


def test_a_certificate_lists_the_doubts_and_each_change_that_was_signed_for(team, read):
    team.owner.review.decide(team.owner.runs.current, SIZE - 2, SIZE - 1, "non-match")
    team.approver.signoff.approve_release(reason="Two firms", acknowledge=True)
    page = read(team.owner, "certificate")
    signed = team.owner.governance.state.signed.result
    for text in ("Nothing has measured", "outside the band", "Two firms", signed, "wrongly merged"):
        assert text in page
