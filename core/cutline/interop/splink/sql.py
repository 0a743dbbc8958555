"""The DuckDB SQL in which Splink states each metric, for reading and for writing models."""

SECONDS_A_DAY = 86_400

STRING_FUNCTIONS = {
    "jaro": "jaro_similarity",
    "jaro_winkler": "jaro_winkler_similarity",
    "levenshtein": "levenshtein",
    "damerau": "damerau_levenshtein",
    "jaccard": "jaccard",
}
"""Function names by metric. DuckDB's `jaccard` compares sets of characters, not of words."""


def relative_gap_sql(left: str, right: str) -> str:
    return f"ABS({left} - {right}) / (CASE WHEN {right} > {left} THEN {right} ELSE {left} END)"


def unsigned_gap_sql(left: str, right: str) -> str:
    """Cutline's relative gap, which is Splink's wherever the numbers are positive."""
    return f"ABS({left} - {right}) / greatest(ABS({left}), ABS({right}), 1e-300)"


def km_sql(lat_l: str, lon_l: str, lat_r: str, lon_r: str) -> str:
    """The spherical law of cosines, with the cosine held between -1 and 1."""
    cosine = (
        f"(sin(radians({lat_l})) * sin(radians({lat_r})) + "
        f"cos(radians({lat_l})) * cos(radians({lat_r})) * cos(radians({lon_r} - {lon_l})))"
    )
    held = f"CASE WHEN {cosine} > 1 THEN 1 WHEN {cosine} < -1 THEN -1 ELSE {cosine} END"
    return f"CAST(acos({held}) * 6371 AS FLOAT)"


def set_score_sql(metric: str, a: str, b: str) -> str:
    """The metrics of two lists: `shared`, `jaccard` and `overlap`."""
    shared = f"array_length(list_intersect({a}, {b}))"
    sizes = f"list_unique({a})", f"list_unique({b})"
    if metric == "jaccard":
        return f"{shared} / greatest({' + '.join(sizes)} - {shared}, 1)"
    return f"{shared} / greatest(least({', '.join(sizes)}), 1)" if metric == "overlap" else shared


WEIGHT_BITS = 25
"""A token is exported as one number: its own, then its weight in so many bits."""


def token_score_sql(metric: str, a: str, b: str) -> str:
    """The metrics of two lists of weighed tokens: `words`, `grams` and `numerals`."""
    weight = f"lambda t: t % {1 << WEIGHT_BITS}"
    ours, theirs, common = (
        f"CAST(coalesce(list_sum(list_transform({tokens}, {weight})), 0) AS DOUBLE)"
        for tokens in (a, b, f"list_intersect({a}, {b})")
    )
    score = f"{common} / sqrt(greatest({ours} * {theirs}, 1))"
    score = f"least({ours}, {theirs}) - {common}" if metric == "numerals" else score
    return f"CASE WHEN {a} IS NOT NULL AND {b} IS NOT NULL THEN {score} END"


def start_sql(cut: float, a: str, b: str) -> str:
    """At least this share of the shorter value begins the other."""
    if cut == 1:
        return f"starts_with({a}, {b}) OR starts_with({b}, {a})"
    length = f"CAST(ceil({cut!r} * least(length({a}), length({b})) - 1e-9) AS BIGINT)"
    return f"left({a}, {length}) = left({b}, {length})"
