from tests.benchmarks import shared_folder
from tests.benchmarks.team import measure


def test_reviewers_lose_and_double_nothing_across_a_server_crash(tmp_path, server):
    found = measure(tmp_path / "project", server, reviewers=3, decisions=300)
    assert (found.decisions, found.lost, found.doubled, found.claimed_twice) == (300, 0, 0, 0)


def test_reviewers_lose_and_double_nothing_in_a_folder_with_kills_and_an_outage(tmp_path):
    found = shared_folder.measure(tmp_path, 3, 300, seconds=0.01, delay=0.001, kills=2, outage=2)
    assert (found.decisions, found.lost, found.doubled) == (300, 0, 0)
