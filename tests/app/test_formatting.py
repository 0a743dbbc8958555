from datetime import UTC, datetime, timedelta

import pytest

from cutline_app import formatting


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0.985, "98.5%"),
        (0.99999, ">99.9%"),
        (1, "100.0%"),
        (1e-6, "<0.1%"),
        (0, "0.0%"),
        (None, "–"),
    ],
)
def test_a_share_is_never_rounded_to_all_or_none(share, text):
    assert formatting.percent(share) == text


def test_zero_has_no_sign_and_minus_is_a_real_one():
    assert [formatting.bits(weight) for weight in (-0.01, -2)] == ["0.0 bits", "−2.0 bits"]


@pytest.mark.parametrize(
    ("days", "text"),
    [(0, "just now"), (1, "1 day ago"), (430, "14 months ago"), (1500, "4 years ago")],
)
def test_ages_are_in_the_unit_that_a_policy_uses(days, text):
    assert formatting.ago(datetime.now(UTC) - timedelta(days=days)) == text
