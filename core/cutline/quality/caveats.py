"""What a reader of the figures should know about the evidence, a sentence each."""

from collections.abc import Iterator

from cutline.quality.figures import Figures
from cutline.quality.review_quality import ReviewQuality
from cutline.quality.sample import Sample


def caveats(
    figures: Figures, sample: Sample | None, *, has_truth: bool, spent: bool
) -> Iterator[str]:
    kept, labels = len(figures.weight), figures.evidence.labels
    if figures.basis == "truth" and labels < kept:
        yield (
            f"The truth covers {labels:,} of {kept:,} kept pairs. The rates describe only those, "
            "and their limits count the others both ways."
        )
    elif figures.basis == "truth" and not figures.lost_is_known and figures.partners is None:
        yield "The truth does not cover every record, so it cannot measure overall recall."
    if figures.basis == "model" and has_truth:
        yield "The truth covers no kept pair, or its records have changed."
    if figures.basis == "model" and spent:
        yield ReviewQuality().describe("sample_spent")
    if figures.basis == "sample" and sample is not None:
        if sample.unknown:
            yield f"No label speaks for {sample.unknown:,} pairs, so they count as unknown. " + (
                "Draw a further wave." if sample.undrawn else "Review more of the sample."
            )
        if sample.unsure:
            yield f"Unsure, disputed or skipped pairs ({sample.unsure:,}) count both ways."
