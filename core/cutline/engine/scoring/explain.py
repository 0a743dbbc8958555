"""Why a pair weighs what it does."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cutline.engine.model.census import is_plain_exact
from cutline.engine.model.model import Model
from cutline.engine.scoring import matchkeys
from cutline.engine.scoring.learned import LEARNED
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.weigh import Weigher, base_bits
from cutline.records.fields import Key

if TYPE_CHECKING:
    from cutline.engine.scoring.scorer import Scorer

SLIGHT = 1.0
"""Learned terms of fewer bits are shown as one."""


@dataclass(frozen=True)
class Term:
    """One bar of the waterfall. A pair's terms add up to its weight."""

    name: str
    bits: float
    comparison: str | None = None
    """None for the prior, a correction or the rivals."""
    gamma: int | None = None
    share: float | None = None
    """The agreed value's share of the records, when its frequency counted."""


def explain_scored(scorer: Scorer, pair: Pairs) -> list[Term]:
    """The terms of the one pair in `pair`."""
    comparisons = {comparison.name: comparison for comparison in scorer.model.spec.comparisons}
    terms = []
    for term in _terms(scorer.weigher, pair):
        comparison, gamma = comparisons.get(term.comparison or ""), term.gamma or 0
        if comparison and comparison.frequency != "none" and gamma > 0:
            level = comparison.level(gamma)
            if is_plain_exact(level):
                column = scorer.values.column(Key(field=level.field or comparison.subject))
                share = column.counts[column.codes[pair.left[0]]] / column.present
                term = replace(term, share=float(share))
        terms.append(term)
    return terms


def explain_imported(model: Model, pair: Pairs) -> list[Term]:
    """What the model accounts for of a weight from elsewhere, and then the rest."""
    has_levels = bool(model.levels) and model.levels.keys() <= pair.gammas.keys()
    terms = _terms(Weigher(model), pair) if has_levels else []
    rest = float(pair.weight[0]) - sum(term.bits for term in terms)
    if abs(rest) > 1e-9 or not terms:
        terms.append(Term("value frequency" if terms else "imported weight", rest))
    return terms


def _terms(weigher: Weigher, pair: Pairs) -> list[Term]:
    model, slight = weigher.model, 0.0
    terms = [Term("prior", base_bits(model))] if base_bits(model) else []
    for name, bits in weigher.terms(pair.left, pair.right, pair.gammas).items():
        if name in model.levels:
            terms.append(Term(name, float(bits[0]), name, int(pair.gammas[name][0])))
        elif name.endswith(LEARNED) and abs(bits[0]) < SLIGHT:
            slight += float(bits[0])
        elif bits[0]:
            terms.append(Term(name, float(bits[0])))
    terms += [Term(f"all else{LEARNED}", slight)] if slight else []
    for name, bits in pair.terms.items():
        if name != matchkeys.TERM:
            terms.append(Term(name, float(bits[0])))
        elif bits[0]:
            number = matchkeys.pass_numbers(model, pair.weight)[0]
            terms.append(Term(f"matchkey {number}" if number else "ceiling", float(bits[0])))
    return terms
