"""A team's project that is ready to release, and ways to read what it exports."""

import csv

from tests.support.signoff import Team


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def approved_team(folder):
    """Thresholds of 3 and −2 bits are approved. r0 is decided to match r1, and r1 to match r2."""
    team = Team(folder)
    review, run = team.owner.review, team.owner.runs.current
    review.decide(run, 0, 1, "match", comment="Same van, says the owner")
    review.decide(run, 1, 2, "match")
    team.sign_off(3.0, -2.0)
    return team
