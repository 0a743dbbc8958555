"""The Splink models of the race, and how Splink trains those that it has to."""

from dataclasses import dataclass

import splink.comparison_library as cl
from splink import SettingsCreator, block_on


@dataclass(frozen=True)
class Job:
    """`training` is None for a model that is used as it is. `select` prepares the records."""

    settings: dict
    training: dict | None = None
    select: str = "*"


def _settings(comparisons, rules, **options):
    return SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=[block_on(*rule) for rule in rules],
        retain_matching_columns=False,
        retain_intermediate_calculation_columns=False,
        **options,
    ).get_settings("duckdb").as_dict()  # fmt: skip


def _sql(*rules):
    return [block_on(*rule).get_blocking_rule("duckdb").blocking_rule_sql for rule in rules]


def _comparisons(email):
    def name(column):
        comparison = cl.JaroWinklerAtThresholds(column, [0.92, 0.8])
        return comparison.configure(term_frequency_adjustments=True)

    return [
        name("first_name"),
        name("surname"),
        cl.LevenshteinAtThresholds("dob", 1),
        cl.LevenshteinAtThresholds("postcode", [1, 2]),
        cl.ExactMatch("city").configure(term_frequency_adjustments=True),
        email,
    ]


def wide(size, email_by_jaro_winkler):
    """Four single-field rules, with m and u fixed near what the workload's generator implies."""
    email = cl.LevenshteinAtThresholds("email", 1)
    if email_by_jaro_winkler:
        email = cl.JaroWinklerAtThresholds("email", 0.95)
    values = [
        ([0.75, 0.15, 0.07], [2e-3, 1e-3, 6e-3]),
        ([0.80, 0.14, 0.04], [1.4e-4, 4e-4, 4e-3]),
        ([0.80, 0.15], [3.5e-5, 1e-3]),
        ([0.72, 0.13, 0.05], [5e-6, 3e-5, 6e-4]),
        ([0.86], [7e-3]),
        ([0.72, 0.10], [1e-7, 1e-6]),
    ]
    comparisons = [
        comparison.configure(m_probabilities=[*m, 1 - sum(m)], u_probabilities=[*u, 1 - sum(u)])
        for comparison, (m, u) in zip(_comparisons(email), values, strict=True)
    ]
    rules = [("email",), ("postcode",), ("dob",), ("surname",)]
    return Job(_settings(comparisons, rules, probability_two_random_records_match=0.21 / size))


def tight():
    """Email and nine two-field rules, as someone who knows the data would choose them."""
    rules = [
        ("email",),
        ("first_name", "surname"),
        ("first_name", "dob"),
        ("first_name", "postcode"),
        ("surname", "dob"),
        ("surname", "postcode"),
        ("surname", "city"),
        ("dob", "postcode"),
        ("dob", "city"),
        ("postcode", "substr(dob, 1, 4)"),
    ]
    training = {
        "certain": _sql(("email",), ("first_name", "surname", "dob")),
        "recall": 0.8,
        "u_pairs": 1e6,
        "em": _sql(("first_name", "surname"), ("dob", "postcode")),
    }
    return Job(_settings(_comparisons(cl.LevenshteinAtThresholds("email", 1)), rules), training)


def historical():
    """After the example in Splink's documentation for the historical_50k data."""
    comparisons = [
        cl.ForenameSurnameComparison(
            "first_name", "surname", forename_surname_concat_col_name="both_names"
        ),
        cl.DateOfBirthComparison("dob", input_is_string=True),
        cl.PostcodeComparison("postcode_fake"),
        cl.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
        cl.ExactMatch("occupation").configure(term_frequency_adjustments=True),
    ]
    district = "substr(postcode_fake, 1, 3)"
    rules = [
        ("substr(first_name, 1, 3)", "substr(surname, 1, 4)"),
        ("surname", "dob"),
        ("first_name", "dob"),
        ("postcode_fake", "first_name"),
        ("postcode_fake", "surname"),
        ("dob", "birth_place"),
        (district, "dob"),
        (district, "first_name"),
        (district, "surname"),
        ("substr(first_name, 1, 2)", "substr(surname, 1, 2)", "substr(dob, 1, 4)"),
    ]
    training = {
        "certain": _sql(
            ("first_name", "surname", "dob"),
            ("substr(first_name, 1, 2)", "surname", "substr(postcode_fake, 1, 2)"),
            ("dob", "postcode_fake"),
        ),
        "recall": 0.6,
        "u_pairs": 5e6,
        "em": _sql(("first_name", "surname"), ("dob",)),
    }
    select = "*, first_name || ' ' || surname AS both_names"
    return Job(_settings(comparisons, rules), training, select)
