"""The comments that go with erased records."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from cutline.access.access import Access
from cutline.arrays import Bools
from cutline.erasure.finding import Rows
from cutline.erasure.rewriting import Replacements
from cutline.errors import CutlineError
from cutline.review.comments import ERASED, CommentFile
from cutline.review.events import ReviewOpened
from cutline.review.log import Log
from cutline.review.quotes import Quotes
from cutline.review.review import Review


@dataclass(frozen=True, eq=False)
class DoomedComments:
    """Those on a pair with an erased record go whole. Others lose what they quote of a person."""

    review: Review
    log: Log
    whole: Sequence[str]
    rows: Rows

    @cached_property
    def about(self) -> Bools:
        """Which verdicts are on an erased record."""
        found = np.zeros(len(self.log), bool)
        for event in self.review.store.events(ReviewOpened) if len(self.log) else ():
            table, snapshot = self.log.table, event.action.records
            numbers = self.rows.get(snapshot, np.empty(0, np.int64))
            theirs = np.isin(table["left"], numbers) | np.isin(table["right"], numbers)
            found |= (np.asarray(table["opened"]) == event.sequence) & (
                theirs | (snapshot in self.whole)
            )
        return found

    def count(self, column: str) -> int:
        """The decisions on erased records that have a `comment` in the ledger, or `comments`."""
        if not self.about.any():
            return 0
        has = np.asarray(pc.not_equal(pc.fill_null(self.log.table[column], ""), ""))
        return len(np.unique(self.log.sequence[self.about & has]))

    def replacements(self) -> Replacements:
        if not len(self.log):
            return
        digests = pc.fill_null(self.log.table["comments"], "").to_pylist()
        decisions = dict(zip(digests, self.log.sequence.tolist(), strict=True))
        files = {digest: file for digest in decisions if digest and (file := self._read(digest))}
        cut = self._without_quotes({text for file in files.values() for text in file.texts})
        for digest, file in files.items():
            about = self.about[self.log.rows_of(decisions[digest])]
            pairs = zip(file.texts, about, strict=True)
            texts = tuple(ERASED if text and goes else cut[text] for text, goes in pairs)
            if texts != file.texts:
                yield digest, file.model_copy(update={"texts": texts}).model_dump_json().encode()

    def _read(self, digest: str) -> CommentFile | None:
        try:
            return self.review.store.artifacts.document(digest, CommentFile)
        except CutlineError:
            return None

    def _without_quotes(self, texts: set[str]) -> dict[str, str]:
        before = after = sorted(texts)
        for snapshot, numbers in self.rows.items() if texts else ():
            quotes = Quotes(self.review.runs.extracts.records(snapshot), Access())
            after = quotes.without(after, [numbers] * len(after))
        return dict(zip(before, after, strict=True))
