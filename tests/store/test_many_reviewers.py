from tests.benchmarks.team import measure


def test_reviewers_lose_and_double_nothing_across_a_server_crash(tmp_path, server):
    found = measure(tmp_path / "project", server, reviewers=3, decisions=300)
    assert (found.decisions, found.lost, found.doubled, found.claimed_twice) == (300, 0, 0, 0)
