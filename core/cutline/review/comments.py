"""Reviewers' comments. The ledger holds only the hash of their file, so that they can be erased."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.document import Document
from cutline.errors import CutlineError
from cutline.review.log import Log
from cutline.store.store import Store

ERASED, MISSING = "(erased)", "(the comment's file is missing or altered)"


class CommentFile(Document):
    """The comments of one decision: one for each of its pairs."""

    salt: str
    """Without it, a guess at a comment could be tested against the ledger."""
    texts: tuple[str, ...]


class Comments:
    def __init__(self, store: Store) -> None:
        self._artifacts = artifacts = store.artifacts
        # Keyed by path too, so that nothing erased is served from memory.
        self._read = lru_cache(maxsize=None)(lambda name, _: artifacts.document(name, CommentFile))

    def put(self, texts: Sequence[str], left: Ints, right: Ints, secret: bytes) -> str:
        """Empty when there are none. An answer that is given again makes the same file."""
        if not any(texts):
            return ""
        pairs = np.array([left, right], "<i8").tobytes()
        salt = blake2b(pairs, digest_size=16, key=secret).hexdigest()
        return self._artifacts.put_document(CommentFile(salt=salt, texts=tuple(texts)))

    def text(self, digest: str, place: int = 0) -> str:
        try:
            return str(self._read(digest, self._artifacts.path(digest)).texts[place])
        except (CutlineError, OSError, IndexError):
            return MISSING

    def of(self, log: Log, rows: Ints) -> pa.Array:
        """The comment of each of some verdicts. Format 1 kept it in the event."""
        if not len(rows):
            return pa.array([], pa.string())
        logged = log.table.select(["comment", "comments"]).take(rows)
        places = rows - np.searchsorted(log.sequence, log.sequence[rows])
        each = zip(*(column.to_pylist() for column in logged.columns), places.tolist(), strict=True)
        return pa.array([self.text(file, place) if file else own for own, file, place in each])
