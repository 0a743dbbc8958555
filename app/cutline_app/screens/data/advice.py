"""The Data screen's banner: what is ready or was done, and what comes next."""

from collections.abc import Callable
from functools import partial

from cutline.interop.readers.columns import PairColumns
from cutline.records.records import Records
from cutline.runs.run import Run
from cutline.spec.spec import Spec
from cutline_app import formatting
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.failure import show_failure


class Advice(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def of_new(self, records: Records, spec: Spec | None, as_pairs: Callable[[], object]) -> None:
        """Records that are not yet scored. With no `spec`, the project's model will score them."""
        guess = PairColumns.guess(records.columns)
        if guess.id_l and guess.score in ("match_weight", "match_probability"):
            text = "To review and sign for them, import them instead."
            lead = "These look like scored pairs, not records."
            self.set(text, lead=lead, action="Import scored pairs…", on_click=as_pairs)
            return
        size, sources = formatting.plural(len(records), "record"), len(records.sources)
        lead = f"Ready to link {size} in {sources} files."
        if sources == 1:
            lead = f"Ready to find duplicates among {size}."
        if spec is not None:
            text = (
                f"They will be compared on {formatting.plural(len(spec.comparisons), 'field')}. "
                "Check the three steps if you wish, then estimate and score."
            )
        else:
            text = "They replace the project’s records once you score them."
            if self._session.project.governance.recorded_status().state == "approved":
                text += (
                    " If they have drifted past the policy’s limits, the approval becomes stale."
                )
        self.set(text, "info", lead=lead)

    def of_run(self, run: Run) -> None:
        session, scored, when = self._session, run.scored, formatting.ago(run.event.time)
        lead = f"{'Imported' if scored.imported else 'Scored'} {when}."
        if scored.update:
            lead = f"Updated {when}: {scored.update.text()}."
        kept = f"{formatting.plural(scored.kept, 'pair')} kept from {scored.data}."
        status = session.project.governance.recorded_status()
        if status.state == "stale":
            text = " ".join([kept, "The approval is stale.", *status.reasons])
            go = partial(session.go_to, "signoff")
            self.set(text, lead=lead, action="Go to Sign-off", on_click=go)
        elif status.state != "approved":
            go = partial(session.go_to, "thresholds")
            self.set(kept, "success", lead=lead, action="Choose thresholds", on_click=go)
        elif status.approval and status.approval.approved_at < run.event.time:
            go = partial(session.go_to, "signoff", "entities")
            text = "The approval stands."
            self.set(text, "success", lead=lead, action="See what changed", on_click=go)
        else:
            self.set(kept, "success", lead=lead)
        # Advice must not hide whether an approval still stands.
        show_failure(self, session, run, "data", advise=status.approval is None)
