"""What is wrong or uncertain about a model, as codes and numbers. The words are made when shown."""

from typing import Literal

import pydantic

from cutline.document import Document

Code = Literal[
    "no_matches",
    "too_many_matches",
    "indistinct",
    "matches_lost",
    "matches_barred",
    "loose_matchkey",
    "few_matches",
    "unsettled",
    "inverted",
    "one_comparison",
    "too_few_comparisons",
    "untrained",
    "default_prior",
    "uncalibrated",
    "unseen",
    "one_to_one_chosen",
    "many_to_one_chosen",
]

FAILURES: dict[Code, str] = {
    "no_matches": (
        "The fit found no matches. If there should be some, check that each column is compared "
        "with its counterpart and read as the right kind, or add one that identifies records."
    ),
    "too_many_matches": (
        "The fit has failed: it takes {share:.0%} of all pairs for matches. The fields do not "
        "tell records apart. Add one that does, or leave out those that repeat each other."
    ),
    "indistinct": (
        "The fields cannot tell records apart: by chance, a record agrees on all of them with "
        "about {records:,.0f} others. Compare a column that identifies records too. If one of "
        "these does, set its kind to code or firm."
    ),
    "matches_lost": (
        "Blocking or the floor loses about {share:.0%} of the matches. Add a blocking rule on "
        "other fields, leave the rules to Cutline, or lower the floor."
    ),
    "matches_barred": (
        "The limit on partners rejects {pairs:,.0f} strong pairs, beside {accepted:,.0f} accepted. "
        "If a file can hold several records of one entity, make the job many to one with that "
        "file as the many side."
    ),
    "loose_matchkey": (
        "The matchkey “{comparison}” links {pairs:,.0f} pairs, and the records’ values speak "
        "strongly against {share:.0%} of them. Add a field to it, or remove it."
    ),
}
"""Doubts that make the result unfit to use, each with its remedy."""

_FURTHER = (
    "When the model was estimated, a trial with no limit gave a record a further partner in "
    "{pairs:,.0f} of {accepted:,.0f} accepted pairs, and few of those looked like duplicates. If "
    "they are, allow any number of partners."
)
CHOICES: dict[Code, str] = {
    "one_to_one_chosen": f"The files were linked one to one. {_FURTHER}",
    "many_to_one_chosen": f"The files were linked many to one, from {{comparison}}. {_FURTHER}",
}
"""Notes of what estimation chose because nobody had."""

_WORDS: dict[Code, str] = {
    **FAILURES,
    **CHOICES,
    "few_matches": "Few likely matches were found ({matches:.0f}), so m is close to its default.",
    "unsettled": (
        "Estimation did not settle: weights still moved by {bits:.1f} bits in round {round:.0f}."
    ),
    "inverted": "{comparison}: agreeing weighs less than disagreeing.",
    "one_comparison": (
        "Only {comparison} is compared, so its weights rest on defaults. Set the threshold from a "
        "clerical sample."
    ),
    "too_few_comparisons": "With fewer than three comparisons, the pairs cannot settle m and u.",
    "untrained": "Splink has no trained m or u for {comparison}, {levels}, so its default is used.",
    "default_prior": "The prior is Splink's default, {prior:g}.",
    "uncalibrated": (
        "The imported scores are not known to be weights or probabilities, so only truth or a "
        "clerical sample can give error rates."
    ),
    "unseen": "{comparison}: no match was seen at {levels}, so m there is only a small default.",
}


class ModelDoubt(Document):
    code: Code
    comparison: str | None = None
    levels: tuple[str, ...] = ()
    numbers: dict[str, float] = pydantic.Field(default_factory=dict)

    @property
    def key(self) -> str:
        """What an event records."""
        return self.code if self.comparison is None else f"{self.code}:{self.comparison}"

    @property
    def is_failure(self) -> bool:
        return self.code in FAILURES

    def __str__(self) -> str:
        levels = ", ".join(f"“{level}”" for level in self.levels)
        return _WORDS[self.code].format(comparison=self.comparison, levels=levels, **self.numbers)
