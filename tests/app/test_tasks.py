import threading

from cutline.errors import Refused


def test_a_task_works_off_the_window_thread_and_reports_back_on_it(ui):
    seen = []
    ui.session.run_task(
        lambda progress: {"worker": threading.current_thread()},
        lambda result: seen.extend([result["worker"], threading.current_thread()]),
    )
    ui.wait()
    assert seen[0] is not threading.main_thread()
    assert seen[1] is threading.main_thread()


def test_cancel_stops_a_task_at_its_next_report(ui):
    def endless(progress):
        while True:
            progress("Scoring", 0.5)
            threading.Event().wait(0.005)

    results = []
    ui.session.run_task(endless, results.append, "Linking")
    ui.wait_until(lambda: "Scoring" in ui.text())
    ui.click("Cancel")
    assert not results
    assert not ui.window.task_bar.isVisible()


def test_a_refusal_is_shown_as_typed(ui):
    def refuse(progress):
        raise Refused("<b>Ann</b> may not approve.")

    ui.session.run_task(refuse)
    ui.wait()
    assert "<b>Ann</b> may not approve." in ui.text()


def test_a_newer_load_supersedes_the_older(ui):
    gate, results = threading.Event(), []
    ui.session.load(ui.window, lambda _: gate.wait() and "old", results.append)
    ui.session.load(ui.window, lambda _: "new", results.append)
    ui.session.load(ui.window, lambda _: "other", results.append, key="other")
    gate.set()
    ui.wait()
    assert sorted(results) == ["new", "other"]
