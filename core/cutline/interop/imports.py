"""Bringing pairs, truth and decisions from elsewhere into a project."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError
from cutline.interop.readers.decisions import ImportedDecisions, read_decisions
from cutline.interop.readers.pairs import ImportedPairs
from cutline.interop.readers.truth import read_truth
from cutline.progress import Progress, silent
from cutline.quality.quality import Quality
from cutline.quality.truth import EntityTruth
from cutline.records.headers import counted
from cutline.records.reading import DEFAULTS, ReadOptions
from cutline.review.log import VERDICTS
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline.runs.runs import Runs


@dataclass(frozen=True)
class Imported:
    """How much came in, as a number and as a sentence, and what was assumed or left out."""

    count: int
    summary: str
    notes: tuple[str, ...]


class Imports:
    """A file is read and checked as a whole before anything is recorded."""

    def __init__(self, runs: Runs, review: Review, quality: Quality) -> None:
        self._runs = runs
        self._review = review
        self._quality = quality

    def pairs(self, read: ImportedPairs, progress: Progress = silent) -> Imported:
        """Make the result of `readers.pairs.read_pairs` the current run."""
        progress("Storing the pairs", 0.0)
        self._runs.adopt(read.records, read.model, read.pairs, method=read.method)
        size = len(read.pairs)
        summary = f"Imported {counted(size, 'pair')} of {counted(len(read.records), 'record')}"
        if read.truth is not None:
            self._quality.set_truth(read.truth)
            summary += f", with the truth for {len(read.truth):,}"
        return Imported(size, f"{summary}.", read.notes)

    def truth(self, path: Path, options: ReadOptions = DEFAULTS) -> Imported:
        read = read_truth(path, self._run().records, options)
        self._quality.set_truth(read.truth)
        size = len(read.truth)
        noun = "record" if isinstance(read.truth, EntityTruth) else "pair"
        return Imported(size, f"Imported the truth for {counted(size, noun)}.", read.notes)

    def decisions(
        self, path: Path, reviewer: str = "", options: ReadOptions = DEFAULTS
    ) -> Imported:
        """Record decisions under their claimed reviewers and the importer's signature."""
        run = self._run()
        read = read_decisions(path, run.records, reviewer, options)
        rows = self._not_held(run, read)
        count = self._review.import_decisions(
            run,
            read.left[rows],
            read.right[rows],
            [VERDICTS[verdict] for verdict in read.verdicts[rows]],
            [read.comments[row] for row in rows],
            [read.reviewers[row] for row in rows],
            path.name,
        )
        summary = f"Imported {counted(count, 'decision')}"
        if held := len(read.left) - count:
            summary += f"; the project had {held:,} already"
        return Imported(count, f"{summary}.", read.notes)

    def _not_held(self, run: Run, read: ImportedDecisions) -> Ints:
        """The rows that are no copy of a signed decision, which would pass as a second opinion."""
        table = self._review.decisions(run)
        keys = pair_keys(np.asarray(table["left"]), np.asarray(table["right"])).tolist()
        names = (name.removesuffix(" (claimed)") for name in table["reviewer"].to_pylist())
        held = set(zip(keys, names, table["decision"].to_pylist(), strict=True))
        given = zip(
            pair_keys(read.left, read.right).tolist(),
            (name or "unnamed" for name in read.reviewers),
            (VERDICTS[verdict] for verdict in read.verdicts),
            strict=True,
        )
        return np.flatnonzero([decision not in held for decision in given])

    def _run(self) -> Run:
        if (run := self._runs.current) is None:
            raise InputError("The project has no records yet. Link records or import pairs first.")
        return run
