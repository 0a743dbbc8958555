import json
from contextlib import suppress

import pytest

from cutline.errors import Refused
from cutline.store.chain import Chain, Entry, Tampered
from cutline.store.log import write_log
from cutline.store.memory import Memory
from cutline.store.verify import heads_in, verify_folder, verify_log
from tests.store.support import Admitted, Key, Members, Noted, entries, forge, rewrite


@pytest.fixture
def store(store):
    """Eight events, of which the fifth is not routine."""
    notes = [Noted(text=str(n)) for n in range(5)]
    store.record_all([*notes[:2], Admitted(key="x", member=False), *notes[2:]])
    return store


def export(log, path):
    with path.open("wb") as file:
        write_log([log], file)
    return path


def first_bad(verify, target, *arguments):
    with pytest.raises(Tampered) as failure:
        verify(target, Members, *arguments)
    assert f"event {failure.value.sequence}:" in str(failure.value)
    return failure.value.sequence


def renumbered(log):
    return [entry._replace(sequence=n) for n, entry in enumerate(log, start=1)]


def rehashed(log):
    """What somebody without the keys can do to cover a change."""
    log = renumbered(log)
    for n in range(1, len(log)):
        entry = log[n]._replace(previous=log[n - 1].hash)
        log[n] = entry._replace(hash=entry.digest())
    return log


def edited(log, field):
    value = getattr(log[3], field)
    other = value.replace("1", "2") if field == "payload" else value[:-1] + chr(ord(value[-1]) ^ 1)
    return [*log[:3], log[3]._replace(**{field: other}), *log[4:]]


def test_a_malformed_signature_or_key_is_no_proof(store):
    first, entry = entries(store)[:2]
    spoilt = (first.signature, "", "zz", entry.signature[2:])
    changed = [entry._replace(signature=bad) for bad in spoilt]
    changed += [entry._replace(actor=bad) for bad in ("00" * 32, "ab")]
    assert entry.is_signed() and not any(bad.is_signed() for bad in changed)


def test_every_change_to_the_fourth_event_is_named(store, tmp_path):
    log = entries(store)
    dropped, swapped = log[:3] + log[4:], [*log[:3], log[4], log[3], *log[5:]]
    inserted = [*log[:3], log[2], *log[3:]]
    changes = [edited(log, field) for field in Entry._fields[1:]]
    changes += [dropped, rehashed(edited(log, "payload"))]
    changes += [cover(c) for c in (dropped, swapped, inserted) for cover in (renumbered, rehashed)]
    for changed in changes:
        rewrite(store, changed)
        assert first_bad(verify_folder, store.folder) == 4
    for changed in (*changes, swapped, inserted):
        assert first_bad(verify_log, export(changed, tmp_path / "log.jsonl")) == 4
    rewrite(store, log)
    assert verify_folder(store.folder, Members).head == store.head


@pytest.mark.parametrize("damage", [lambda p: p.write_bytes(b"other"), lambda p: p.unlink()])
def test_a_bad_artifact_names_the_event_that_cites_it(store, damage):
    digest = store.artifacts.put_bytes(b"evidence")
    event = store.record(Admitted(key="y", cites=(digest,)))
    damage(store.artifacts.path(digest))
    assert first_bad(verify_folder, store.folder) == event.sequence


@pytest.mark.parametrize("once_a_member", [False, True])
def test_an_event_from_a_key_without_the_right_never_counts(store, reopen, once_a_member):
    key = Key()
    if once_a_member:
        store.record(Admitted(key=key.public_key))
        store.record(Noted(text="while allowed"), key)
        store.record(Admitted(key=key.public_key, member=False))
    forged = forge(store, Admitted(key=key.public_key), key)
    assert first_bad(verify_folder, store.folder) == forged.sequence
    with pytest.raises(Tampered):
        reopen(store)


def test_opening_notices_a_recent_routine_event_that_was_edited(store, reopen):
    rewrite(store, edited(entries(store), "payload"))
    with pytest.raises(Tampered, match="event 4"):
        reopen(store)


def test_opening_notices_a_revocation_disguised_as_routine(store, reopen, monkeypatch):
    monkeypatch.setattr("cutline.store.store.RECENT", 1)
    monkeypatch.setattr("cutline.store.commits.RECENT", 1)
    rewrite(store, [e._replace(kind=Noted.kind) if e.sequence == 5 else e for e in entries(store)])
    Memory(store.folder).forget()
    with pytest.raises(Tampered):
        reopen(store)


def test_a_cut_tail_fails_against_memory_and_an_earlier_export(
    store, reopen, tmp_path, monkeypatch
):
    earlier = heads_in(export(entries(store), tmp_path / "earlier.jsonl"))
    rewrite(store, entries(store)[:6])
    monkeypatch.setattr("cutline.store.folder.LISTED", 0)
    assert first_bad(verify_folder, store.folder) == 7
    with pytest.raises(Tampered, match="cut"):
        reopen(store)
    for notice in (store.refresh, lambda: store.record(Noted(text="x"))):
        with pytest.raises(Refused, match=r"cut|changed under"):
            notice()
    assert first_bad(verify_folder, store.folder, earlier) == 7
    with suppress(Refused):  # A shared folder still has the cut events to bring back.
        verify_folder(store.folder, Members, trust=True)
    kept = [event.action.text for event in reopen(store).events(Noted)]
    assert kept == list("01234" if store.settings.in_folder else "012")


def test_a_log_rewritten_from_its_first_event_is_noticed(store, reopen, tmp_path):
    earlier = heads_in(export(entries(store), tmp_path / "earlier.jsonl"))
    key, chain = Key(), Chain(Members())
    actions = [Admitted(key=key.public_key), *[Noted(text="x")] * 10]
    rewrite(store, [chain.sign(action, key)[0] for action in actions])
    with pytest.raises(Tampered, match="rewritten"):
        reopen(store)
    assert first_bad(verify_folder, store.folder) == 8
    assert first_bad(verify_folder, store.folder, earlier) == 1


def test_a_backdated_event_fails(store):
    entry = entries(store)[-1]._replace(time="2001-01-01T00:00:00.000000+00:00")
    entry = entry._replace(signature=store.signer.sign(entry.message()).hex())
    rewrite(store, [*entries(store)[:-1], entry._replace(hash=entry.digest())])
    with pytest.raises(Tampered, match=r"event 8.*earlier"):
        verify_folder(store.folder, Members)


def test_an_event_written_before_a_field_was_added_still_verifies(store, reopen):
    entry = entries(store)[4]._replace(payload='{"key": "x"}')
    entry = entry._replace(signature=store.signer.sign(entry.message()).hex())
    rewrite(store, [*entries(store)[:4], entry._replace(hash=entry.digest())])
    Memory(store.folder).forget()
    verify_folder(store.folder, Members)
    assert reopen(store).latest(Admitted).action == Admitted(key="x")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda line: line[:40],
        lambda line: '{"note": "unsigned", ' + line[1:],
        lambda line: '{"payload": "shown first", ' + line[1:],
        lambda line: json.dumps(json.loads(line) | {"sequence": "3"}),
    ],
)
def test_a_malformed_line_is_named(local, tmp_path, spoil):
    local.record_all([Noted(text="a")] * 3)
    path = export(entries(local), tmp_path / "log.jsonl")
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines[:2], spoil(lines[2]), lines[3]]))
    assert first_bad(verify_log, path) == 3
    with pytest.raises(Refused, match="earlier log"):
        heads_in(path)
