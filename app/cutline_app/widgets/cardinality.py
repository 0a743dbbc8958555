"""The choice of how many partners a record may have."""

from collections.abc import Sequence

from cutline.spec.cardinality import Cardinality
from cutline_app.widgets.controls import Choice

_TIP = (
    "Automatic: estimation sets a limit if a file shows near misses but no duplicates.\n"
    "One to one: no file has duplicates of its own.\n"
    "Many to one: several records of the named file may share one partner, as wage slips share a "
    "worker."
)
_UNSAID = Cardinality(automatic=True)


class CardinalityChoice(Choice[Cardinality]):
    def __init__(self) -> None:
        super().__init__("Partners", {_title(Cardinality()): _UNSAID})
        self.setToolTip(_TIP)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(14)

    def offer(self, sources: Sequence[str], chosen: Cardinality) -> None:
        """List what these sources allow, and show the spec's choice."""
        if len(sources) < 2 and not chosen.limited:
            # One file leaves nothing to choose, so nothing is carried over to a second.
            self.set_options({_title(Cardinality()): _UNSAID})
            return
        self.set_options({_title(each): each for each in (*Cardinality.choices(sources), chosen)})
        self.choose(chosen)


def _title(cardinality: Cardinality) -> str:
    if cardinality.many_to_one is not None:
        return f"Many of {cardinality.many_to_one} to one"
    if cardinality.automatic:
        return "Automatic"
    return "One to one" if cardinality.one_to_one else "Any number"
