"""Texts as sets of words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints


def split_words(text: pa.Array) -> pa.ListArray:
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(text))


def words_found(
    text: pa.ChunkedArray, others: Sequence[pa.ChunkedArray]
) -> tuple[pa.ListArray, Bools]:
    """Each row's words, and for every word whether one of `others` has it in the same row."""
    words, *rest = (_plain_words(column) for column in (text, *others))
    vocabulary = pc.unique(words.flatten())

    def tags(lists: pa.ListArray) -> Ints:
        codes = pc.fill_null(pc.index_in(lists.flatten(), value_set=vocabulary), -1)
        return np.asarray(pc.add(pc.shift_left(pc.list_parent_indices(lists), 32), codes))

    theirs = pa.array(np.concatenate([tags(lists) for lists in rest]))
    return words, np.asarray(pc.is_in(tags(words), value_set=theirs))


def without_words(text: pa.ChunkedArray, others: Sequence[pa.ChunkedArray]) -> pa.Array:
    """Each row's text, less the words that `others` have in the same row."""
    words, found = words_found(text, others)
    offsets = np.append(0, np.cumsum(~found))[np.asarray(words.offsets)]
    rest = pa.ListArray.from_arrays(offsets.astype(np.int32), words.flatten().filter(~found))
    return pc.binary_join(rest, " ")


def _plain_words(column: pa.ChunkedArray) -> pa.ListArray:
    text = pc.utf8_lower(pc.fill_null(column.combine_chunks().cast(pa.string()), ""))
    return split_words(pc.replace_substring(text, ",", " "))
