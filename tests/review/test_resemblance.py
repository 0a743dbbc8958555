import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer

from cutline.review.resemblance import Resemblance
from tests.support.engine import records_of

NOTHING = np.zeros((1, 2), int)


def test_typing_errors_accents_and_swapped_columns_are_forgiven():
    records = records_of(
        given=["Marta", "Müller", "Jose", None], family=["Olsen", "Joséphine", "Millar", None]
    )
    nearest = Resemblance(records).nearest(pa.array(["josphine MULLER"]), NOTHING, 4)
    assert nearest.tolist() == [[1, 2, -1, -1]]


def test_the_order_is_that_of_the_cosine():
    words = np.random.default_rng(0).choice(list("abcdefgh"), (300, 3, 5))
    texts = [" ".join(map("".join, row)) for row in words]

    def members(text):
        padded = [f" {word} " for word in text.split()]
        return [*padded, *(word[i : i + 3] for word in padded for i in range(len(word) - 2))]

    held = CountVectorizer(analyzer=members, binary=True).fit_transform(texts).toarray()
    weighted = held * np.log1p(len(texts) / held.sum(axis=0))
    cosine = weighted @ weighted[0] / np.linalg.norm(weighted, axis=1)
    found = Resemblance(records_of(text=texts)).nearest(pa.array(texts[:1]), np.array([[0, 1]]), 5)
    assert found[0].tolist() == np.argsort(-cosine)[1:6].tolist()
