"""Compiling ahead, on the first run after installing."""

from contextlib import suppress

import pytest

from cutline import jit
from cutline.compiler.dispatchers import signatures
from cutline.errors import Cancelled
from cutline.runs import warm
from cutline.runs.job import LinkJob
from cutline.synthetic.people import people
from cutline_app import compiling


class Kernel:
    def __init__(self):
        self.compiled = []
        self.compile = self.compiled.append


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    kernel = Kernel()
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(warm, "to_compile", lambda: [(kernel, types) for types in "abc"])
    return kernel


def test_what_is_compiled_ahead_is_what_a_link_calls(monkeypatch):
    calls, call = [], jit.Jitted.__call__

    def noted(kernel, *arguments):
        calls.append(jit.Call(kernel, arguments))
        return call(kernel, *arguments)

    wanted = warm.to_compile()
    monkeypatch.setattr(jit.Jitted, "__call__", noted)
    LinkJob(people(300).table).score()
    assert set(wanted) <= set(signatures(calls))
    assert (wanted[0][0].__name__, wanted[-1][0].__name__) == ("sieve", "measure_survivors")


def test_only_the_first_run_compiles_and_not_before_its_files_are_read(kernel):
    for expected in (["Reading", "Compiling", "Scoring"], ["Reading", "Scoring"]):
        steps = {}
        progress = compiling.FirstRun(threads=1).after_reading(steps.__setitem__)
        progress("Reading", 0.0)
        assert "Compiling" not in steps
        progress("Scoring", 0.0)
        assert list(steps) == expected
    assert kernel.compiled == ["a", "b", "c"]


def test_a_cancelled_first_run_leaves_the_compiling_to_the_next(kernel):
    def cancel(step, share):
        if kernel.compiled:
            raise Cancelled("Cancelled.")

    with suppress(Cancelled):
        compiling.FirstRun(threads=1).compile(cancel)
    compiling.FirstRun(threads=1).compile(lambda step, share: None)
    assert kernel.compiled == ["a", "a", "b", "c"]


def test_the_second_process_starts_from_the_other_end(kernel):
    compiling.compile_from_the_back()
    assert kernel.compiled == ["c", "b", "a"]
