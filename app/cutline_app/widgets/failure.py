"""Saying first, on any screen that reports a run, that the run is unfit to use."""

from cutline.runs.run import Run
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner


def show_failure(banner: Banner, session: Session, run: Run, here: str) -> None:
    """Replace the banner's text once the run turns out to have failed."""

    def show(failures: tuple[object, ...]) -> None:
        if failures and session.run is not None and session.run.id == run.id:
            banner.set(
                " ".join(map(str, failures)),
                "error",
                lead="Check this first.",
                action="" if here == "data" else "Go to Data",
                on_click=lambda: session.go_to("data"),
            )

    session.load(banner, lambda _: run.failures, show)
