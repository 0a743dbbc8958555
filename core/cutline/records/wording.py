"""One spelling for the words of a firm's name or an address that are written in several ways."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.records import text


def spellings(groups: str) -> dict[str, str]:
    """From groups such as `st street str; rd road`: each later word, and the first of its group."""
    lists = [group.split() for group in groups.split(";")]
    return {word: words[0] for words in lists for word in words[1:]}


def respell(values: pa.Array, usual: Mapping[str, str], initials: bool = False) -> pa.Array:
    """With each word in its usual spelling. `initials` first makes one word of `l l c`."""
    lists = pc.split_pattern(text.squeeze(values), " ")
    words, offsets = lists.flatten(), np.asarray(lists.offsets)
    if initials:
        lone = text.flags(pc.and_(pc.equal(pc.utf8_length(words), 1), pc.utf8_is_alpha(words)))
        begins = np.ones(len(words) + 1, bool)
        begins[1:-1] = ~(lone[1:] & lone[:-1])
        begins[offsets] = True
        runs = pa.ListArray.from_arrays(np.flatnonzero(begins).astype(np.int32), words)
        words, offsets = pc.binary_join(runs, ""), np.cumsum(begins, dtype=np.int32)[offsets] - 1
    words = text.respelt(words, usual)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, words, mask=values.is_null()), " ")


def rewrite(values: pa.Array, pattern: str, by: str) -> pa.Array:
    """Replace a pattern. Finding that a value lacks it costs far less than replacing."""
    found = text.matches(values, pattern)
    return text.change(values, found, lambda some: pc.replace_substring_regex(some, pattern, by))
