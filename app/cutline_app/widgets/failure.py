"""Saying first, on any screen that reports a run, that the run is unfit to use."""

from cutline.runs.failures import advice_on_partners
from cutline.runs.run import Run
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner


def show_failure(
    banner: Banner, session: Session, run: Run, here: str, advise: bool = False
) -> None:
    """Replace the banner's text once the run turns out to have failed.

    With `advise`, also once it turns out to need a limit on partners.
    """

    def find(_: object) -> tuple[tuple[object, ...], list[str]]:
        if not advise or run.scored.imported:
            return run.failures, []
        return run.failures, advice_on_partners(run.records, run.model, run.pairs)

    def show(found: tuple[tuple[object, ...], list[str]]) -> None:
        failures, advice = found
        if session.run is None or session.run.id != run.id:
            return
        if advice and not failures:
            limit = "a" if run.model.spec.cardinality.limited else "no"
            banner.set(" ".join(advice), "warning", lead=f"Scored, with {limit} limit on partners.")
        elif failures:
            banner.set(
                " ".join(map(str, failures)),
                "error",
                lead="Check this first.",
                action="" if here == "data" else "Go to Data",
                on_click=lambda: session.go_to("data"),
            )

    session.load(banner, find, show)
