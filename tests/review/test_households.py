import pytest

from cutline.review.households import Households
from cutline.review.housemates import line_up
from cutline.thresholds import Thresholds
from tests.support.reviewing import adopt, families, records


def households(project, run):
    return Households(project.review.shown(run))


def listed(lineup):
    return [tuple(mate and mate.record for mate in (row.left, row.right)) for row in lineup.rows]


def test_an_address_is_cleaned_and_a_missing_postcode_parts_nobody(project):
    data = records(
        list("abcdefg"),
        address=["1 Elm St.", "1 ELM STREET", "1 Elm St", "1 Elm St", "2 Elm St", None, None],
        postcode=["AB1 2CD", "ab12cd", None, "ZZ9 9ZZ", "AB1 2CD", "AB1 2CD", "AB1 2CD"],
    )
    index = households(project, adopt(project, data, {(0, 1): 1}))
    assert [index.of(record).tolist() for record in (0, 2, 5)] == [[0, 1, 2], [0, 1, 2, 3], [5]]


def test_a_street_whose_type_is_left_out_is_the_same_street(project):
    streets = ["600 N. Leavitt", "600 N Leavitt St", "600 North Leavitt Ave", "600 S Leavitt"]
    saints = ["2 St Marys Rd Apt 3", "2 St Marys #3", "2 Marys #3", "2 St Marys Rd"]
    index = households(
        project, adopt(project, records(list("abcdefgh"), address=streets + saints), {(0, 1): 1})
    )
    assert [index.of(record).tolist() for record in (0, 1, 4)] == [[0, 1, 2], [0, 1], [4, 5]]


def test_without_a_street_both_postcode_and_surname_are_needed(project):
    data = records(list("abcd"), surname=["Lee", "LEE", "Lee", "Lee"], zip=["1", "1", None, None])
    index = households(project, adopt(project, data, {(0, 1): 1}))
    assert [index.of(record).tolist() for record in (0, 2)] == [[0, 1], [2]]


def test_a_households_number_holds_only_in_its_own_file(project):
    data = records(list("abcd"), sources=[("a", 2), ("b", 2)], household_id=["7"] * 4)
    assert households(project, adopt(project, data, {(0, 2): 1})).of(0).tolist() == [0, 1]


def test_housemates_face_their_links_and_a_rival_comes_first(project):
    run = families(project)
    lineup = line_up(households(project, run), project.review, (0, 4), Thresholds.of(2, -2))
    assert listed(lineup) == [(0, 4), (None, 7), (1, 5), (2, 6), (3, 8)]
    assert [row.link and row.link.other for row in lineup.rows] == [None, 0, 5, 6, 8]
    assert [row.right.home for row in lineup.rows] == [
        "right",
        "left",
        "right",
        "left",
        "elsewhere",
    ]
    assert lineup.addresses == ("1 Elm St", "9 Oak Rd")


@pytest.mark.parametrize("weights", [None, {(0, 4): 1, (1, 6): 9}])
def test_a_blind_lineup_owes_nothing_to_the_model(project, weights):
    run = families(project, weights)
    lineup = line_up(households(project, run), project.review, (0, 4), None)
    assert listed(lineup) == [(0, 4), (1, 5), (2, 6), (3, 7)]
    assert not any(row.link for row in lineup.rows)


def test_a_barracks_is_listed_in_part(project):
    data = records([f"n{n}" for n in range(300)], address=["Fort Hill"] * 300)
    run = adopt(project, data, {(0, 1): 1})
    lineup = line_up(households(project, run), project.review, (0, 1), Thresholds.of(2, -2))
    assert (len(lineup.rows), lineup.unlisted) == (2, 296)


def test_records_that_only_share_a_row_do_not_face_each_other(project):
    data = records(list("abcd"), sources=[("a", 2), ("b", 2)], address=["1 Elm St"] * 4)
    run = adopt(project, data, {(0, 2): 1})
    lineup = line_up(households(project, run), project.review, (0, 2), Thresholds.of(2, -2))
    assert listed(lineup) == [(0, 2), (1, 3)]
    assert [row.facing for row in lineup.rows] == [True, False]
