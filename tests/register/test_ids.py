import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.register.ids import carry_ids, find_changes, labels_of, read, to_table


def release(before, after):
    """Entities are words, and records are letters. Returns each word's id, and the changes."""
    old = {record: id_ for id_, word in enumerate(before.split(), 1) for record in word}
    words = after.split()
    labels = np.array([label for label, word in enumerate(words) for _ in word])
    previous = np.array([old.get(record, 0) for record in "".join(words)])
    ids = carry_ids(labels, previous, len(before.split()))
    changes = find_changes(np.array(list(old.values())), previous, ids)
    firsts = np.unique(labels, return_index=True)[1]
    return ids[firsts].tolist(), {tuple(row.values()) for row in changes.to_pylist()}


@pytest.mark.parametrize(
    ("before", "after", "ids", "changes"),
    [
        ("ab c", "c ba", [2, 1], set()),
        ("ab c", "abx c y", [1, 2, 3], {("grown", 1, 1), ("new", 3, None)}),
        ("ab c", "b", [1], {("shrunk", 1, 1), ("retired", None, 2)}),
        ("ab", "xyzb", [1], {("grown", 1, 1), ("shrunk", 1, 1)}),
        ("a bc", "abc", [2], {("merged", 2, 1), ("grown", 2, 2)}),
        ("a b", "ba", [1], {("merged", 1, 2), ("grown", 1, 1)}),
        ("abc", "a bc", [2, 1], {("split", 2, 1), ("shrunk", 1, 1)}),
        ("ab", "a b", [1, 2], {("split", 2, 1), ("shrunk", 1, 1)}),
        ("ab cd", "bcd a", [2, 1], {("grown", 2, 2), ("shrunk", 1, 1)}),
        ("abc defg", "abdefg c", [2, 3], {("merged", 2, 1), ("split", 3, 1), ("grown", 2, 2)}),
    ],
)
def test_the_rule(before, after, ids, changes):
    assert release(before, after) == (ids, changes)


def members(ids, records):
    found = {}
    for id_, record in zip(ids.tolist(), records, strict=True):
        found.setdefault(id_, set()).add(record)
    return found


@given(
    st.lists(st.dictionaries(st.integers(0, 11), st.integers(0, 5), min_size=1), max_size=6),
    st.sampled_from([0, 4093, 10**10]),
)
def test_over_any_releases_ids_last_and_are_never_used_again(releases, skipped):
    held, used = {}, set()
    for groups in releases:
        labels = labels_of(np.array(list(groups.values())))
        previous = np.array([held.get(record, 0) for record in groups])
        ids = carry_ids(labels, previous, max(used, default=0) + skipped)
        before = np.array(list(held.values()), np.int64)
        old, new = members(before, held), members(ids, groups)
        assert np.array_equal(labels_of(ids), labels)
        assert np.array_equal(read({"ids": to_table(ids)}.get, "ids"), ids)
        for id_, records in new.items():
            assert records & old[id_] if id_ in old else id_ not in used
            assert old.get(id_) == records or records not in old.values()
        rows = find_changes(before, previous, ids).to_pylist()
        named = {row[side] for row in rows for side in ("entity", "previous_entity")} - {None}
        assert named == {id_ for id_ in old | new if old.get(id_) != new.get(id_)}
        ended = [row["previous_entity"] for row in rows if row["change"] in ("merged", "retired")]
        assert sorted(ended) == sorted(old.keys() - new.keys())
        held, used = dict(zip(groups, ids.tolist(), strict=True)), used | set(new)
